#include "tests/fake_kernel/kernel.h"
#include "backends/perf/syscalls.h"
#include <errno.h>
#include <sched.h>
#include <stdlib.h>

enum { MOST_DESCRIPTORS = 64, FIRST_FD = 1000, READ_COST = 100, FIRST_PACKAGE_TYPE = 20 };

/* There is one thread. */
enum { CONTEXT = 0 };

struct script script = {.core = BIG_TYPE, .allowed_cpus = EVERY_CPU, .rdpmc_cost = 10};
static struct pmu_event *by_descriptor[MOST_DESCRIPTORS];
static uint64_t now;

void reschedule(void)
{
    pmu_schedule(CONTEXT, script.core);
}

void run_for(uint64_t nanoseconds)
{
    now += nanoseconds;
    pmu_run(CONTEXT, nanoseconds * (script.threads ? script.threads : 1));
}

void run_on(uint32_t core, uint64_t nanoseconds)
{
    script.core = core;
    reschedule();
    run_for(nanoseconds);
}

int open_events(void)
{
    int count = 0;

    FOR_EACH_EVENT (event)
        count++;
    return count;
}

static struct pmu_event *event_of(int fd)
{
    if (fd < FIRST_FD || fd >= FIRST_FD + MOST_DESCRIPTORS || !by_descriptor[fd - FIRST_FD])
        abort();
    return by_descriptor[fd - FIRST_FD];
}

int __wrap_anp_sys_open(const struct perf_event_attr *attr, pid_t thread, int cpu, int leader_fd,
                        enum anp_lifetime lifetime);
void __wrap_anp_sys_close(int fd);
long __wrap_anp_sys_read(int fd, void *buffer, size_t size);
int __wrap_anp_sys_ioctl(int fd, unsigned long request, const void *argument);
const volatile struct perf_event_mmap_page *__wrap_anp_sys_map(int fd, size_t pages);
void __wrap_anp_sys_unmap(const volatile struct perf_event_mmap_page *page, size_t pages);
uint64_t __wrap_anp_sys_nanoseconds(void);
int __wrap_anp_sys_signal_caller(int fd, int signal);
int __wrap_sched_getcpu(void);
int __wrap_sched_getaffinity(pid_t thread, size_t size, cpu_set_t *cpus);
int __wrap_sched_setaffinity(pid_t thread, size_t size, const cpu_set_t *cpus);

static int check_open(const struct perf_event_attr *attr, pid_t thread,
                      const struct pmu_event *leader)
{
    if (script.open_error)
        return -script.open_error;
    if (script.forbids_kernel_mode && !attr->exclude_kernel)
        return -EACCES;
    if (attr->type >= FIRST_PACKAGE_TYPE &&
        (thread != -1 || attr->exclude_kernel || attr->exclude_hv || attr->exclude_guest))
        return -EINVAL;
    return pmu_check(attr, leader);
}

int __wrap_anp_sys_open(const struct perf_event_attr *attr, pid_t thread, int cpu, int leader_fd,
                        enum anp_lifetime lifetime)
{
    struct pmu_event *leader = leader_fd < 0 ? NULL : event_of(leader_fd);
    const int result = check_open(attr, thread, leader);
    int index = 0;

    (void)lifetime;
    script.last_attr = *attr;
    script.last_cpu = cpu;
    if (result < 0)
        return result;
    while (by_descriptor[index])
        if (++index == MOST_DESCRIPTORS)
            return -EMFILE;
    by_descriptor[index] = pmu_open(attr, leader, CONTEXT, cpu);
    return FIRST_FD + index;
}

void __wrap_anp_sys_close(int fd)
{
    pmu_release(event_of(fd));
    by_descriptor[fd - FIRST_FD] = NULL;
    reschedule();
}

long __wrap_anp_sys_read(int fd, void *buffer, size_t size)
{
    const long result = pmu_read(event_of(fd), buffer, size);

    script.reads++;
    now += READ_COST;
    if (result > 0)
        run_for(script.time_in_calls);
    return result;
}

int __wrap_anp_sys_ioctl(int fd, unsigned long request, const void *argument)
{
    struct pmu_event *event = event_of(fd);

    (void)argument;
    script.ioctls++;
    if (request == PERF_EVENT_IOC_PERIOD)
        return 0;
    pmu_enable(event, request == PERF_EVENT_IOC_ENABLE);
    reschedule();
    run_for(script.time_in_calls);
    /* A nanosecond passes in the kernel, in which nothing of the thread's is counted. */
    event->enabled_time += event->enabled;
    event->running_time += event->running;
    return 0;
}

const volatile struct perf_event_mmap_page *__wrap_anp_sys_map(int fd, size_t pages)
{
    struct pmu_event *event = event_of(fd);

    if (pages != 1 || script.refuses_maps || !can_script_rdpmc())
        return NULL;
    event->holders++;
    return &event->page;
}

void __wrap_anp_sys_unmap(const volatile struct perf_event_mmap_page *page, size_t pages)
{
    (void)pages;
    pmu_release((struct pmu_event *)page);
    reschedule();
}

int __wrap_anp_sys_signal_caller(int fd, int signal)
{
    (void)event_of(fd);
    (void)signal;
    return 0;
}

uint64_t __wrap_anp_sys_nanoseconds(void)
{
    return now;
}

int __wrap_sched_getcpu(void)
{
    return script.core == BIG_TYPE ? BIG_CPU : LITTLE_CPU;
}

int __wrap_sched_getaffinity(pid_t thread, size_t size, cpu_set_t *cpus)
{
    (void)thread;
    CPU_ZERO_S(size, cpus);
    for (size_t cpu = 0; script.allowed_cpus >> cpu; cpu++)
        if (script.allowed_cpus >> cpu & 1)
            CPU_SET_S(cpu, size, cpus);
    return 0;
}

int __wrap_sched_setaffinity(pid_t thread, size_t size, const cpu_set_t *cpus)
{
    (void)thread;
    script.allowed_cpus = 0;
    for (size_t cpu = 0; EVERY_CPU >> cpu; cpu++)
        if (CPU_ISSET_S(cpu, size, cpus))
            script.allowed_cpus |= 1U << cpu;
    if (!(script.allowed_cpus >> __wrap_sched_getcpu() & 1))
        run_on(script.core == BIG_TYPE ? LITTLE_TYPE : BIG_TYPE, 0);
    return 0;
}

static uint64_t supply_rdpmc(uint32_t index)
{
    script.rdpmcs++;
    now += script.rdpmc_cost;
    if (script.switches_during_rdpmc) {
        script.switches_during_rdpmc = false;
        pmu.first_index ^= 8;
        reschedule();
    }
    return pmu_register(CONTEXT, index);
}

bool can_script_rdpmc(void)
{
    return pmu_trap_rdpmc(supply_rdpmc);
}
