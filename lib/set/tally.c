#include "lib/base/formula.h"
#include "lib/set/set.h"
#include <math.h>

static struct anp_times sum_of(struct anp_times a, struct anp_times b)
{
    return (struct anp_times){a.enabled + b.enabled, a.running + b.running};
}

static bool never_ran(struct anp_times times)
{
    return times.enabled > 0 && times.running == 0;
}

static int64_t estimate(struct anp_turns *turns, int64_t count, struct anp_times times)
{
    turns->latest = sum_of(turns->carried, times);
    if (turns->latest.running > 0 && turns->latest.running < turns->latest.enabled) {
        const double scaled =
            (double)count * ((double)turns->latest.enabled / (double)turns->latest.running);

        count = scaled < 0x1p63 ? (int64_t)(scaled + 0.5) : INT64_MAX;
    }
    if (count > turns->peak)
        turns->peak = count;
    return turns->peak;
}

static bool has_term_that_never_ran(const struct anp_binding *binding,
                                    const struct anp_event *event)
{
    for (size_t i = 0; binding->turns && i < event->term_count; i++)
        if (never_ran(binding->turns[event->terms[i].column].latest))
            return true;
    return false;
}

static bool is_void(int status)
{
    return status == ANYPAPI_NEVER_SCHEDULED || status == ANYPAPI_LOST;
}

static bool has_void_past(const struct anp_slot *slot)
{
    return slot->has_past && is_void(slot->past_status);
}

/* As of the latest tally. */
static bool has_count(const anypapi_set *set, size_t index)
{
    const struct anp_event *event = set->binding.events[index];
    const struct anp_slot *slot = &set->slots[index];

    return !event->error && !has_void_past(slot) &&
           !has_term_that_never_ran(&set->binding, event) &&
           !(event->formula && isnan(slot->fraction));
}

/* A formula without a value leaves what was written, or counted before a rebuild, as it is. */
static int64_t evaluate(const struct anp_event *event, struct anp_slot *slot,
                        const int64_t *columns)
{
    const double value = anp_event_formula_value(event, columns);
    const int64_t whole = isnan(value) ? 0 : (int64_t)value;

    slot->fraction = isnan(value) && slot->offset ? 0 : value - (double)whole;
    return whole;
}

static int64_t count_of(const anypapi_set *set, size_t index, const int64_t *columns)
{
    const struct anp_event *event = set->binding.events[index];
    struct anp_slot *slot = &set->slots[index];

    if (event->error)
        return ANYPAPI_NO_COUNT;

    int64_t value = event->formula ? evaluate(event, slot, columns) : anp_event_sum(event, columns);
    if (!has_count(set, index))
        return ANYPAPI_NO_COUNT;
    /* A preset counts things that happened. Its terms are read a moment apart, or are estimates, so
     * their difference can dip below 0 where the truth cannot. */
    if (value < 0 && event->kind == ANYPAPI_KIND_PRESET && event->term_count > 1)
        value = 0;
    return (int64_t)((uint64_t)value + (uint64_t)slot->offset);
}

void anp_tally(anypapi_set *set, int64_t *columns, const struct anp_times *times, int64_t *counts)
{
    const struct anp_binding *binding = &set->binding;

    for (size_t i = 0; set->adjusted && i < binding->column_count; i++)
        columns[i] += binding->carried[i];
    for (size_t i = 0; binding->turns && i < binding->column_count; i++)
        columns[i] =
            estimate(&binding->turns[i], columns[i], times ? times[i] : binding->turns[i].held);
    for (size_t i = 0; i < set->count; i++)
        counts[i] = count_of(set, i, columns);
}

void anp_tally_held(anypapi_set *set, int64_t *counts)
{
    int64_t columns[set->binding.column_count + 1];

    for (size_t i = 0; i < set->binding.column_count; i++)
        columns[i] = set->binding.held[i];
    anp_tally(set, columns, NULL, counts);
}

void anp_tally_hold_times(anypapi_set *set, const struct anp_times *times)
{
    const struct anp_binding *binding = &set->binding;

    for (size_t i = 0; binding->turns && i < binding->column_count; i++)
        binding->turns[i].held = times[i];
}

void anp_tally_carry(anypapi_set *set)
{
    const struct anp_binding *binding = &set->binding;

    for (size_t i = 0; i < binding->column_count; i++) {
        binding->carried[i] += binding->held[i];
        binding->held[i] = 0;
        if (binding->turns) {
            binding->turns[i].carried = sum_of(binding->turns[i].carried, binding->turns[i].held);
            binding->turns[i].held = (struct anp_times){0};
        }
    }
    /* A ratio from earlier counters cannot be added to the one that follows. */
    for (size_t i = 0; i < set->count; i++)
        if (binding->events[i]->formula && !binding->events[i]->formula->linear &&
            set->slots[i].has_past)
            set->slots[i].offset = 0;
    for (size_t i = set->started_count; i > 0 && i < set->count && !set->rebased_while_stopped;
         i++) {
        set->slots[i].has_past = true;
        set->slots[i].past_status = ANYPAPI_PARTIAL;
        set->slots[i].past_coverage = -1;
    }
    set->adjusted = true;
}

static void clear_columns(const struct anp_binding *binding)
{
    for (size_t i = 0; i < binding->column_count; i++) {
        binding->held[i] = binding->carried[i] = 0;
        if (binding->turns)
            binding->turns[i] = (struct anp_turns){0};
    }
}

static void clear_slots(anypapi_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        set->slots[i].offset = 0;
        set->slots[i].has_past = false;
    }
    set->adjusted = false;
    set->lost = NULL;
    set->is_left_disabled = false;
}

void anp_tally_clear(anypapi_set *set)
{
    clear_columns(&set->binding);
    clear_slots(set);
}

/* The terms that had a turn are handed over now, and the others once they have had theirs. */
static uint64_t share_so_far(const anypapi_set *set, size_t index, int64_t count)
{
    const struct anp_event *event = set->binding.events[index];
    uint64_t share = (uint64_t)set->slots[index].offset;

    if (has_void_past(&set->slots[index]) || (event->formula && !has_count(set, index)))
        return 0;
    if (!has_term_that_never_ran(&set->binding, event))
        return (uint64_t)count;
    for (size_t i = 0; i < event->term_count; i++)
        share += (uint64_t)event->terms[i].weight *
                 (uint64_t)set->binding.turns[event->terms[i].column].peak;
    return share;
}

void anp_tally_accumulate(anypapi_set *set, const int64_t *counts, int64_t *totals)
{
    for (size_t i = 0; i < set->count; i++)
        totals[i] = set->binding.events[i]->error
                        ? ANYPAPI_NO_COUNT
                        : (int64_t)((uint64_t)totals[i] + share_so_far(set, i, counts[i]));
    clear_slots(set);
    for (size_t i = 0; i < set->binding.column_count; i++)
        set->binding.held[i] = set->binding.carried[i] = 0;
    for (size_t i = 0; set->binding.turns && i < set->binding.column_count; i++) {
        const struct anp_times latest = set->binding.turns[i].latest;

        /* Time without a turn stays owed, so that the next estimate covers it. */
        set->binding.turns[i] = (struct anp_turns){
            .latest = latest,
            .carried = never_ran(latest) ? latest : (struct anp_times){0},
        };
    }
}

static int status_of_columns(const anypapi_set *set, const struct anp_event *event,
                             double *coverage)
{
    const struct anp_binding *binding = &set->binding;

    *coverage = 1;
    if (binding->backend->simulates)
        return ANYPAPI_SIMULATED;
    if (!binding->turns)
        return ANYPAPI_COUNTED;
    if (binding->backend->hides_coverage) {
        *coverage = -1;
        return ANYPAPI_COVERAGE_UNKNOWN;
    }
    for (size_t i = 0; i < event->term_count; i++) {
        const struct anp_times times = binding->turns[event->terms[i].column].latest;

        if ((double)times.running < *coverage * (double)times.enabled)
            *coverage = (double)times.running / (double)times.enabled;
    }
    if (has_term_that_never_ran(binding, event))
        return ANYPAPI_NEVER_SCHEDULED;
    return *coverage < 1 ? ANYPAPI_SCALED : ANYPAPI_COUNTED;
}

double anp_tally_value(const anypapi_set *set, size_t index, int64_t count)
{
    if (set->lost || !has_count(set, index))
        return NAN;
    return (double)count + (set->binding.events[index]->formula ? set->slots[index].fraction : 0);
}

uint64_t anp_tally_time_enabled(const anypapi_set *set)
{
    uint64_t longest = 0;

    for (size_t i = 0; set->binding.turns && i < set->binding.column_count; i++)
        if (set->binding.turns[i].latest.enabled > longest)
            longest = set->binding.turns[i].latest.enabled;
    return longest;
}

int anp_tally_status(const anypapi_set *set, size_t index, double *coverage)
{
    const struct anp_event *event = set->binding.events[index];
    const struct anp_slot *slot = &set->slots[index];

    *coverage = 0;
    if (event->error)
        return ANYPAPI_UNAVAILABLE;
    if (set->lost)
        return ANYPAPI_LOST;
    if (index >= set->started_count)
        return ANYPAPI_NOT_STARTED;
    if (has_void_past(slot))
        return slot->past_status;
    if (set->binding.counters && set->binding.counters->lacks_exec && !slot->has_past)
        return ANYPAPI_NOT_STARTED;

    const int status = status_of_columns(set, event, coverage);
    if (is_void(status))
        return status;
    if (!has_count(set, index))
        return ANYPAPI_UNDEFINED;
    if (set->binding.counters && set->binding.counters->lacks_process) {
        *coverage = -1;
        return ANYPAPI_PARTIAL;
    }
    if (!slot->has_past ||
        (slot->past_status != ANYPAPI_PARTIAL && slot->past_coverage >= *coverage))
        return status;
    *coverage = slot->past_coverage;
    return slot->past_status;
}

void anp_tally_fold(anypapi_set *set)
{
    int64_t counts[set->count + 1];

    if (set->count == 0 || (set->started_count == 0 && !set->adjusted))
        return;
    anp_tally_held(set, counts);
    for (size_t i = 0; i < set->count; i++) {
        struct anp_slot *slot = &set->slots[i];
        double coverage;
        int status = anp_tally_status(set, i, &coverage);

        /* Should the new counters have the event, they have still missed what came before. */
        if (status == ANYPAPI_UNAVAILABLE)
            status = i < set->started_count ? ANYPAPI_NEVER_SCHEDULED : ANYPAPI_NOT_STARTED;
        if (status == ANYPAPI_UNDEFINED)
            status = status_of_columns(set, set->binding.events[i], &coverage);
        slot->offset = has_count(set, i) ? counts[i] : 0;
        slot->has_past = status != ANYPAPI_NOT_STARTED;
        slot->past_status = (uint8_t)status;
        slot->past_coverage = (float)coverage;
    }
    clear_columns(&set->binding);
    set->adjusted = true;
}

const char *anypapi_status_name(int status)
{
    static const char *const names[] = {
        [ANYPAPI_NOT_STARTED] = "not started",
        [ANYPAPI_COUNTED] = "counted",
        [ANYPAPI_SCALED] = "scaled",
        [ANYPAPI_NEVER_SCHEDULED] = "never scheduled",
        [ANYPAPI_COVERAGE_UNKNOWN] = "coverage unknown",
        [ANYPAPI_UNAVAILABLE] = "unavailable",
        [ANYPAPI_LOST] = "lost",
        [ANYPAPI_PARTIAL] = "partial",
        [ANYPAPI_UNDEFINED] = "undefined",
        [ANYPAPI_SIMULATED] = "simulated",
    };

    return status >= 0 && status < (int)ANP_LENGTH(names) ? names[status] : "unknown status";
}
