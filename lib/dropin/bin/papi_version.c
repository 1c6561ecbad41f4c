/* Build systems parse this line. */
#include <papi.h>
#include <stdio.h>

int main(void)
{
    const int version = PAPI_VERSION;

    printf("PAPI Version: %d.%d.%d.%d\n", PAPI_VERSION_MAJOR(version), PAPI_VERSION_MINOR(version),
           PAPI_VERSION_REVISION(version), PAPI_VERSION_INCREMENT(version));
    return fflush(stdout) != 0;
}
