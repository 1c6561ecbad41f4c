/*
 * Only in libpapi.a. A distribution's libpfm.a reaches stdout and stderr in a way that a shared
 * object cannot, so the archive's copy of libpfm4 is made to use these in their place.
 */
#include "lib/base/thread.h"
#include <stdio.h>

FILE *anpd_libpfm_stdout;
FILE *anpd_libpfm_stderr;

ANP_AT_LOAD(0) static void take_streams(void)
{
    anpd_libpfm_stdout = stdout;
    anpd_libpfm_stderr = stderr;
}
