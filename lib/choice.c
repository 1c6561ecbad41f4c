#include "lib/choice.h"
#include "lib/options.h"
#include "lib/text.h"

static const struct anp_backend *other_than(const struct anp_backend *backend)
{
    return backend == &anp_papi_backend ? &anp_perf_backend : &anp_papi_backend;
}

static bool names_something_of_papis(const struct anp_plan *plan, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++)
        if (anp_belongs_to_papi(plan->slots[i].name))
            return true;
    return false;
}

static const struct anp_backend *first_choice(const struct anp_plan *plan)
{
    /* PAPI reports 0 for a multiplexed event that never ran, and cannot wait for an exec. */
    if (plan->options->flags & (ANYPAPI_MULTIPLEX | ANYPAPI_START_ON_EXEC))
        return &anp_perf_backend;
    return names_something_of_papis(plan, 0, plan->count) ? &anp_papi_backend : &anp_perf_backend;
}

static bool other_may_do_better(const struct anp_backend *tried, const struct anp_binding *binding,
                                const struct anp_plan *plan)
{
    if (tried == &anp_papi_backend)
        return true;
    if (plan->options->flags & ANYPAPI_START_ON_EXEC)
        return false;
    return binding->met_unknown_name || names_something_of_papis(plan, 0, plan->count);
}

/* The part of `message` after the event's name, if `other` is about the same event. */
static const char *without_shared_subject(const char *message, const char *other)
{
    const char *end = strstr(message, "\": ");

    return end && strncmp(message, other, (size_t)(end - message) + 3) == 0 ? end + 3 : message;
}

int anp_fail_on_both(const struct anp_backend *first_backend, struct anp_failure first)
{
    (void)anypapi_last_error();

    const struct anp_failure second = anp_failure_take();
    const struct anp_failure *direct = first_backend == &anp_perf_backend ? &first : &second;
    const struct anp_failure *papi = direct == &first ? &second : &first;
    const char *direct_text = anp_failure_text(direct);
    const char *papi_text = anp_failure_text(papi);
    /* The direct backend's code is the more exact, unless only PAPI knew the name. */
    const bool only_papi_knew = direct->code == ANYPAPI_ENAME && papi->code != ANYPAPI_EBACKEND &&
                                papi->code != ANYPAPI_ENOTSUP;
    const int code = only_papi_knew ? papi->code : direct->code;

    if (strcmp(direct_text, papi_text) == 0)
        anp_record_failure(code, "%s", direct_text);
    else
        anp_record_failure(code, "%s\nThrough PAPI: %s", direct_text,
                           without_shared_subject(papi_text, direct_text));
    anp_local.failure.system_error = direct->system_error;
    anp_failure_drop(first);
    anp_failure_drop(second);
    return code;
}

static int build_logged(struct anp_binding *binding, const struct anp_backend *backend,
                        const struct anp_plan *plan)
{
    const int result = anp_binding_build(binding, backend, plan);
    const char *name = anypapi_backend_name(backend->id);

    if (result < 0)
        anp_log("%s refuses the set: %s", name, anypapi_last_error());
    else
        anp_log("%s can count %u of the %zu events in the set of \"%s\"", name,
                binding->event_count - binding->skipped, plan->count, plan->slots[0].name);
    return result;
}

/* Of two that skip as many, the direct backend gives the more exact reasons. */
static void keep_the_fuller(struct anp_binding *binding, struct anp_binding *rival)
{
    if (rival->skipped < binding->skipped ||
        (rival->skipped == binding->skipped && rival->backend == &anp_perf_backend)) {
        const struct anp_binding loser = *binding;

        *binding = *rival;
        *rival = loser;
    }
    anp_binding_destroy(rival);
    anp_log("the set goes to %s", anypapi_backend_name(binding->backend->id));
}

static int build_either(struct anp_binding *binding, const struct anp_backend *first,
                        const struct anp_plan *plan)
{
    struct anp_binding rival;
    const int result = build_logged(binding, first, plan);

    if ((result == 0 && binding->skipped == 0) || !other_may_do_better(first, binding, plan))
        return result;
    if (result == 0) {
        if (build_logged(&rival, other_than(first), plan) == 0)
            keep_the_fuller(binding, &rival);
        return 0;
    }

    const struct anp_failure failure = anp_failure_take();
    if (build_logged(binding, other_than(first), plan) < 0)
        return anp_fail_on_both(first, failure);
    anp_failure_drop(failure);
    return 0;
}

int anp_choose(struct anp_binding *binding, const struct anp_plan *plan,
               const struct anp_backend *current)
{
    const int wanted = anp_wanted_backend(plan->options);

    *binding = (struct anp_binding){0};
    if (wanted < 0 || plan->count == 0)
        return wanted < 0 ? wanted : 0;
    if (wanted == ANYPAPI_BACKEND_AUTO)
        return build_either(binding, current ? current : first_choice(plan), plan);
    return build_logged(
        binding, wanted == ANYPAPI_BACKEND_PAPI ? &anp_papi_backend : &anp_perf_backend, plan);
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
    if (wanted != ANYPAPI_BACKEND_AUTO) {
        *done = wanted == binding->backend->id;
        return *done ? anp_binding_extend(binding, plan) : 0;
    }
    /* A set that PAPI has already refused would be refused again with more in it. */
    if (binding->backend == &anp_perf_backend &&
        names_something_of_papis(plan, before, plan->count) &&
        first_choice(plan) == &anp_papi_backend && !names_something_of_papis(plan, 0, before))
        return 0;

    const int result = anp_binding_extend(binding, plan);
    *done = (result == 0 && binding->skipped == skipped) ||
            !other_may_do_better(binding->backend, binding, plan);
    if (result == 0 && !*done)
        anp_binding_truncate(binding, before);
    return *done ? result : 0;
}

const struct anp_backend *anp_fallback_at_start(const anypapi_options *options,
                                                const struct anp_backend *refuser)
{
    if (refuser == &anp_papi_backend && anp_wanted_backend(options) == ANYPAPI_BACKEND_AUTO)
        return &anp_perf_backend;
    return NULL;
}
