#include "backends/perf/software.h"
#include "backends/perf/attr.h"
#include "backends/perf/syscalls.h"
#include "lib/base/platform.h"
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Half of what the kernel gives a user for each CPU by default. Beyond that allowance it charges
 * RLIMIT_MEMLOCK, which the program may need for itself. */
enum { BYTES_PER_CPU = 256 * 1024 };

#define ENDLESS_PERIOD (UINT64_C(1) << 62)

/* A sample with no fields is a header of 8 bytes. */
enum { SAMPLE_SHIFT = 3 };

enum verdict { UNTRIED, WORKS, FAILS };

static _Atomic enum verdict verdict;
static atomic_long spare_pages;

static long pages_of(bool with_ring)
{
    return with_ring ? 2 : 1;
}

/* Only an event that was opened to sample can be given a ring. Until then it takes no sample. */
static void ring_allow(struct perf_event_attr *attr)
{
    attr->sample_period = ENDLESS_PERIOD;
    /* Nobody waits on the ring, so the kernel should look for a reader as seldom as it can. */
    attr->watermark = 1;
    attr->wakeup_watermark = UINT32_MAX;
}

static bool set_period(int fd, uint64_t period)
{
    return anp_sys_ioctl(fd, PERF_EVENT_IOC_PERIOD, &period) == 0;
}

/* Stops the samples. */
static void ring_silence(int fd)
{
    (void)set_period(fd, ENDLESS_PERIOD);
}

/* In a forked child, which has no such mapping. */
static void ring_forget(bool with_ring)
{
    atomic_fetch_add(&spare_pages, pages_of(with_ring));
}

static void ring_unmap(anp_page *page, bool with_ring)
{
    anp_sys_unmap(page, (size_t)pages_of(with_ring));
    ring_forget(with_ring);
}

/* The event's page and, if asked, a ring behind it that takes a sample of every event. NULL if the
 * kernel refuses, or if the process has had its share of locked memory. */
static anp_page *ring_map(int fd, bool with_ring)
{
    const long pages = pages_of(with_ring);
    anp_page *page = atomic_fetch_sub(&spare_pages, pages) >= pages && verdict != FAILS
                         ? anp_sys_map(fd, (size_t)pages)
                         : NULL;

    if (!page) {
        ring_forget(with_ring);
    } else if (with_ring && !set_period(fd, 1)) {
        ring_unmap(page, with_ring);
        page = NULL;
    }
    return page;
}

/* From now on rings_work() is false. */
static void rings_distrust(void)
{
    verdict = FAILS;
}

static bool cause_a_fault(void)
{
    const size_t size = (size_t)getpagesize();
    volatile char *fresh =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (fresh == MAP_FAILED)
        return false;
    /* After mlockall(), a new mapping comes with its page. */
    (void)munlock((void *)fresh, size);
    (void)madvise((void *)fresh, size, MADV_DONTNEED);
    *fresh = 1;
    return munmap((void *)fresh, size) == 0;
}

/* An enable puts the event on a CPU as a switch does, so it must change the page's lock. */
static enum verdict try_ring(int fd, anp_page *page)
{
    const uint32_t lock = page->lock;
    uint64_t faults = 0;

    if (anp_sys_ioctl(fd, PERF_EVENT_IOC_ENABLE, NULL) < 0 || !cause_a_fault() ||
        anp_sys_ioctl(fd, PERF_EVENT_IOC_DISABLE, NULL) < 0 ||
        anp_sys_read(fd, &faults, sizeof faults) != (long)sizeof faults || faults == 0)
        return UNTRIED;
    return page->lock != lock && page->data_head == faults << SAMPLE_SHIFT ? WORKS : FAILS;
}

/* Whether this kernel keeps the pages as software.h expects. Tries it once. Needs the lock. */
static bool rings_work(void)
{
    struct perf_event_attr attr = anp_user_faults_attr();

    if (verdict != UNTRIED)
        return verdict == WORKS;
    spare_pages = (long)anp_online_cpus() * BYTES_PER_CPU / getpagesize();
    ring_allow(&attr);

    const int fd = anp_sys_open(&attr, 0, -1, -1, ANP_CLOSED_AT_ONCE);
    if (fd < 0)
        return false;

    anp_page *page = ring_map(fd, true);
    if (page) {
        verdict = try_ring(fd, page);
        ring_unmap(page, true);
    }
    anp_sys_close(fd);
    return verdict == WORKS;
}

/* Mapping takes about as long as this many reads, so a set with fewer is not worth it. */
enum { CALLS_PER_DECISION = 32, CALLS_AFTER_FAILURE = 1 << 16 };

/* A ring makes a fault dearer by about this part of a read(2); bench/scale.c measures it. */
enum { FAULTS_PER_CALL = 4 };

/* Something interrupted a read(2) that took longer, so the time of its count is not known. */
enum { LONGEST_CALL_NS = 20000 };

enum { MAPPING_ATTEMPTS = 4 };

enum kind { FAULTS, SWITCHES, CLOCK, CHANGED_BY_SWITCHES, UNSUITED };

static enum kind kind_of(const struct anp_column *column)
{
    if (column->term->source != ANP_SOFTWARE || column->period)
        return UNSUITED;
    switch (column->term->config) {
    case PERF_COUNT_SW_PAGE_FAULTS:
    case PERF_COUNT_SW_PAGE_FAULTS_MIN:
    case PERF_COUNT_SW_PAGE_FAULTS_MAJ:
    case PERF_COUNT_SW_ALIGNMENT_FAULTS:
    case PERF_COUNT_SW_EMULATION_FAULTS:
        return FAULTS;
    case PERF_COUNT_SW_CONTEXT_SWITCHES:
        return SWITCHES;
    case PERF_COUNT_SW_TASK_CLOCK:
    case PERF_COUNT_SW_CPU_CLOCK:
        return CLOCK;
    case PERF_COUNT_SW_CPU_MIGRATIONS:
    case PERF_COUNT_SW_DUMMY:
        return CHANGED_BY_SWITCHES;
    default:
        return UNSUITED;
    }
}

static enum kind kind_of_member(const struct anp_perf *perf, const struct anp_group *group,
                                uint32_t member)
{
    return kind_of(&perf->columns[group->members[member].column]);
}

void anp_software_amend(const struct anp_request *request, const struct anp_column *column,
                        struct perf_event_attr *attr)
{
    if (anp_may_read_pages(request) && kind_of(column) == FAULTS)
        ring_allow(attr);
}

static const struct anp_group_list *software_list(const struct anp_perf *perf)
{
    for (uint32_t i = 0; i < perf->list_count; i++)
        if (!perf->lists[i].hardware)
            return &perf->lists[i];
    return NULL;
}

static struct anp_group *suited_group(const struct anp_perf *perf)
{
    const struct anp_group_list *list =
        anp_may_read_pages(&perf->request) ? software_list(perf) : NULL;
    uint32_t clocks = 0;

    for (uint32_t i = 0; list && i < list->groups->count; i++) {
        const enum kind kind = kind_of_member(perf, list->groups, i);

        if (kind == UNSUITED || (kind == CLOCK && ++clocks > 1))
            return NULL;
    }
    return list ? list->groups : NULL;
}

void anp_software_prepare(struct anp_perf *perf)
{
    struct anp_group *group = perf->software ? NULL : suited_group(perf);

    if (!group || !rings_work())
        return;

    /* Without memory, the set is read by system call. */
    struct anp_software *software =
        calloc(1, sizeof *software + group->count * sizeof *software->mapped_counts);
    if (!software)
        return;
    software->group = group;
    software->mapped_counts_end = software->mapped_counts + group->count;
    software->is_trusted = true;
    for (uint32_t i = 0; i < group->count; i++) {
        const enum kind kind = kind_of_member(perf, group, i);
        const uint32_t column = group->members[i].column;

        software->mapped_counts[i].column = column;
        software->needs_baseline |= kind == CLOCK || kind == CHANGED_BY_SWITCHES;
        /* Only task-clock is the same as the time for which the page says that the group ran. */
        software->baseline_needs_call |=
            kind == CHANGED_BY_SWITCHES ||
            perf->columns[column].term->config == PERF_COUNT_SW_CPU_CLOCK;
        if (kind == CLOCK) {
            software->has_clock = true;
            software->clock_member = i;
        }
    }
    perf->software = software;
    perf->calls_left = CALLS_PER_DECISION;
}

static void unmap_counts(struct anp_perf *perf, bool closing)
{
    struct anp_software *software = perf->software;

    for (uint32_t i = 0; i < software->group->count; i++) {
        struct anp_member *member = &software->group->members[i];
        const bool has_ring = kind_of_member(perf, software->group, i) == FAULTS;

        if (software->mapped_counts[i].page && has_ring && !closing && anp_member_is_ours(member))
            ring_silence(member->fd);
        if (software->mapped_counts[i].page)
            ring_unmap(software->mapped_counts[i].page, has_ring);
        software->mapped_counts[i].page = NULL;
    }
}

void anp_software_release(struct anp_perf *perf, bool closing)
{
    if (!perf->software)
        return;
    unmap_counts(perf, closing);
    free(perf->software);
    perf->software = NULL;
    perf->pages_were_wrong = false;
    perf->calls_left = 0;
}

void anp_software_forget_pages(struct anp_perf *perf)
{
    for (uint32_t i = 0; perf->software && i < perf->software->group->count; i++) {
        if (perf->software->mapped_counts[i].page)
            ring_forget(kind_of_member(perf, perf->software->group, i) == FAULTS);
        perf->software->mapped_counts[i].page = NULL;
    }
}

static bool map_count(struct anp_perf *perf, uint32_t index)
{
    static const uint64_t zero;
    struct anp_software *software = perf->software;
    struct anp_member *member = &software->group->members[index];
    struct anp_mapped_count *mapped = &software->mapped_counts[index];
    const enum kind kind = kind_of_member(perf, software->group, index);

    mapped->word = kind == CLOCK ? (const uint64_t *)&software->clock : &zero;
    if (index > 0 && kind != FAULTS && kind != SWITCHES)
        return true;
    if (!anp_member_is_ours(member) || !(mapped->page = ring_map(member->fd, kind == FAULTS)))
        return false;
    if (kind == SWITCHES)
        mapped->word = (const volatile uint64_t *)&mapped->page->offset;
    if (kind == FAULTS) {
        mapped->word = (const volatile uint64_t *)&mapped->page->data_head;
        mapped->shift = SAMPLE_SHIFT;
    }
    return true;
}

/* A ring starts at 0, after whatever its event had counted. False if a fault came in between. */
static bool align_rings(struct anp_software *software)
{
    const uint32_t count = software->group->count;
    uint64_t values[ANP_READ_HEADER + count];
    uint64_t before[count + 1];

    for (uint32_t i = 0; i < count; i++)
        before[i] = anp_mapped_total(&software->mapped_counts[i]);
    if (anp_group_read(software->group, values) < 0)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        struct anp_mapped_count *mapped = &software->mapped_counts[i];

        if (mapped->shift && anp_mapped_total(mapped) != before[i])
            return false;
        if (mapped->shift)
            mapped->bias += values[ANP_READ_HEADER + i] - before[i];
    }
    return true;
}

static bool map_counts(struct anp_perf *perf)
{
    for (uint32_t i = 0; i < perf->software->group->count; i++)
        if (!map_count(perf, i))
            return false;
    for (int attempt = 0; attempt < MAPPING_ATTEMPTS; attempt++)
        if (align_rings(perf->software))
            return true;
    return false;
}

static bool begin_change(struct anp_software *software)
{
    if (software->is_changing)
        return false;
    software->is_changing = true;
    ANP_PAGE_FENCE();
    return true;
}

static void end_change(struct anp_software *software)
{
    ANP_PAGE_FENCE();
    software->is_changing = false;
}

void anp_software_map(struct anp_perf *perf)
{
    struct anp_software *software = perf->software;

    if (!software || software->is_mapped || !begin_change(software))
        return;

    const int earlier_errno = errno;
    if (map_counts(perf)) {
        software->leader_page = software->mapped_counts[0].page;
        anp_software_drop_baseline(software);
        software->is_mapped = true;
        anp_perf_choose_hot_path(perf);
    } else {
        unmap_counts(perf, false);
    }
    perf->calls_left = software->is_mapped ? 0 : CALLS_AFTER_FAILURE;
    errno = earlier_errno;
    end_change(software);
}

void anp_software_map_if_it_pays(struct anp_perf *perf)
{
    struct anp_software *software = perf->software;
    uint64_t values[ANP_READ_HEADER + software->group->count];
    uint64_t faults = 0;

    if (software->is_mapped || anp_group_read(software->group, values) < 0)
        return;
    for (uint32_t i = 0; i < software->group->count; i++)
        if (kind_of_member(perf, software->group, i) == FAULTS)
            faults += values[ANP_READ_HEADER + i];

    const uint64_t recent = faults - software->faults_at_decision;
    software->faults_at_decision = faults;
    perf->calls_left = CALLS_PER_DECISION;
    if (recent < (uint64_t)CALLS_PER_DECISION * FAULTS_PER_CALL)
        anp_software_map(perf);
}

static uint64_t raise_clock(struct anp_software *software, uint64_t count)
{
    uint64_t highest = atomic_load_explicit(&software->clock, memory_order_relaxed);

    while (highest < count && !atomic_compare_exchange_weak(&software->clock, &highest, count))
        continue;
    return highest < count ? count : highest;
}

static bool is_counting(const struct anp_perf *perf)
{
    return perf->state == ANP_GROUPS_ENABLED && !perf->paused;
}

static void publish_baseline(struct anp_software *software, uint32_t lock)
{
    const uint64_t earlier = atomic_load_explicit(&software->stamp, memory_order_relaxed) >> 32;

    ANP_PAGE_FENCE();
    atomic_store_explicit(&software->stamp, (earlier + 1) << 32 | lock, memory_order_relaxed);
}

static void move_baseline_to_now(struct anp_software *software)
{
    software->baseline_tick = software->tick_length ? anp_arch_ticks() : anp_sys_nanoseconds();
}

/* A disabled event's last switch may be missing from its page. */
static bool pages_agree(const struct anp_perf *perf, const uint64_t *before, const uint64_t *counts)
{
    const struct anp_software *software = perf->software;

    for (uint32_t i = 0; i < software->group->count; i++) {
        const enum kind kind = kind_of_member(perf, software->group, i);

        if ((kind == FAULTS || (kind == SWITCHES && is_counting(perf))) &&
            (counts[i] < before[i] || counts[i] > anp_mapped_total(&software->mapped_counts[i])))
            return false;
    }
    return true;
}

static void set_baseline(struct anp_perf *perf, const uint64_t *values, uint32_t lock)
{
    struct anp_software *software = perf->software;
    const uint64_t *counts = values + ANP_READ_HEADER;

    for (uint32_t i = 0; i < software->group->count; i++)
        if (kind_of_member(perf, software->group, i) == CHANGED_BY_SWITCHES)
            software->mapped_counts[i].bias = counts[i];
    software->baseline_count = software->has_clock ? counts[software->clock_member] : 0;
    software->running_at_call = values[ANP_READ_RUNNING];
    software->clock_lead = software->baseline_count - software->running_at_call;
    publish_baseline(software, lock);
}

static int call_and_compare(struct anp_perf *perf, uint64_t *values)
{
    struct anp_software *software = perf->software;
    const uint32_t lock = software->leader_page->lock;
    uint64_t before[software->group->count];

    anp_software_drop_baseline(software);
    for (uint32_t i = 0; i < software->group->count; i++)
        before[i] = anp_mapped_total(&software->mapped_counts[i]);
    software->tick_length = anp_page_tick_length(software->leader_page);
    move_baseline_to_now(software);

    const int result = anp_group_read(software->group, values);
    const uint64_t begin = software->baseline_tick;
    move_baseline_to_now(software);
    if (result < 0)
        return result;

    const uint64_t ticks = software->baseline_tick - begin;
    const uint64_t taken =
        software->tick_length ? anp_ticks_to_nanoseconds(ticks, software->tick_length) : ticks;
    if (!pages_agree(perf, before, values + ANP_READ_HEADER)) {
        software->is_trusted = false;
        perf->pages_were_wrong = true;
        anp_perf_choose_hot_path(perf);
        rings_distrust();
    } else if (taken < LONGEST_CALL_NS && is_counting(perf)) {
        set_baseline(perf, values, lock);
    }
    return 0;
}

int anp_software_call(struct anp_perf *perf, bool by_owner, uint64_t *values)
{
    struct anp_software *software = perf->software;
    int result;

    if (by_owner && anp_software_is_usable(software) && begin_change(software)) {
        result = call_and_compare(perf, values);
        end_change(software);
    } else {
        result = anp_group_read(software->group, values);
    }
    if (result == 0 && software->has_clock)
        values[ANP_READ_HEADER + software->clock_member] =
            raise_clock(software, values[ANP_READ_HEADER + software->clock_member]);
    return result;
}

bool anp_software_baseline_by_page(struct anp_perf *perf, enum anp_baseline_life life)
{
    struct anp_software *software = perf->software;

    if (software->baseline_needs_call || !software->tick_length || !is_counting(perf) ||
        !begin_change(software))
        return false;
    anp_software_drop_baseline(software);

    anp_page *page = software->leader_page;
    const uint32_t lock = page->lock;
    ANP_PAGE_FENCE();
    move_baseline_to_now(software);

    const uint64_t running = page->time_running + anp_page_age(page, software->baseline_tick);
    /* Now and then a call shows that the pages are still right. */
    const bool is_usable = anp_page_tick_length(page) == software->tick_length &&
                           running - software->running_at_call < (uint64_t)life;
    software->baseline_count = running + software->clock_lead;
    if (is_usable)
        publish_baseline(software, lock);
    end_change(software);
    return is_usable;
}
