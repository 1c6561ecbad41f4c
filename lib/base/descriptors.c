#include "lib/base/descriptors.h"
#include "lib/base/error.h"
#include "lib/base/sysfile.h"
#include <fcntl.h>
#include <unistd.h>

enum { SPARE_DESCRIPTORS = 3 };

int anp_require_descriptors(const char *library)
{
    int fds[SPARE_DESCRIPTORS];
    int opened = 0;

    while (opened < SPARE_DESCRIPTORS && (fds[opened] = open("/", O_PATH | O_CLOEXEC)) >= 0)
        opened++;

    const int error = opened < SPARE_DESCRIPTORS ? errno : 0;
    while (opened > 0)
        close(fds[--opened]);
    return anp_lacks_resources(-error) ? anp_fail_system(error, "start", library) : 0;
}
