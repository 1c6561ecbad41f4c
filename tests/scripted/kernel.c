#include "tests/scripted/kernel.h"
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { MOST_EVENTS = 64, FIRST_FD = 1000, WIDTH = 48, READ_COST = 100, FIRST_PACKAGE_TYPE = 20 };
enum { SLOTS = 0x400 };

#define REGISTER_MASK ((UINT64_C(1) << WIDTH) - 1)

/* Just below zero, as the kernel sets it, so that the register soon wraps. */
#define REGISTER_START (REGISTER_MASK - 999)

struct event {
    struct perf_event_mmap_page page;
    struct perf_event_attr attr;
    struct event *leader;
    uint64_t count, enabled_time, running_time, hardware_register;
    int cpu;
    bool open, enabled, running;
    bool has_descriptor, mapped; /* either keeps it open */
    bool in_error; /* pinned, and found no counters: its clock stands, and a read gives nothing */
};

struct script script = {.core = BIG_TYPE, .rdpmc_cost = 10};
static struct event events[MOST_EVENTS];
static uint64_t now;
static uint32_t first_slot;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares its argument. */
#define FOR_EACH(item) for (struct event *item = events; item < events + MOST_EVENTS; item++)

static uint32_t pmu_of(const struct perf_event_attr *attr)
{
    if (attr->type != PERF_TYPE_HARDWARE && attr->type != PERF_TYPE_HW_CACHE)
        return attr->type;
    return attr->config >> 32 ? (uint32_t)(attr->config >> 32) : BIG_TYPE;
}

static bool is_on_core(const struct event *event)
{
    return pmu_of(&event->attr) == BIG_TYPE || pmu_of(&event->attr) == LITTLE_TYPE;
}

static int all_counters(void)
{
    return SCRIPTED_COUNTERS + script.more_counters;
}

static int group_size(const struct event *leader)
{
    int size = 0;

    FOR_EACH (event)
        size += event->open && event->leader == leader;
    return size;
}

static void publish(struct event *event, uint32_t index)
{
    const int64_t signed_register = (int64_t)(REGISTER_START << (64 - WIDTH)) >> (64 - WIDTH);

    event->hardware_register = REGISTER_START;
    event->page.lock += 2;
    event->page.index = index;
    event->page.offset = (int64_t)event->count - (index ? signed_register : 0);
    event->page.time_enabled = event->leader->enabled_time;
    event->page.time_running = event->leader->running_time;
}

void reschedule(void)
{
    int free_counters = script.evicted ? 0 : all_counters() - script.held_counters;
    uint32_t slot = first_slot;

    FOR_EACH (leader) {
        if (!leader->open || leader->leader != leader)
            continue;

        const bool was_running = leader->running;
        const int size = is_on_core(leader) ? group_size(leader) : 0;
        const bool is_here = !size || leader->cpu >= 0 || pmu_of(&leader->attr) == script.core;
        leader->running = leader->enabled && is_here && size <= free_counters;
        free_counters -= leader->running ? size : 0;
        if (leader->attr.pinned && leader->enabled && is_here && !leader->running) {
            leader->enabled = false;
            leader->in_error = true;
        }
        /* The page of an event that stays off the PMU is not written. */
        FOR_EACH (event)
            if (event->open && event->leader == leader && (was_running || leader->running))
                publish(event, leader->running && size ? ++slot : 0);
    }
}

void run_for(uint64_t nanoseconds)
{
    const uint64_t threads = script.threads ? script.threads : 1;

    now += nanoseconds;
    nanoseconds *= threads;
    FOR_EACH (event) {
        if (!event->open || !event->leader->enabled)
            continue;

        const uint32_t config = (uint32_t)event->attr.config;
        const uint64_t rate = config >= SLOTS && script.has_slots      ? config >> 8
                              : event->attr.type != PERF_TYPE_HARDWARE ? 3
                              : config == 1                            ? 1
                              : config == 0                            ? 2
                                                                       : 3;
        event->enabled_time += nanoseconds;
        if (!event->leader->running)
            continue;
        event->running_time += nanoseconds;
        event->count += rate * nanoseconds;
        event->hardware_register = (event->hardware_register + rate * nanoseconds) & REGISTER_MASK;
    }
}

int open_events(void)
{
    int count = 0;

    FOR_EACH (event)
        count += event->open;
    return count;
}

static struct event *event_of(int fd)
{
    if (fd < FIRST_FD || fd >= FIRST_FD + MOST_EVENTS || !events[fd - FIRST_FD].has_descriptor)
        abort();
    return &events[fd - FIRST_FD];
}

int __wrap_anp_sys_open(const struct perf_event_attr *attr, pid_t thread, int cpu, int leader_fd);
void __wrap_anp_sys_close(int fd);
long __wrap_anp_sys_read(int fd, void *buffer, size_t size);
int __wrap_anp_sys_ioctl(int fd, unsigned long request, const void *argument);
const volatile struct perf_event_mmap_page *__wrap_anp_sys_map(int fd);
void __wrap_anp_sys_unmap(const volatile struct perf_event_mmap_page *page);
uint64_t __wrap_anp_sys_nanoseconds(void);
int __wrap_anp_sys_signal_caller(int fd, int signal);

int __wrap_anp_sys_open(const struct perf_event_attr *attr, pid_t thread, int cpu, int leader_fd)
{
    struct event *leader = leader_fd < 0 ? NULL : event_of(leader_fd);
    int free_index = 0;

    script.last_attr = *attr;
    script.last_cpu = cpu;
    if (script.open_error)
        return -script.open_error;
    if (attr->type >= FIRST_PACKAGE_TYPE &&
        (thread != -1 || attr->exclude_kernel || attr->exclude_hv || attr->exclude_guest))
        return -EINVAL;
    if (leader && (pmu_of(attr) != pmu_of(&leader->attr) || group_size(leader) == all_counters()))
        return -EINVAL;
    if (script.refuses_hybrid_form && pmu_of(attr) != attr->type && attr->config >> 32)
        return -ENOENT;
    if (script.has_slots && attr->type == BIG_TYPE && attr->config >> 8 >= 0x80 &&
        (!leader || leader->attr.config != SLOTS))
        return -EINVAL;
    if (script.has_slots && attr->config == SLOTS && leader && leader->attr.config == SLOTS)
        return -EINVAL;
    /* After every open one, so that a group reads in the order of opening. */
    FOR_EACH (event)
        free_index = event->open ? (int)(event - events) + 1 : free_index;
    if (free_index == MOST_EVENTS)
        return -EMFILE;

    struct event *event = &events[free_index];
    *event =
        (struct event){.attr = *attr, .leader = leader ? leader : event, .cpu = cpu, .open = true};
    event->has_descriptor = true;
    event->enabled = !attr->disabled;
    event->page.cap_user_rdpmc = 1;
    event->page.pmc_width = WIDTH;
    return FIRST_FD + free_index;
}

void __wrap_anp_sys_close(int fd)
{
    struct event *event = event_of(fd);

    event->has_descriptor = false;
    event->open = event->mapped;
    reschedule();
}

long __wrap_anp_sys_read(int fd, void *buffer, size_t size)
{
    const struct event *leader = event_of(fd);
    uint64_t values[3 + MOST_EVENTS] = {0, leader->enabled_time, leader->running_time};

    script.reads++;
    now += READ_COST;
    if (leader->in_error)
        return 0;
    FOR_EACH (event)
        if (event->open && event->leader == leader)
            values[3 + values[0]++] = event->count;

    const size_t length = (size_t)(3 + values[0]) * sizeof values[0];
    if (length > size)
        return -ENOSPC;
    memcpy(buffer, values, length);
    run_for(script.time_in_calls);
    return (long)length;
}

int __wrap_anp_sys_ioctl(int fd, unsigned long request, const void *argument)
{
    struct event *event = event_of(fd);

    (void)argument;
    script.ioctls++;
    if (request == PERF_EVENT_IOC_PERIOD)
        return 0;
    event->enabled = request == PERF_EVENT_IOC_ENABLE;
    event->in_error &= !event->enabled;
    reschedule();
    run_for(script.time_in_calls);
    /* A nanosecond passes in the kernel, in which nothing of the thread's is counted. */
    event->enabled_time += event->enabled;
    event->running_time += event->running;
    return 0;
}

const volatile struct perf_event_mmap_page *__wrap_anp_sys_map(int fd)
{
    struct event *event = event_of(fd);

    event->mapped = !script.refuses_maps && can_script_rdpmc();
    return event->mapped ? &event->page : NULL;
}

void __wrap_anp_sys_unmap(const volatile struct perf_event_mmap_page *page)
{
    struct event *event = (struct event *)page;

    event->mapped = false;
    event->open = event->has_descriptor;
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

#ifdef __x86_64__
static void supply_rdpmc(int signal, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    uint64_t value = 0xbad0bad0;

    (void)signal;
    (void)info;
    if (memcmp((const void *)registers[REG_RIP], "\x0f\x33", 2) != 0)
        abort();
    script.rdpmcs++;
    now += script.rdpmc_cost;
    if (script.switches_during_rdpmc) {
        script.switches_during_rdpmc = false;
        first_slot ^= 8;
        reschedule();
    }
    FOR_EACH (event)
        if (event->open && event->page.index == (uint32_t)registers[REG_RCX] + 1)
            value = event->hardware_register;
    registers[REG_RAX] = (greg_t)(value & UINT32_MAX);
    registers[REG_RDX] = (greg_t)(value >> 32);
    registers[REG_RIP] += 2;
}

bool can_script_rdpmc(void)
{
    static int faults = -1;

    if (faults < 0) {
        const int before = script.rdpmcs;
        uint32_t low;
        uint32_t high;

        sigaction(SIGSEGV,
                  &(struct sigaction){.sa_sigaction = supply_rdpmc, .sa_flags = SA_SIGINFO}, NULL);
        __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(0) : "memory");
        faults = script.rdpmcs - before;
    }
    return faults;
}
#else
bool can_script_rdpmc(void)
{
    return false;
}
#endif
