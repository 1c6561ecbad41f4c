/* Built against the system's PAPI. Prints the counts of a loop and of a stream, and marks a region.
 */
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>

enum { LOOP = 2000000, BYTES = 64 << 20, LINE = 64 };

static volatile char memory[BYTES];

static void loop(void)
{
    unsigned long rounds = LOOP / 2;

#ifdef __aarch64__
    __asm__ volatile("1: subs %0, %0, 1\nb.ne 1b" : "+r"(rounds) : : "cc");
#else
    __asm__ volatile("1: dec %0\njnz 1b" : "+r"(rounds) : : "cc");
#endif
}

static void stream(void)
{
    for (size_t i = 0; i < BYTES; i += LINE)
        (void)memory[i];
}

static void require(int result)
{
    if (result < 0) {
        (void)fprintf(stderr, "%s\n", PAPI_strerror(result));
        exit(EXIT_FAILURE);
    }
}

static long long count(int event, void (*work)(void))
{
    int set = PAPI_NULL;
    long long value;

    require(PAPI_create_eventset(&set));
    require(PAPI_add_event(set, event));
    require(PAPI_start(set));
    work();
    require(PAPI_stop(set, &value));
    return value;
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        require(PAPI_hl_region_begin(argv[1]));
        loop();
        require(PAPI_hl_region_end(argv[1]));
        return EXIT_SUCCESS;
    }
    require(PAPI_library_init(PAPI_VER_CURRENT));
    /* Many programs ask this first. */
    if (PAPI_num_cmp_hwctrs(0) < 2 || PAPI_get_component_info(0)->disabled)
        require(PAPI_ENOCNTR);
    printf("%lld ", count(PAPI_TOT_INS, loop));
    printf("%lld\n", count(PAPI_L3_TCM, stream));
    return EXIT_SUCCESS;
}
