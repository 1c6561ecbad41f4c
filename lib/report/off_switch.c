#include "lib/report/off_switch.h"
#include "lib/base/text.h"
#include <stdlib.h>

bool anp_regions_are_switched_off(void)
{
    static const char *const words[] = {"0", "off", "no", "false"};
    const char *value = secure_getenv("ANYPAPI_REGIONS");

    for (size_t i = 0; value && i < ANP_LENGTH(words); i++)
        if (anp_same_letters(value, words[i]))
            return true;
    return false;
}
