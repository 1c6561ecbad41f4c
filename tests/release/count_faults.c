/* A user's program, built against an installation: it must count page faults exactly. */
#include <anypapi.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGES = 100 };

static int fail(void)
{
    (void)fprintf(stderr, "%s\n", anypapi_last_error());
    return 1;
}

static int count_touches(anypapi_set *set, int64_t *faults)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *memory =
        mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        return -1;
    (void)madvise(memory, PAGES * page, MADV_NOHUGEPAGE);
    if (anypapi_start(set) < 0)
        return -1;
    for (size_t i = 0; i < PAGES; i++)
        ((volatile char *)memory)[i * page] = 1;
    return anypapi_stop(set, faults);
}

/* Asks for each event in the arguments first, and prints which backend took it, or why none did. */
int main(int argc, char **argv)
{
    int64_t faults = 0;

    for (int i = 1; i < argc; i++) {
        anypapi_set *asked = anypapi_open(argv[i], NULL);

        puts(asked ? anypapi_backend_name(anypapi_backend_of(asked)) : anypapi_last_error());
        anypapi_close(asked);
    }

    /* The first round also faults in the program's own code. */
    anypapi_set *set = anypapi_open("page-faults", NULL);
    if (!set || count_touches(set, &faults) < 0 || count_touches(set, &faults) < 0)
        return fail();
    anypapi_close(set);
    printf("anypapi %s: %" PRId64 " page faults on %d pages\n", anypapi_version(), faults, PAGES);
    return faults != PAGES || strcmp(anypapi_version(), ANYPAPI_VERSION) != 0;
}
