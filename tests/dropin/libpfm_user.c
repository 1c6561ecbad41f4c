/* A sampler, which trusts PAPI to initialise libpfm4. */
#include <papi.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    struct perf_event_attr attr = {.size = sizeof attr};
    pfm_perf_encode_arg_t request = {.attr = &attr, .size = sizeof request};

    if (argc != 2 || PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return 1;

    const int result = pfm_get_os_event_encoding(argv[1], PFM_PLM3, PFM_OS_PERF_EVENT, &request);
    printf("%s: %s\n", argv[1], pfm_strerror(result));
    return result != PFM_SUCCESS;
}
