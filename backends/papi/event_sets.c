/* Building the EventSets of PAPI that count one set of ours. */
#include "backends/papi/counters.h"
#include "backends/papi/names.h"
#include "lib/base/array.h"
#include "lib/base/descriptors.h"
#include "lib/base/error.h"
#include "lib/base/text.h"
#include "lib/base/thread.h"
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FIRST_OFFSET = 0x616e7970, OFFSETS = 1 << 24 };

static int open_check_descriptors;

static int check_descriptor_open(struct anp_check_descriptor *check_descriptor)
{
    static unsigned opened;

    check_descriptor->fd = memfd_create("anypapi", MFD_CLOEXEC);
    if (check_descriptor->fd < 0)
        return anp_fail_system(errno, "open", "a PAPI counter");
    if (!anp_leaves_enough_descriptors(check_descriptor->fd, open_check_descriptors)) {
        close(check_descriptor->fd);
        return anp_fail_system(EMFILE, "open", "a PAPI counter");
    }
    open_check_descriptors++;
    check_descriptor->offset =
        lseek(check_descriptor->fd, FIRST_OFFSET + (off_t)(opened++ % OFFSETS), SEEK_SET);
    return 0;
}

bool anp_check_descriptor_is_intact(const struct anp_check_descriptor *check_descriptor)
{
    return !check_descriptor->offset ||
           lseek(check_descriptor->fd, 0, SEEK_CUR) == check_descriptor->offset;
}

void anp_check_descriptor_close(struct anp_check_descriptor *check_descriptor)
{
    if (check_descriptor->offset && anp_check_descriptor_is_intact(check_descriptor))
        close(check_descriptor->fd);
    open_check_descriptors -= check_descriptor->offset != 0;
    check_descriptor->offset = 0;
}

static void (*interrupt_sink)(void *address, void *context);

/* What PAPI has told this thread, until anp_papi_take_overflow() passes it on. */
static ANP_THREAD_LOCAL int told_set;
static ANP_THREAD_LOCAL uint64_t told_vector;

static void on_overflow(int set, void *address, long long vector, void *context)
{
    told_vector = (told_set == set ? told_vector : 0) | (uint64_t)vector;
    told_set = set;
    interrupt_sink(address, context);
}

bool anp_papi_take_overflow(struct anp_counters *counters, size_t column)
{
    const struct anp_papi_counters *papi = anp_papi_of(counters);
    const struct anp_event_set *set = papi->sets;
    const int component = papi->columns[column].component;
    uint64_t bit = 1;

    while (set < papi->sets + papi->set_count && set->component != component)
        set++;
    if (set == papi->sets + papi->set_count)
        return false;
    for (size_t i = 0; i < column; i++)
        bit <<= papi->columns[i].component == component;
    if (told_set != set->handle || !(told_vector & bit))
        return false;
    told_vector &= ~bit;
    return true;
}

static int papi_domain(uint32_t domain)
{
    return (domain & ANYPAPI_USER ? RP_DOM_USER : 0) |
           (domain & ANYPAPI_KERNEL ? RP_DOM_KERNEL : 0) |
           (domain & ANYPAPI_HYPERVISOR ? RP_DOM_SUPERVISOR : 0);
}

static int set_simple_option(const struct anp_event_set *set, int option, int value)
{
    union rp_option setting = {.simple = {set->handle, value}};

    return anp_papi.set_opt(option, &setting);
}

/* PAPI refuses any domain without a PMU. That matters only to events that do not spell out their
 * own, so it is not an error yet. */
static bool set_domain(const struct anp_event_set *set, uint32_t domain)
{
    union rp_option setting = {.scope = {set->component, set->handle, papi_domain(domain)}};

    return !set->rises || anp_papi.get_opt(RP_OPT_DEFDOM, NULL) == setting.scope.value ||
           anp_papi.set_opt(RP_OPT_DOMAIN, &setting) == 0;
}

/* Without the granularity, PAPI counts only this thread while it is on that CPU. */
static int attach_to_cpu(const struct anp_event_set *set, int cpu)
{
    union rp_option setting = {.scope = {set->component, set->handle, RP_GRN_SYS}};
    const int result = anp_papi.set_opt(RP_OPT_GRANULARITY, &setting);

    return result < 0 ? result : set_simple_option(set, RP_OPT_CPU_ATTACH, cpu);
}

static int apply_options(const struct anp_request *request, struct anp_event_set *set)
{
    int result = anp_papi.assign_eventset_component(set->handle, set->component);

    if (result < 0)
        return anp_papi_fail(result, "use its component");
    if (set->rises && request->cpu >= 0)
        result = attach_to_cpu(set, request->cpu);
    if (result < 0)
        return anp_papi_fail(result, "attach to a CPU");
    if (set->thread)
        result = anp_papi.attach(set->handle, (unsigned long)set->thread);
    if (result < 0)
        return anp_papi_fail(result, "attach to a thread");
    if (set->component == 0 && request->inherit)
        result = set_simple_option(set, RP_OPT_INHERIT, 1);
    if (result < 0)
        return anp_papi_fail(result, "count children");
    set->has_domain = set_domain(set, request->domain);
    if (set->component != 0 || !request->multiplex)
        return 0;
    result = anp_papi.multiplex_init();
    if (result >= 0)
        result = anp_papi.set_multiplex(set->handle);
    return result < 0 ? anp_papi_fail(result, "multiplex") : 0;
}

static int make_set(struct anp_papi_counters *papi, int component, pid_t thread)
{
    if (anp_grow(&papi->sets, papi->set_count, sizeof *papi->sets) < 0)
        return ANYPAPI_ENOMEM;

    struct anp_event_set *set = &papi->sets[papi->set_count];
    *set = (struct anp_event_set){.handle = RP_NULL,
                                  .component = component,
                                  .init_count =
                                      anp_papi.shared_with_program ? anp_papi_init_count() : 0,
                                  .thread = thread,
                                  .rises = anp_papi_is_perf_component(component)};

    const int result = anp_papi.create_eventset(&set->handle);
    if (result < 0)
        return anp_papi_fail(result, "create a set");
    papi->set_count++;
    return apply_options(&papi->request, set);
}

/* Only the CPU component follows threads. Others count packages or devices, once. */
static int make_sets(struct anp_papi_counters *papi, int component)
{
    const struct anp_request *request = &papi->request;
    int result = 0;

    if (component != 0 || request->cpu >= 0)
        return make_set(papi, component, 0);
    if (request->counts_caller)
        return make_set(papi, component,
                        request->by_id && anp_papi_reads_in_user_space() != 0 ? anp_local.thread->id
                                                                              : 0);
    for (size_t i = 0; result == 0 && i < request->thread_count; i++)
        result = make_set(papi, component, request->threads[i]);
    return result;
}

static int arm_overflow(const struct anp_papi_counters *papi, const struct anp_event_set *set,
                        const struct anp_papi_column *column)
{
    if (column->asked.period > INT_MAX)
        return anp_fail(ANYPAPI_ENOTSUP,
                        "PAPI takes no overflow period above %d. Use a timer, or the perf backend.",
                        INT_MAX);
    interrupt_sink = papi->request.on_interrupt;

    const int result =
        anp_papi.overflow(set->handle, column->code, (int)column->asked.period, 0, on_overflow);
    return result < 0 ? anp_papi_fail(result, "have it interrupt") : 0;
}

/* Adds the CPU component's columns, from `first` to `last`, to a plain set of this thread. */
static int try_on_caller(const struct anp_papi_column *first, const struct anp_papi_column *last)
{
    int handle = RP_NULL;
    int result = anp_papi.create_eventset(&handle);

    for (const struct anp_papi_column *column = first; result >= 0 && column <= last; column++)
        if (anp_papi_uses_counter(column))
            result = anp_papi.add_event(handle, column->code);
    if (handle != RP_NULL) {
        (void)anp_papi.cleanup_eventset(handle);
        (void)anp_papi.destroy_eventset(&handle);
    }
    return result;
}

/* PAPI passes on the kernel's EINVAL for a full group, which the event alone does not get. */
static int fail_to_add(const struct anp_papi_column *column, int result)
{
    if (result == RP_EINVAL && anp_papi_uses_counter(column) && try_on_caller(column, column) >= 0)
        result = RP_ECNFLCT;
    return anp_papi_fail_to_add(column->code, result);
}

/* PAPI tries out only a set that counts its own thread alone. Any other that is too big is
 * accepted, never runs, and reads as zeros. */
static int check_fit(const struct anp_papi_counters *papi, const struct anp_papi_column *column)
{
    const struct anp_request *request = &papi->request;

    if (request->multiplex || !anp_papi_uses_counter(column) ||
        (request->counts_caller && !request->by_id && !request->inherit))
        return 0;

    const int result = try_on_caller(papi->columns, column);
    return result < 0 ? fail_to_add(column, result) : 0;
}

static int add_to_set(const struct anp_papi_counters *papi, struct anp_event_set *set,
                      const struct anp_papi_column *column)
{
    if (!set->has_domain && column->asked.term->source == ANP_BY_BACKEND)
        return anp_fail(ANYPAPI_EUNAVAILABLE,
                        "PAPI refuses the set's domain. It takes one only with a PMU, and kernel "
                        "mode only with the right to it; see \"anypapi doctor\".");
    if (set->count >= RP_MAX_EVENTS)
        return anp_fail(ANYPAPI_ELIMIT,
                        "a PAPI set is at its limit of %d events. Use the perf backend.",
                        RP_MAX_EVENTS);

    const int result = anp_papi.add_event(set->handle, column->code);
    if (result < 0)
        return fail_to_add(column, result);
    set->count++;
    return column->asked.period ? arm_overflow(papi, set, column) : 0;
}

int anp_event_sets_add(struct anp_papi_counters *papi, size_t index)
{
    const struct anp_papi_column *column = &papi->columns[index];
    size_t first = 0;

    while (first < papi->set_count && papi->sets[first].component != column->component)
        first++;

    int result = papi->check_descriptor.offset ? 0 : check_descriptor_open(&papi->check_descriptor);
    if (result == 0)
        result = check_fit(papi, column);
    if (result == 0 && first == papi->set_count)
        result = make_sets(papi, column->component);
    for (size_t i = first; result == 0 && i < papi->set_count; i++)
        if (papi->sets[i].component == column->component)
            result = add_to_set(papi, &papi->sets[i], column);
    return result;
}

void anp_event_sets_destroy(struct anp_papi_counters *papi)
{
    const bool intact = anp_check_descriptor_is_intact(&papi->check_descriptor);
    const bool failed_to_stop = papi->running && papi->stale;
    const bool may_close = intact || (anp_papi_has_only_high_descriptors(papi) && !failed_to_stop);

    anp_papi.has_closed_sets |= !intact;
    anp_check_descriptor_close(&papi->check_descriptor);
    for (size_t i = 0; may_close && i < papi->set_count; i++) {
        struct anp_event_set *set = &papi->sets[i];

        /* After a shutdown, the same handle may have been given to a set of the program's. */
        if (!anp_event_set_exists(set))
            continue;
        if (papi->running)
            (void)anp_papi.stop(set->handle, NULL);
        (void)anp_papi.cleanup_eventset(set->handle);
        (void)anp_papi.destroy_eventset(&set->handle);
    }
    free(papi->sets);
    papi->sets = NULL;
    papi->set_count = 0;
    papi->running = false;
    papi->stale = true;
}

int anp_event_sets_rebuild(struct anp_papi_counters *papi)
{
    anp_event_sets_destroy(papi);

    int result = anp_papi_prepare();
    for (size_t i = 0; result == 0 && i < papi->count; i++) {
        /* Codes do not outlive a shutdown. */
        result = anp_papi_find_code(papi->columns[i].asked.term->name, &papi->columns[i].code);
        if (result == 0)
            result = anp_event_sets_add(papi, i);
    }
    if (result < 0)
        anp_event_sets_destroy(papi);
    papi->stale = result < 0;
    return result;
}
