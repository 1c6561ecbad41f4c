/*
 * Prints what modifiers, domains, attaching and multiplexing do, for comparing one library with
 * another. PAPI needs a PMU for these, and the right to count in kernel mode.
 */
#include <fcntl.h>
#include <limits.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define FAULTS "perf::PAGE-FAULTS"
#define SHOW(call) printf(" %s=%d", #call, call)

/* Counts are printed in batches, which hides the few faults that a library takes itself. */
enum { BATCH = 128 };

/* One batch of faults in user mode, and two in the kernel. */
static void fault(void)
{
    const size_t batch = BATCH * (size_t)getpagesize();
    char *pages = mmap(NULL, 3 * batch, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const int zero = open("/dev/zero", O_RDONLY);

    if (pages == MAP_FAILED || zero < 0)
        exit(EXIT_FAILURE);
    (void)madvise(pages, 3 * batch, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < batch; at += batch / BATCH)
        ((volatile char *)pages)[at] = 1;
    if (read(zero, pages + batch, 2 * batch) < 0)
        exit(EXIT_FAILURE);
    close(zero);
    munmap(pages, 3 * batch);
}

static int new_set(const char *title)
{
    int set = PAPI_NULL;

    printf("%s:", title);
    if (PAPI_create_eventset(&set) < 0 || PAPI_assign_eventset_component(set, 0) < 0)
        exit(EXIT_FAILURE);
    return set;
}

static void count_and_end(int set, void (*work)(void))
{
    long long counts[16] = {0};
    int state = 0;

    SHOW(PAPI_start(set));
    work();
    SHOW(PAPI_stop(set, counts));
    SHOW(PAPI_state(set, &state));
    printf(" state=%#x batches=%lld\n", (unsigned)state, counts[0] / BATCH);
    (void)PAPI_cleanup_eventset(set);
    (void)PAPI_destroy_eventset(&set);
}

static void try_modes(int domain, const char *name)
{
    const int set = new_set(name);
    PAPI_option_t option = {.domain = {0, set, domain}};

    printf(" domain=%d", domain);
    SHOW(PAPI_set_opt(PAPI_DOMAIN, &option));
    SHOW(PAPI_add_named_event(set, name));
    count_and_end(set, fault);
}

static void try_modifiers_and_domains(void)
{
    static const char *const names[] = {
        FAULTS,           FAULTS ":u=1", FAULTS ":k=1", FAULTS ":u=1:k=0", FAULTS ":k=1:u=0",
        FAULTS ":u=1:k=1"};
    static const int domains[] = {PAPI_DOM_USER, PAPI_DOM_KERNEL, PAPI_DOM_USER | PAPI_DOM_KERNEL,
                                  PAPI_DOM_ALL};

    for (size_t i = 0; i < sizeof domains / sizeof *domains; i++)
        for (size_t k = 0; k < sizeof names / sizeof *names; k++)
            try_modes(domains[i], names[k]);
    try_modes(PAPI_DOM_USER, FAULTS ":k=0");
    try_modes(PAPI_DOM_KERNEL, FAULTS ":u=0");
    try_modes(PAPI_DOM_ALL, FAULTS ":k=0");
    try_modes(PAPI_DOM_ALL, FAULTS ":u=0");

    SHOW(PAPI_set_domain(PAPI_DOM_KERNEL));
    const int set = new_set(" the default domain");
    SHOW(PAPI_add_named_event(set, FAULTS ":u=1"));
    SHOW(PAPI_set_domain(PAPI_DOM_USER));
    count_and_end(set, fault);
}

static int go[2];

static void let_the_child_fault(void)
{
    close(go[1]);
    (void)wait(NULL);
}

static void try_attaching(void)
{
    int set = new_set("attach to 0");
    PAPI_option_t option = {.attach = {set, 1}};

    SHOW(PAPI_detach(set));
    SHOW(PAPI_attach(set, INT_MAX));
    SHOW(PAPI_attach(set, 0));
    SHOW(PAPI_get_opt(PAPI_ATTACH, &option));
    SHOW((int)option.attach.tid);
    SHOW(PAPI_add_named_event(set, FAULTS));
    count_and_end(set, fault);

    const pid_t child = pipe(go) == 0 ? fork() : -1;
    if (child == 0) {
        close(go[1]);
        if (read(go[0], &(char){0}, 1) == 0)
            fault();
        _exit(0);
    }
    set = new_set("attach to a child after adding");
    SHOW(PAPI_add_named_event(set, FAULTS ":k=1"));
    SHOW(PAPI_attach(set, (unsigned long)child));
    count_and_end(set, let_the_child_fault);
}

static void try_multiplexing(void)
{
    static const char *const names[] = {"INST_RETIRED",     "L1D_READ_ACCESS",  "L1D_WRITE_ACCESS",
                                        "L1D_READ_REFILL",  "L1D_WRITE_REFILL", "L2D_READ_ACCESS",
                                        "L2D_WRITE_ACCESS", "L2D_READ_REFILL"};
    const int set = new_set("multiplex after adding");

    SHOW(PAPI_multiplex_init());
    SHOW(PAPI_add_named_event(set, FAULTS));
    SHOW(PAPI_get_multiplex(set));
    SHOW(PAPI_set_multiplex(set));
    SHOW(PAPI_set_multiplex(set));
    SHOW(PAPI_get_multiplex(set));
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        printf(" %d", PAPI_add_named_event(set, names[i]));
    count_and_end(set, fault);
}

int main(void)
{
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return EXIT_FAILURE;
    try_modifiers_and_domains();
    try_attaching();
    try_multiplexing();
    return 0;
}
