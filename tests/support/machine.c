#include "tests/support/support.h"
#include <glob.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

static const struct perf_event_attr faults = {.size = sizeof faults,
                                              .type = PERF_TYPE_SOFTWARE,
                                              .config = PERF_COUNT_SW_PAGE_FAULTS,
                                              .exclude_kernel = 1};
static const struct perf_event_attr instructions = {.size = sizeof instructions,
                                                    .type = PERF_TYPE_HARDWARE,
                                                    .config = PERF_COUNT_HW_INSTRUCTIONS,
                                                    .exclude_kernel = 1};

static int open_event(struct perf_event_attr attr, pid_t thread, int cpu)
{
    return (int)syscall(SYS_perf_event_open, &attr, thread, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static bool opens(struct perf_event_attr attr, pid_t thread, int cpu)
{
    const int fd = open_event(attr, thread, cpu);

    return fd >= 0 && close(fd) == 0;
}

bool may_count(void)
{
    return opens(faults, 0, -1);
}

bool may_count_kernel(void)
{
    struct perf_event_attr attr = faults;

    attr.exclude_kernel = 0;
    return opens(attr, 0, -1);
}

bool may_count_cpu(void)
{
    return opens(faults, -1, 0);
}

bool have_pmu(void)
{
    return opens(instructions, 0, -1);
}

static bool counts_a_loop_on(size_t cpu)
{
    const uint64_t loop = 2000000;
    cpu_set_t only;
    uint64_t count = 0;

    CPU_ZERO(&only);
    CPU_SET(cpu, &only);

    const int fd =
        sched_setaffinity(0, sizeof only, &only) == 0 ? open_event(instructions, 0, -1) : -1;
    if (fd < 0)
        return false;
    run_instructions(loop);

    const bool was_read = read(fd, &count, sizeof count) == sizeof count;
    close(fd);
    return was_read && count >= loop && count < loop + loop / 20;
}

/* On a hybrid CPU the plain event counts on only one kind of core, so each CPU is tried. */
bool have_true_counts(void)
{
    cpu_set_t allowed;
    bool counts = false;

    if (!have_pmu() || sched_getaffinity(0, sizeof allowed, &allowed) < 0)
        return false;
    for (size_t cpu = 0; !counts && cpu < CPU_SETSIZE; cpu++)
        counts = CPU_ISSET(cpu, &allowed) && counts_a_loop_on(cpu);
    (void)sched_setaffinity(0, sizeof allowed, &allowed);
    return counts;
}

/* The PMU of each kind of core lists its CPUs. */
bool is_hybrid(void)
{
    glob_t lists;

    if (glob("/sys/bus/event_source/devices/*/cpus", 0, NULL, &lists) != 0)
        return false;

    const size_t kinds = lists.gl_pathc;
    globfree(&lists);
    return kinds > 1;
}

/* musl's sysconf() counts only those that the thread may run on. */
long count_online_cpus(void)
{
    FILE *stat = fopen("/proc/stat", "re");
    char line[512];
    long count = 0;

    if (!stat)
        abort();
    while (fgets(line, sizeof line, stat) && strncmp(line, "cpu", 3) == 0)
        count += line[3] != ' ';
    (void)fclose(stat);
    return count;
}

static bool hypervisor_may_trap_reads(void)
{
#ifdef __x86_64__
    unsigned eax;
    unsigned ebx;
    unsigned ecx;
    unsigned edx;

    return __get_cpuid(1, &eax, &ebx, &ecx, &edx) && ecx >> 31;
#else
    return false;
#endif
}

bool have_user_reads(void)
{
    const size_t size = (size_t)getpagesize();
    struct perf_event_attr attr = instructions;

#ifdef __aarch64__
    attr.config1 = 2; /* asks for access from user space */
#endif
    const int fd = open_event(attr, 0, -1);
    if (fd < 0)
        return false;

    struct perf_event_mmap_page *page = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    close(fd);
    if (page == MAP_FAILED)
        return false;

    const bool allowed = page->cap_user_rdpmc && page->index != 0;
    munmap(page, size);
    return allowed && !is_hybrid() && !hypervisor_may_trap_reads();
}

/* PAPI's own tool answers, in a process of its own where the drop-in cannot take PAPI's place. */
bool papi_has_component(const char *name)
{
    static const char command[] =
        "unset LD_LIBRARY_PATH LD_PRELOAD PAPI_USER_EVENTS_FILE; papi_component_avail 2>/dev/null";
    FILE *report = popen(command, "re"); /* NOLINT(cert-env33-c): the command is fixed. */
    char component[64] = "";
    char line[512];
    bool found = false;

    if (!report)
        abort();
    while (fgets(line, sizeof line, report)) {
        const char *events = strstr(line, "Native: ");

        (void)sscanf(line, "Name: %63s", component);
        if (events && strcmp(component, name) == 0)
            found = strtol(events + strlen("Native: "), NULL, 10) > 0;
    }
    (void)pclose(report);
    return found;
}

bool have_papi(void)
{
    static int counts = -1;
    const char *chosen = getenv("ANYPAPI_PAPI_LIBRARY");

    /* Tests hide PAPI by naming a file that does not exist. */
    if (chosen && access(chosen, F_OK) < 0)
        return false;
    if (counts < 0)
        counts = may_count() && papi_has_component("perf_event");
    return counts;
}
