#include "lib/base/text.h"
#include "lib/set/binding.h"
#include "lib/set/options.h"

#define GENERAL_BACKEND anp_backend_at(0)

static const struct anp_backend *preferred(const struct anp_backend *a, const struct anp_backend *b)
{
    size_t rank = 0;

    while (anp_backend_at(rank) != a && anp_backend_at(rank) != b)
        rank++;
    return anp_backend_at(rank);
}

static bool may_try(const struct anp_backend *backend, const struct anp_plan *plan)
{
    return backend->automatic && !(plan->options->flags & backend->refused_flags);
}

static bool claims_any(const struct anp_backend *backend, const struct anp_plan *plan, size_t from,
                       size_t to)
{
    for (size_t i = from; backend->claims && i < to; i++)
        if (backend->claims(plan->slots[i].name))
            return true;
    return false;
}

/* Going by the plan's events from `from` up to `to`. */
static const struct anp_backend *first_choice(const struct anp_plan *plan, size_t from, size_t to)
{
    const struct anp_backend *backend;

    for (size_t rank = 1; (backend = anp_backend_at(rank)); rank++)
        if (may_try(backend, plan) && !(plan->options->flags & backend->weak_flags) &&
            claims_any(backend, plan, from, to))
            return backend;
    return GENERAL_BACKEND;
}

/* Steps through the table to the next backend that may do better than `tried` did; or NULL. */
static const struct anp_backend *next_choice(const struct anp_plan *plan,
                                             const struct anp_backend *tried, bool met_unknown_name,
                                             size_t *rank)
{
    for (const struct anp_backend *other; (other = anp_backend_at(*rank));) {
        ++*rank;
        if (other != tried && may_try(other, plan) &&
            (other == GENERAL_BACKEND || met_unknown_name ||
             claims_any(other, plan, 0, plan->count)))
            return other;
    }
    return NULL;
}

/* The part of `message` after the event's name, if `other` is about the same event. */
static const char *without_shared_subject(const char *message, const char *other)
{
    const char *end = strstr(message, "\": ");

    return end && strncmp(message, other, (size_t)(end - message) + 3) == 0 ? end + 3 : message;
}

int anp_fail_on_both(const struct anp_backend *first_backend, struct anp_failure first,
                     const struct anp_backend *second_backend)
{
    (void)anp_unfinished_error();

    const struct anp_failure second = anp_failure_take();
    const bool first_leads = preferred(first_backend, second_backend) == first_backend;
    const struct anp_failure *lead = first_leads ? &first : &second;
    const struct anp_failure *other = first_leads ? &second : &first;
    const char *lead_text = anp_failure_text(lead);
    const char *other_text = anp_failure_text(other);
    /* The preferred backend's code is the more exact, unless only the other knew the name. */
    const bool only_other_knew = lead->code == ANYPAPI_ENAME && other->code != ANYPAPI_EBACKEND &&
                                 other->code != ANYPAPI_ENOTSUP;
    const int code = only_other_knew ? other->code : lead->code;

    if (strcmp(lead_text, other_text) == 0)
        anp_record_failure(code, "%s", lead_text);
    else
        anp_record_failure(code, "%s\nThrough %s: %s", lead_text,
                           (first_leads ? second_backend : first_backend)->title,
                           without_shared_subject(other_text, lead_text));
    anp_local.failure.system_error = lead->system_error;
    anp_failure_drop(first);
    anp_failure_drop(second);
    return code;
}

static int try_automatically(const struct anp_plan *plan, const struct anp_backend *first,
                             anp_attempt *attempt, void *data)
{
    const struct anp_backend *refuser = first;
    const struct anp_backend *other;
    bool met_unknown_name = false;
    size_t rank = 0;
    int result = attempt(first, data, &met_unknown_name);

    while (result != 0 && (other = next_choice(plan, first, met_unknown_name, &rank))) {
        const struct anp_failure failure = anp_failure_take();
        const int outcome = attempt(other, data, &met_unknown_name);

        if (result < 0 && outcome < 0) {
            result = anp_fail_on_both(refuser, failure, other);
            refuser = preferred(refuser, other);
        } else {
            anp_failure_drop(failure);
            result = outcome < 0 ? result : outcome;
        }
    }
    return result;
}

int anp_try_backends(const struct anp_plan *plan, const struct anp_backend *current,
                     anp_attempt *attempt, void *data)
{
    int result = anp_wanted_backend(plan->options);

    if (result < 0 || plan->count == 0)
        return result < 0 ? result : 0;
    if (result != ANYPAPI_BACKEND_AUTO)
        result = attempt(anp_backend_with_id(result), data, &(bool){false});
    else
        result = try_automatically(plan, current ? current : first_choice(plan, 0, plan->count),
                                   attempt, data);
    return result < 0 ? result : 0;
}

struct contest {
    const struct anp_plan *plan;
    struct anp_binding *best;
    uint32_t unknown_at; /* where the general backend met a name that it does not know; or 0 */
    uint32_t others_reached; /* the last event that another backend looked at */
};

/* Of two that skip as many events, the preferred backend gives the more exact reasons. */
static bool beats(const struct anp_binding *rival, const struct anp_binding *best)
{
    return rival->skipped != best->skipped
               ? rival->skipped < best->skipped
               : preferred(rival->backend, best->backend) == rival->backend;
}

static int build_and_keep_the_better(const struct anp_backend *backend, void *data,
                                     bool *met_unknown_name)
{
    struct contest *contest = data;
    const struct anp_plan *plan = contest->plan;
    struct anp_binding *best = contest->best;
    struct anp_binding rival;
    const int result = anp_binding_build(&rival, backend, plan);

    *met_unknown_name |= rival.met_unknown_name;
    if (result < 0) {
        if (backend == GENERAL_BACKEND && result == ANYPAPI_ENAME)
            contest->unknown_at = rival.failed_at;
        else if (backend != GENERAL_BACKEND && rival.failed_at > contest->others_reached)
            contest->others_reached = rival.failed_at;
        if (anp_is_logging())
            anp_log("%s refuses the set: %s", backend->name, anypapi_last_error());
        return result;
    }
    anp_log("%s can count %u of the %zu events in the set of \"%s\"", backend->name,
            rival.event_count - rival.skipped, plan->count, plan->slots[0].name);

    if (!best->backend) {
        *best = rival;
        return (int)best->skipped;
    }

    struct anp_binding loser = rival;
    if (beats(&rival, best)) {
        loser = *best;
        *best = rival;
    }
    anp_binding_destroy(&loser);
    anp_log("the set goes to %s", best->backend->name);
    return (int)best->skipped;
}

int anp_choose(struct anp_binding *binding, const struct anp_plan *plan,
               const struct anp_backend *current)
{
    struct contest contest = {.plan = plan, .best = binding};

    *binding = (struct anp_binding){0};

    const int result = anp_try_backends(plan, current, build_and_keep_the_better, &contest);
    /* A backend that gave up at an earlier event has not shown that it knows the name. */
    if (result < 0 && contest.others_reached < contest.unknown_at)
        return anp_fail(ANYPAPI_ENAME, "%s", anp_unfinished_error());
    return result;
}

static bool may_do_better_afresh(const struct anp_binding *binding, const struct anp_plan *plan,
                                 int wanted, int failure)
{
    const struct anp_pmu *kind = NULL;

    if (anp_one_kind_may_help(binding->backend, failure) &&
        (binding->kind || anp_next_kind_for(plan->options, &kind)))
        return true;
    return wanted == ANYPAPI_BACKEND_AUTO &&
           next_choice(plan, binding->backend, binding->met_unknown_name, &(size_t){0});
}

int anp_choose_to_extend(struct anp_binding *binding, const struct anp_plan *plan, bool *done)
{
    const size_t before = binding->event_count;
    const uint32_t skipped = binding->skipped;
    const int wanted = anp_wanted_backend(plan->options);

    /* Children that already have copies of the counters would not get the new ones. */
    if (!binding->counters || (plan->options->flags & (ANYPAPI_INHERIT | ANYPAPI_START_ON_EXEC)) ||
        plan->options->target == ANYPAPI_TARGET_PROCESS)
        return 0;
    if (wanted != ANYPAPI_BACKEND_AUTO && wanted != binding->backend->id)
        return 0;
    /* A new name may draw the set elsewhere, unless that backend has already refused it. */
    if (wanted == ANYPAPI_BACKEND_AUTO && binding->backend == GENERAL_BACKEND &&
        first_choice(plan, before, plan->count) != GENERAL_BACKEND &&
        first_choice(plan, 0, before) == GENERAL_BACKEND)
        return 0;

    const int result = anp_binding_extend(binding, plan);
    const int failure = binding->skipped > skipped ? ANYPAPI_EUNAVAILABLE : result;
    *done = failure == 0 || !may_do_better_afresh(binding, plan, wanted, failure);
    if (result == 0 && !*done)
        anp_binding_truncate(binding, before);
    return *done ? result : 0;
}

const struct anp_backend *anp_fallback_at_start(const anypapi_options *options,
                                                const struct anp_backend *refuser)
{
    if (refuser != GENERAL_BACKEND && anp_wanted_backend(options) == ANYPAPI_BACKEND_AUTO)
        return GENERAL_BACKEND;
    return NULL;
}
