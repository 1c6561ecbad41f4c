#include "tests/fake_kernel/pmu.h"
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { MOST_EVENTS = 8192, MOST_MEMBERS = 64, WIDTH = 48, SLOTS = 0x400 };
enum fixed_counter { INSTRUCTIONS, CYCLES, REFERENCE_CYCLES, NOT_FIXED };

#define REGISTER_MASK ((UINT64_C(1) << WIDTH) - 1)

/* Just below zero, as the kernel sets it, so that the register soon wraps. */
#define REGISTER_START (REGISTER_MASK - 999)

struct pmu pmu = {.counters = 4, .little_counters = 4};
struct pmu_event *pmu_events;

/* Not from malloc, which the program under test may be inside. */
static struct pmu_event storage[MOST_EVENTS];

struct free_counters {
    int general;
    bool fixed[NOT_FIXED + 1];
};

static bool is_generic(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

uint32_t pmu_type_of(const struct perf_event_attr *attr)
{
    if (!is_generic(attr))
        return attr->type;
    return attr->config >> 32 ? (uint32_t)(attr->config >> 32) : BIG_TYPE;
}

bool pmu_is_on_core(const struct perf_event_attr *attr)
{
    return pmu_type_of(attr) == BIG_TYPE || pmu_type_of(attr) == LITTLE_TYPE;
}

static enum fixed_counter fixed_counter_for(const struct perf_event_attr *attr)
{
    static const uint64_t generic[] = {PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CPU_CYCLES,
                                       PERF_COUNT_HW_REF_CPU_CYCLES};
    static const uint64_t raw[] = {0xc0, 0x3c, 0x300};
    enum fixed_counter counter = INSTRUCTIONS;

    while (counter < NOT_FIXED &&
           !(attr->type == PERF_TYPE_HARDWARE && (uint32_t)attr->config == generic[counter]) &&
           !(!is_generic(attr) && attr->config == raw[counter]))
        counter++;
    return counter;
}

static struct free_counters all_counters(uint32_t core)
{
    const bool fixed = pmu.has_fixed_counters;

    return (struct free_counters){core == LITTLE_TYPE ? pmu.little_counters : pmu.counters,
                                  {fixed, fixed, fixed}};
}

static void take_counter(struct free_counters *left, const struct perf_event_attr *attr)
{
    const uint64_t amd_event_bits = 0xf000000ff;
    const enum fixed_counter fixed = fixed_counter_for(attr);

    if (!pmu_is_on_core(attr))
        return;
    if (left->fixed[fixed])
        left->fixed[fixed] = false;
    else if (pmu.has_paired_event && !is_generic(attr) && (attr->config & amd_event_bits) == 3)
        left->general -= 2;
    else
        left->general--;
}

static struct free_counters left_beside(struct free_counters left, const struct pmu_event *leader)
{
    FOR_EACH_EVENT (event)
        if (event->leader == leader)
            take_counter(&left, &event->attr);
    return left;
}

int pmu_check(const struct perf_event_attr *attr, const struct pmu_event *leader)
{
    struct free_counters left = all_counters(pmu_type_of(attr));

    if (leader)
        left = left_beside(left, leader);
    take_counter(&left, attr);
    if (left.general < 0 || (leader && attr->type != PERF_TYPE_SOFTWARE &&
                             pmu_type_of(attr) != pmu_type_of(&leader->attr)))
        return -EINVAL;
    if (pmu.refuses_hybrid_form && is_generic(attr) && attr->config >> 32)
        return -ENOENT;
    if (pmu.has_slots && attr->type == BIG_TYPE && attr->config >> 8 >= 0x80 &&
        (!leader || leader->attr.config != SLOTS))
        return -EINVAL;
    if (pmu.has_slots && attr->config == SLOTS && leader && leader->attr.config == SLOTS)
        return -EINVAL;
    return 0;
}

/* The link that points to the event, or the last one for NULL. */
static struct pmu_event **link_to(const struct pmu_event *event)
{
    struct pmu_event **link = &pmu_events;

    while (*link != event)
        link = &(*link)->next;
    return link;
}

struct pmu_event *pmu_open(const struct perf_event_attr *attr, struct pmu_event *leader,
                           int context, int cpu)
{
    struct pmu_event *event = storage;

    while (event->holders > 0)
        if (++event == storage + MOST_EVENTS)
            abort();
    *event = (struct pmu_event){.page = {.cap_user_rdpmc = 1, .pmc_width = WIDTH},
                                .attr = *attr,
                                .leader = leader ? leader : event,
                                .context = context,
                                .cpu = cpu,
                                .holders = 1,
                                .enabled = !attr->disabled};
    *link_to(NULL) = event;
    return event;
}

void pmu_release(struct pmu_event *event)
{
    if (--event->holders > 0)
        return;
    *link_to(event) = event->next;
    FOR_EACH_EVENT (member)
        if (member->leader == event) {
            member->leader = member;
            member->enabled = false;
        }
}

void pmu_enable(struct pmu_event *event, bool enabled)
{
    event->enabled = enabled;
    event->in_error &= !enabled;
}

static void publish(struct pmu_event *event, uint32_t index)
{
    const int64_t signed_register = (int64_t)(REGISTER_START << (64 - WIDTH)) >> (64 - WIDTH);

    event->hardware_register = REGISTER_START;
    event->page.lock += 2;
    event->page.index = index;
    event->page.offset = (int64_t)event->count - (index ? signed_register : 0);
    event->page.time_enabled = event->leader->enabled_time;
    event->page.time_running = event->leader->running_time;
}

static bool wants_counters(const struct pmu_event *leader, uint32_t core)
{
    return leader->enabled && (!pmu_is_on_core(&leader->attr) || leader->cpu >= 0 ||
                               pmu_type_of(&leader->attr) == core);
}

static void schedule_group(struct pmu_event *leader, uint32_t core, struct free_counters *left,
                           uint32_t *index)
{
    const struct free_counters after = left_beside(*left, leader);
    const bool was_running = leader->running;

    leader->running = wants_counters(leader, core) && after.general >= 0;
    if (leader->running)
        *left = after;
    if (leader->attr.pinned && wants_counters(leader, core) && !leader->running) {
        leader->enabled = false;
        leader->in_error = true;
    }
    /* The page of an event that stays off the PMU is not written. */
    FOR_EACH_EVENT (event)
        if (event->leader == leader && (was_running || leader->running))
            publish(event, leader->running && pmu_is_on_core(&event->attr) ? ++*index : 0);
}

void pmu_schedule(int context, uint32_t core)
{
    static const struct perf_event_attr watchdog = {.config = PERF_COUNT_HW_CPU_CYCLES};
    struct free_counters left = pmu.evicted ? (struct free_counters){0} : all_counters(core);
    uint32_t index = pmu.first_index;

    if (pmu.has_watchdog && !pmu.evicted)
        take_counter(&left, &watchdog);
    for (int pinned = 1; pinned >= 0; pinned--)
        FOR_EACH_EVENT (event)
            if (event->context == context && event->leader == event && event->attr.pinned == pinned)
                schedule_group(event, core, &left, &index);
}

bool pmu_rotate(int context, uint32_t core)
{
    struct pmu_event *first = NULL;
    bool some_wait = false;

    FOR_EACH_EVENT (event) {
        if (event->context != context || event->leader != event || event->attr.pinned ||
            !wants_counters(event, core))
            continue;
        first = first ? first : event;
        some_wait |= !event->running;
    }
    if (!some_wait)
        return false;
    *link_to(first) = first->next;
    first->next = NULL;
    *link_to(NULL) = first;
    return true;
}

static uint64_t rate_of(const struct perf_event_attr *attr)
{
    const uint32_t config = (uint32_t)attr->config;

    if (pmu.filtered)
        return 0;
    if (pmu.has_slots && config >= SLOTS)
        return config >> 8;
    if (attr->type == PERF_TYPE_HARDWARE && config <= PERF_COUNT_HW_INSTRUCTIONS)
        return config == PERF_COUNT_HW_INSTRUCTIONS ? 1 : 2;
    return 3;
}

void pmu_run(int context, uint64_t nanoseconds)
{
    FOR_EACH_EVENT (event) {
        const uint64_t counted = rate_of(&event->attr) * nanoseconds;

        if (event->context != context || !event->leader->enabled)
            continue;
        event->enabled_time += nanoseconds;
        if (!event->leader->running)
            continue;
        event->running_time += nanoseconds;
        event->count += counted;
        event->hardware_register = (event->hardware_register + counted) & REGISTER_MASK;
    }
}

static uint64_t *put_times(uint64_t *next, const struct pmu_event *event, uint64_t format)
{
    if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
        *next++ = event->enabled_time;
    if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        *next++ = event->running_time;
    return next;
}

static uint64_t *put_member(uint64_t *next, const struct pmu_event *event, uint64_t format)
{
    *next++ = event->count;
    if (!(format & PERF_FORMAT_GROUP))
        next = put_times(next, event, format);
    if (format & PERF_FORMAT_ID)
        *next++ = event->id;
    return next;
}

long pmu_read(const struct pmu_event *event, void *buffer, size_t size)
{
    const uint64_t format = event->attr.read_format;
    const struct pmu_event *leader = event->leader;
    uint64_t values[3 + 2 * MOST_MEMBERS] = {1};
    uint64_t *next = values;

    if (event->in_error)
        return 0;
    if (format & PERF_FORMAT_GROUP) {
        next = put_member(put_times(next + 1, leader, format), leader, format);
        FOR_EACH_EVENT (member)
            if (member->leader == leader && member != leader && values[0]++ < MOST_MEMBERS)
                next = put_member(next, member, format);
    } else {
        next = put_member(next, event, format);
    }

    const size_t length = (size_t)(next - values) * sizeof *values;
    if (length > size)
        return -ENOSPC;
    memcpy(buffer, values, length);
    return (long)length;
}

uint64_t pmu_register(int context, uint32_t index)
{
    FOR_EACH_EVENT (event)
        if (event->context == context && event->page.index == index + 1)
            return event->hardware_register;
    return 0xbad0bad0;
}

#ifdef __x86_64__
static uint64_t (*volatile supplier)(uint32_t index);
static volatile sig_atomic_t has_faulted;

static void on_fault(int signal, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;

    (void)signal;
    (void)info;
    if (memcmp((const void *)registers[REG_RIP], "\x0f\x33", 2) != 0)
        abort();

    const uint64_t value = supplier ? supplier((uint32_t)registers[REG_RCX]) : 0;
    registers[REG_RAX] = (greg_t)(value & UINT32_MAX);
    registers[REG_RDX] = (greg_t)(value >> 32);
    registers[REG_RIP] += 2;
    has_faulted = true;
}

bool pmu_trap_rdpmc(uint64_t (*supply)(uint32_t index))
{
    uint32_t low;
    uint32_t high;

    if (supplier)
        return has_faulted;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(0) : "memory");
    supplier = supply;
    return has_faulted;
}
#else
bool pmu_trap_rdpmc(uint64_t (*supply)(uint32_t index))
{
    (void)supply;
    return false;
}
#endif
