/* anypapi_describe() and anypapi_read_values(): how a count came about, and what it stands for. */
#include "lib/base/lock.h"
#include "lib/base/simulator.h"
#include "lib/base/sized.h"
#include "lib/base/text.h"
#include "lib/set/set.h"
#include <math.h>

/* The event with its native terms. Only a backend can say what its own events are made of. */
static int find_definition(anypapi_set *set, size_t index, const struct anp_event **definition)
{
    const struct anp_event *event = set->binding.events[index];
    struct anp_slot *slot = &set->slots[index];
    int result = 0;

    *definition = event;
    if (!anp_event_is_simple(event) || event->terms[0].source != ANP_BY_BACKEND ||
        event->kind == ANYPAPI_KIND_USER)
        return 0;
    if (!slot->definition)
        result = set->binding.backend->define(event->terms[0].name, &slot->definition);
    if (slot->definition)
        *definition = slot->definition;
    return anp_is_shortage(result) ? result : 0;
}

/* A multiplexed set's status is that of the caller's own latest read. */
static bool has_lost_counters(anypapi_set *set)
{
    int64_t counts[set->count + 1];

    return anp_set_runs(set) && !set->binding.turns && anp_set_read(set, counts) == ANYPAPI_ELOST;
}

static uint32_t domain_of(const struct anp_event *event)
{
    uint32_t domain = 0;

    for (size_t i = 0; i < event->term_count; i++)
        domain |= event->terms[i].domain;
    return domain;
}

static int describe(anypapi_set *set, size_t index, anypapi_count_info *result)
{
    const struct anp_event *event = set->binding.events[index];
    const struct anp_event *definition;
    const int found = find_definition(set, index, &definition);

    if (found < 0)
        return found;

    anypapi_count_info info = {
        .backend = (uint32_t)set->binding.backend->id,
        .domain = domain_of(event),
        .approximate = definition->approximate,
        .error = event->error,
        .holds_double = definition->holds_double,
        .terms = definition->term_count,
        .scale = definition->scale,
        .name = set->slots[index].name,
        .formula = anp_event_formula(definition),
        .note = event->error ? "" : anp_or_empty(definition->note),
        .unit = anp_or_empty(definition->unit),
        .reason = event->error ? event->note : "",
    };
    /* A PMU that cannot leave out the idle task may ignore the request. */
    if (set->options.target == ANYPAPI_TARGET_CPU && (info.domain & ANYPAPI_KERNEL))
        info.domain |= ANYPAPI_IDLE;

    const bool lost = has_lost_counters(set);
    info.status = (uint32_t)anp_tally_status(set, index, &info.coverage);
    if (lost && info.status != ANYPAPI_UNAVAILABLE) {
        info.status = ANYPAPI_LOST;
        info.coverage = 0;
    }
    if (info.status == ANYPAPI_LOST)
        info.reason = set->lost ? set->lost : anp_or_empty(anp_local.failure.cause);
    if (info.status == ANYPAPI_PARTIAL)
        info.reason = set->binding.counters && set->binding.counters->lacks_process
                          ? ANP_SIM_UNFINISHED
                          : "it was added after the set had begun to count.";
    if (info.status == ANYPAPI_UNDEFINED)
        info.reason = "its formula divides by zero, or its result is too large for a count.";
    return anp_sized_export(result, &info, sizeof info, "anypapi_count_info");
}

int anypapi_describe(anypapi_set *set, size_t index, anypapi_count_info *info)
{
    if (!set)
        return anp_fail_null("the set");

    const struct anp_failure earlier = anp_enter();
    int result = anp_set_require_index(set, index);
    if (result == 0)
        result = describe(set, index, info);
    return anp_leave(earlier, result);
}

/* Only a component's event can have a scale or a type that we do not know ourselves. */
static int find_value(anypapi_set *set, size_t index, int64_t count, double *value)
{
    const struct anp_event *definition = set->binding.events[index];

    if (definition->kind == ANYPAPI_KIND_COMPONENT) {
        const struct anp_failure earlier = anp_enter();

        if (anp_leave(earlier, find_definition(set, index, &definition)) < 0)
            return anypapi_last_code();
    }
    *value = anp_tally_value(set, index, count);
    if (definition->holds_double && !isnan(*value))
        memcpy(value, &count, sizeof *value);
    *value *= definition->scale;
    return 0;
}

int anypapi_read_values(anypapi_set *set, int64_t *counts, uint32_t *statuses, double *values)
{
    if (!set)
        return anp_fail_null("the set");

    int64_t unwanted[counts ? 1 : set->count + 1];
    int64_t *read = counts ? counts : unwanted;
    const int result = anypapi_read(set, read);
    int found = 0;

    for (size_t i = 0; i < set->count; i++) {
        const bool is_lost = result < 0 && !set->binding.events[i]->error;

        if (statuses)
            statuses[i] = is_lost ? ANYPAPI_LOST : (uint32_t)anp_tally_status(set, i, &(double){0});
        if (values)
            values[i] = NAN;
        if (values && result == 0 && found == 0)
            found = find_value(set, i, read[i], &values[i]);
    }
    return result < 0 ? result : found;
}
