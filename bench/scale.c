/* How the direct backend's cost grows with events and threads, and what it adds to a page fault. */
#include "bench/measure.h"
#include <anypapi.h>
#include <linux/perf_event.h>
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { THREADS = 256, BATCHES = 15, PAGES = 256, FAULT_ROUNDS = 201, READS_TO_MAP = 100 };

static const anypapi_options direct = {sizeof direct, .backend = ANYPAPI_BACKEND_PERF};
static const char *events;
static anypapi_set *set;
static pthread_barrier_t meeting;

static void check(int result)
{
    if (result < 0) {
        (void)fprintf(stderr, "%s\n", anypapi_last_error());
        exit(EXIT_FAILURE);
    }
}

static void add_one(void)
{
    check(anypapi_add_event(set, "page-faults"));
}

static double time_per_add(int count)
{
    double best = 0;

    for (int batch = 0; batch < 3; batch++) {
        set = anypapi_create(&direct);
        time_batch(add_one, count, &best);
        anypapi_close(set);
    }
    return best;
}

static int bare_fds[ANYPAPI_MAX_EVENTS];
static int bare_count;
static uint64_t bare_period;

/* The second event is minor-faults, as in compare_faults(). */
static void open_one(void)
{
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = PERF_TYPE_SOFTWARE,
                                   .config = bare_count == 1 ? PERF_COUNT_SW_PAGE_FAULTS_MIN
                                                             : PERF_COUNT_SW_PAGE_FAULTS,
                                   .sample_period = bare_period,
                                   .disabled = bare_count == 0,
                                   .exclude_kernel = 1,
                                   .read_format = PERF_FORMAT_GROUP};

    bare_fds[bare_count] =
        (int)syscall(SYS_perf_event_open, &attr, 0, -1, bare_count ? bare_fds[0] : -1, 0);
    check(bare_fds[bare_count++]);
}

/* The kernel walks the whole group for each new member. */
static void compare_adds(int count)
{
    const double ours = time_per_add(count);
    double bare = 0;

    for (int batch = 0; batch < 3; batch++) {
        time_batch(open_one, count, &bare);
        while (bare_count > 0)
            close(bare_fds[--bare_count]);
    }
    printf("each of %d events added: %.0f ns, of which the kernel's %.0f\n", count, ours, bare);
}

static void read_set(void)
{
    static int64_t counts[ANYPAPI_MAX_EVENTS];

    check(anypapi_read(set, counts));
}

static double time_per_read(void)
{
    double best = 0;

    for (int batch = 0; batch < BATCHES; batch++)
        time_batch(read_set, 200, &best);
    return best;
}

static void *count_and_wait(void *unused)
{
    anypapi_set *own = anypapi_open(events, &direct);

    check(own ? anypapi_start(own) : -1);
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    anypapi_close(own);
    return unused;
}

static void compare_reads_among_threads(void)
{
    pthread_t threads[THREADS - 1];
    const double alone = time_per_read();

    pthread_barrier_init(&meeting, NULL, THREADS);
    for (int i = 0; i < THREADS - 1; i++)
        check(-pthread_create(&threads[i], NULL, count_and_wait, NULL));
    pthread_barrier_wait(&meeting);
    printf("a read among %d counting threads, against one alone: %.2f\n", THREADS,
           time_per_read() / alone);
    pthread_barrier_wait(&meeting);
    for (int i = 0; i < THREADS - 1; i++)
        pthread_join(threads[i], NULL);
}

static volatile char *next_page;

static void touch_page(void)
{
    *next_page = 1;
    next_page += getpagesize();
}

static double time_per_fault(void)
{
    const size_t size = (size_t)PAGES * (size_t)getpagesize();
    double best = 0;

    for (int batch = 0; batch < 3; batch++) {
        char *area = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

        check(area == MAP_FAILED ? -1 : madvise(area, size, MADV_NOHUGEPAGE));
        next_page = area;
        time_batch(touch_page, PAGES, &best);
        munmap(area, size);
    }
    return best;
}

/* With rings, this is the least that the kernel asks for a count that is read from memory. */
static double time_per_bare_fault(int count, bool with_rings)
{
    const size_t size = 2 * (size_t)getpagesize();
    void *rings[count];

    bare_period = with_rings;
    while (bare_count < count)
        open_one();
    for (int i = 0; with_rings && i < count; i++) {
        rings[i] = mmap(NULL, size, PROT_READ, MAP_SHARED, bare_fds[i], 0);
        check(rings[i] == MAP_FAILED ? -1 : 0);
    }
    check(ioctl(bare_fds[0], PERF_EVENT_IOC_ENABLE, 0));

    const double taken = time_per_fault();
    for (int i = 0; with_rings && i < count; i++)
        munmap(rings[i], size);
    while (bare_count > 0)
        close(bare_fds[--bare_count]);
    return taken;
}

static int compare_numbers(const void *first, const void *second)
{
    const double difference = *(const double *)first - *(const double *)second;

    return (difference > 0) - (difference < 0);
}

static double median(double rounds[FAULT_ROUNDS])
{
    qsort(rounds, FAULT_ROUNDS, sizeof *rounds, compare_numbers);
    return rounds[FAULT_ROUNDS / 2];
}

/*
 * A set that is read often is mapped, and then the kernel writes a record at each fault. The time
 * of a fault drifts by more than that adds, so each round gives its own ratios.
 */
static void compare_faults(const char *names, int count)
{
    double plain[FAULT_ROUNDS];
    double bare_rings[FAULT_ROUNDS];
    double unread[FAULT_ROUNDS];
    double mapped[FAULT_ROUNDS];

    for (int round = 0; round < FAULT_ROUNDS; round++) {
        plain[round] = time_per_bare_fault(count, false);
        bare_rings[round] = time_per_bare_fault(count, true) / plain[round];
        set = anypapi_open(names, &direct);
        check(set ? anypapi_start(set) : -1);
        unread[round] = time_per_fault() / plain[round];
        for (int i = 0; i < READS_TO_MAP; i++)
            read_set();
        mapped[round] = time_per_fault() / plain[round];
        anypapi_close(set);
    }
    printf("a page fault with %s, against %.0f ns under plain counting: %.3f, once mapped %.3f, "
           "and with bare rings %.3f\n",
           names, median(plain), median(unread), median(mapped), median(bare_rings));
}

/* Over many sets, so that what malloc keeps of freed blocks does not tell. */
static void weigh_a_set(void)
{
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)
    anypapi_set *sets[100];
    const size_t before = mallinfo2().uordblks;

    for (int i = 0; i < 100; i++)
        check((sets[i] = anypapi_open(events, &direct)) ? 0 : -1);
    printf("heap for a set of %zu events: %zu bytes\n", anypapi_size(sets[0]),
           (mallinfo2().uordblks - before) / 100);
    for (int i = 0; i < 100; i++)
        anypapi_close(sets[i]);
#endif
}

int main(int argc, char **argv)
{
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        (void)setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    events = argc > 1 ? argv[1] : "page-faults,minor-faults,major-faults,task-clock";

    anypapi_set *first = anypapi_open(events, &direct);
    check(first ? 0 : -1);
    weigh_a_set();

    compare_adds(10);
    compare_adds(100);
    compare_adds(ANYPAPI_MAX_EVENTS);
    set = first;
    check(anypapi_start(set));
    compare_reads_among_threads();
    anypapi_close(set);
    if (argc == 1) {
        compare_faults("page-faults", 1);
        compare_faults("page-faults,minor-faults", 2);
    }
    return 0;
}
