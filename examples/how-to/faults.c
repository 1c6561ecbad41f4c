/* An ordinary PAPI program, which counts the page faults of touching 1,000 pages. */
#include <err.h>
#include <papi.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static void check(int result)
{
    if (result < PAPI_OK)
        errx(1, "%s", PAPI_strerror(result));
}

int main(void)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t size = 1000 * page;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int set = PAPI_NULL;
    long long faults = 0;

    if (memory == MAP_FAILED)
        err(1, "mmap");
    /* A huge page would take one fault for many pages. */
    (void)madvise(memory, size, MADV_NOHUGEPAGE);

    check(PAPI_library_init(PAPI_VER_CURRENT));
    check(PAPI_create_eventset(&set));
    check(PAPI_add_named_event(set, "perf::PAGE-FAULTS"));
    check(PAPI_start(set));
    for (size_t i = 0; i < size; i += page)
        memory[i] = 1;
    check(PAPI_stop(set, &faults));
    printf("%lld page faults\n", faults);
    return 0;
}
