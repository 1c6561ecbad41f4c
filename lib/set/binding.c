#include "lib/set/binding.h"
#include "lib/base/array.h"
#include "lib/base/pmus.h"
#include "lib/base/text.h"
#include "lib/names/resolve.h"
#include "lib/set/options.h"
#include <stdlib.h>
#include <unistd.h>

enum { ATTACH_ATTEMPTS = 50 };

static int64_t interrupt_period(const struct anp_slot *slot)
{
    return slot->callback && !slot->callback->timer_ns ? slot->callback->period : 0;
}

static bool is_defined(const struct anp_event *event)
{
    return event->kind & (ANYPAPI_KIND_PRESET | ANYPAPI_KIND_USER);
}

/* Presets share native events so that more of them fit. An event named natively gets a counter of
 * its own, as in perf. */
static bool may_share(const struct anp_binding *binding, const struct anp_plan *plan, size_t first,
                      size_t second)
{
    const struct anp_slot *a = &plan->slots[first];
    const struct anp_slot *b = &plan->slots[second];

    if (binding->events[first]->error || interrupt_period(b))
        return false;
    if (binding->backend->rejects_duplicates || first == second)
        return true;
    return is_defined(binding->events[first]) && is_defined(binding->events[second]) &&
           a->braces == b->braces && strcmp(a->name, b->name) != 0;
}

static const struct anp_term *find_shared_term(const struct anp_binding *binding,
                                               const struct anp_plan *plan, size_t index,
                                               const struct anp_term *term)
{
    if (!binding->backend->rejects_duplicates && !is_defined(binding->events[index]))
        return NULL;
    for (size_t i = 0; i <= index; i++) {
        const struct anp_event *event = binding->events[i];

        if (!may_share(binding, plan, i, index))
            continue;
        for (size_t k = 0; k < event->term_count && &event->terms[k] != term; k++)
            if (anp_terms_equal(&event->terms[k], term))
                return &event->terms[k];
    }
    return NULL;
}

static int make_room_for_column(struct anp_binding *binding, bool multiplexed)
{
    const size_t count = binding->column_count;

    if (count >= ANP_MAX_TERMS)
        return anp_fail(ANYPAPI_ELIMIT, "the set is at the limit of %d native events.",
                        ANP_MAX_TERMS);
    if (anp_grow(&binding->held, count, sizeof *binding->held) < 0 ||
        anp_grow(&binding->carried, count, sizeof *binding->carried) < 0 ||
        (multiplexed && anp_grow(&binding->turns, count, sizeof *binding->turns) < 0))
        return ANYPAPI_ENOMEM;
    binding->held[count] = binding->carried[count] = 0;
    if (multiplexed)
        binding->turns[count] = (struct anp_turns){0};
    return 0;
}

static int place_term(struct anp_binding *binding, const struct anp_plan *plan, size_t index,
                      struct anp_term *term)
{
    const struct anp_slot *slot = &plan->slots[index];
    const struct anp_column column = {term, interrupt_period(slot), slot->braces};
    const struct anp_term *shared = find_shared_term(binding, plan, index, term);

    if (shared) {
        term->column = shared->column;
        return 0;
    }

    int result = make_room_for_column(binding, plan->options->flags & ANYPAPI_MULTIPLEX);
    if (result == 0)
        result = binding->backend->add(binding->counters, &column, plan->other_sets_run);
    if (result < 0)
        return result;
    term->column = (uint16_t)binding->column_count++;
    /* Beside running sets it is accepted without a trial, which says nothing for later. */
    if (plan->other_sets_run && term->source != ANP_SOFTWARE)
        anp_change_count++;
    return anp_require_working_term(binding->backend, term);
}

static void drop_columns(struct anp_binding *binding, uint32_t count)
{
    if (count < binding->column_count)
        binding->backend->truncate(binding->counters, count);
    binding->column_count = count;
}

static int place_event(struct anp_binding *binding, const struct anp_plan *plan, size_t index)
{
    struct anp_event *event = binding->events[index];
    const uint32_t columns = binding->column_count;

    if (plan->slots[index].callback && binding->backend->simulates)
        return anp_fail(ANYPAPI_ENOTSUP, "a simulated count cannot call back on overflow. Read it "
                                         "at points of your own.");
    if (interrupt_period(&plan->slots[index]) && !anp_event_is_simple(event))
        return anp_fail(ANYPAPI_ENOTSUP,
                        "it is the formula %s, and only a single counter can interrupt. "
                        "Drive the overflow callback by a timer.",
                        anp_event_formula(event));
    for (size_t i = 0; i < event->term_count; i++) {
        const int result = place_term(binding, plan, index, &event->terms[i]);

        if (result < 0) {
            drop_columns(binding, columns);
            return result;
        }
    }
    return 0;
}

static bool may_skip(const struct anp_plan *plan, size_t index, int code)
{
    if (!(plan->options->flags & ANYPAPI_SKIP_UNAVAILABLE) || plan->slots[index].callback)
        return false;
    return code == ANYPAPI_EUNAVAILABLE || code == ANYPAPI_EPERM || code == ANYPAPI_ECONFLICT ||
           code == ANYPAPI_ENOTSUP || code == ANYPAPI_EBACKEND;
}

static int mark_skipped(struct anp_event **event, int code)
{
    if ((!*event && anp_event_new(0, event) < 0) ||
        anp_event_set_note(*event, anypapi_last_error()) < 0)
        return ANYPAPI_ENOMEM;
    (*event)->error = (int16_t)code;
    return 0;
}

static int bind_event(struct anp_binding *binding, const struct anp_plan *plan)
{
    const size_t index = binding->event_count;
    const char *name = plan->slots[index].name;
    struct anp_lookup lookup = anp_lookup_for(plan->options);
    int result = anp_grow(&binding->events, index, sizeof(struct anp_event *));

    if (result < 0)
        return result;

    struct anp_event **event = &binding->events[index];
    lookup.core = binding->kind;
    result = binding->backend->resolve(name, &lookup, event);
    binding->met_unknown_name |= result == ANYPAPI_ENAME;
    if (result == 0)
        result = place_event(binding, plan, index);
    if (result < 0 && may_skip(plan, index, result)) {
        anp_log("%s: skipping \"%s\": %s", binding->backend->name, name, anypapi_last_error());
        result = mark_skipped(event, result);
    }
    if (result < 0) {
        anp_event_free(*event);
        binding->failed_at = (uint32_t)index;
        return anp_fail(result, "cannot count \"%s\": %s", name, anp_unfinished_error());
    }
    binding->skipped += (*event)->error != 0;
    binding->is_one_to_one &= anp_event_is_simple(*event) && (*event)->terms[0].column == index;
    binding->event_count++;
    return 0;
}

void anp_binding_truncate(struct anp_binding *binding, size_t count)
{
    uint32_t columns = 0;

    binding->skipped = 0;
    binding->is_one_to_one = true;
    for (size_t i = 0; i < count; i++) {
        const struct anp_event *event = binding->events[i];

        binding->skipped += event->error != 0;
        binding->is_one_to_one &= anp_event_is_simple(event) && event->terms[0].column == i;
        for (size_t k = 0; k < event->term_count && !event->error; k++)
            if (event->terms[k].column >= columns)
                columns = event->terms[k].column + 1U;
    }
    drop_columns(binding, columns);
    while (binding->event_count > count)
        anp_event_free(binding->events[--binding->event_count]);
    binding->backend->commit(binding->counters);
}

/* A thread that may run anywhere has had every kind of core tried, so it can go where it likes. */
static void note_allowed_kinds(struct anp_binding *binding, const anypapi_options *options)
{
    const struct anp_pmus *cores = NULL;

    if (binding->allowed_kinds || !binding->backend->takes_one_kind ||
        !(binding->counters->uses_hardware || binding->skipped))
        return;

    const uint32_t kinds = anp_kinds_for(options);
    if (kinds && anp_core_pmus(&cores) == 0 &&
        (binding->kind || binding->skipped || kinds + 1 != 1U << cores->count))
        binding->allowed_kinds = kinds;
}

int anp_binding_extend(struct anp_binding *binding, const struct anp_plan *plan)
{
    const size_t before = binding->event_count;
    int result = 0;

    binding->met_unknown_name = false;
    while (result == 0 && binding->event_count < plan->count)
        result = bind_event(binding, plan);
    if (result < 0) {
        anp_binding_truncate(binding, before);
        return result;
    }
    binding->backend->commit(binding->counters);
    note_allowed_kinds(binding, plan->options);
    return 0;
}

/* Sets *again if the target's threads changed meanwhile, so that one may have been missed. */
static int build_once(struct anp_binding *binding, const struct anp_plan *plan, bool *again)
{
    struct anp_request request;
    int result = anp_request_for(plan->options, &request, &binding->target_start_time);

    binding->watch = request.watch;
    request.kind = binding->kind;
    if (plan->has_started)
        request.start_on_exec = false;
    for (size_t i = 0; i < plan->count; i++)
        if (plan->slots[i].callback)
            request.parking = ANP_PARK_NOTHING;
    if (result == 0)
        result = anp_require_not_simulated(binding->backend);
    if (result == 0)
        result = binding->backend->open(&request, &binding->counters);
    if (result < 0) {
        result =
            anp_fail(result, "cannot count \"%s\": %s", plan->slots[0].name, anypapi_last_error());
    } else {
        binding->counts_caller = request.counts_caller;
        result = anp_binding_extend(binding, plan);
    }
    if (result == 0 && request.whole_process)
        result = anp_request_is_stale(plan->options, &request, again);
    anp_request_release(&request);
    return result;
}

static int build_on_kind(struct anp_binding *binding, const struct anp_backend *backend,
                         const struct anp_plan *plan, const struct anp_pmu *kind)
{
    for (int attempt = 0; attempt < ATTACH_ATTEMPTS; attempt++) {
        bool again = false;

        *binding = (struct anp_binding){.backend = backend, .kind = kind, .is_one_to_one = true};

        const int result = build_once(binding, plan, &again);
        if (result == 0 && !again)
            return 0;

        const struct anp_binding emptied = {.met_unknown_name = binding->met_unknown_name,
                                            .failed_at = binding->failed_at};
        anp_binding_destroy(binding);
        *binding = emptied;
        if (result < 0)
            return result;
    }
    return anp_fail(ANYPAPI_ETARGET,
                    "cannot count \"%s\": process %d keeps starting threads faster than they can "
                    "be attached. Stop it with SIGSTOP while the set is opened.",
                    plan->slots[0].name, plan->options->target_id);
}

int anp_binding_build(struct anp_binding *binding, const struct anp_backend *backend,
                      const struct anp_plan *plan)
{
    const struct anp_pmu *kind = NULL;
    int result = build_on_kind(binding, backend, plan, NULL);

    while (anp_one_kind_may_help(backend, binding->skipped ? ANYPAPI_EUNAVAILABLE : result) &&
           anp_next_kind_for(plan->options, &kind)) {
        struct anp_binding rival;
        const int outcome = build_on_kind(&rival, backend, plan, kind);

        if (result < 0 || (outcome == 0 && rival.skipped < binding->skipped)) {
            anp_binding_destroy(binding);
            *binding = rival;
            result = outcome;
        } else {
            anp_binding_destroy(&rival);
        }
    }
    return result;
}

void anp_binding_close_counters(struct anp_binding *binding)
{
    if (binding->counters)
        binding->backend->close(binding->counters);
    binding->counters = NULL;
    anp_watch_close(binding->watch);
    binding->watch = NULL;
}

void anp_binding_abandon_counters(struct anp_binding *binding)
{
    if (binding->counters)
        binding->backend->abandon(binding->counters);
    binding->counters = NULL;
    binding->watch = NULL;
}

void anp_binding_destroy(struct anp_binding *binding)
{
    anp_binding_close_counters(binding);
    for (size_t i = 0; i < binding->event_count; i++)
        anp_event_free(binding->events[i]);
    free(binding->events);
    free(binding->held);
    free(binding->carried);
    free(binding->turns);
    memset(binding, 0, sizeof *binding);
}
