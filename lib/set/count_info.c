/* anypapi_describe(): how a count came about. */
#include "lib/base/lock.h"
#include "lib/base/sized.h"
#include "lib/base/text.h"
#include "lib/set/slow_path.h"
#include "lib/set/tally.h"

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
    info.status = (uint32_t)anp_tally_status(set, index, &info.coverage);
    if (info.status == ANYPAPI_COUNTED && has_lost_counters(set)) {
        info.status = ANYPAPI_LOST;
        info.coverage = 0;
    }
    if (info.status == ANYPAPI_LOST)
        info.reason = set->lost ? set->lost : anp_or_empty(anp_local.failure.cause);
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
