/* Which events can be added up over several targets, and which would then count twice. */
#include "lib/base/cpu.h"
#include "tools/stat/stat.h"

/* A ratio is not the sum of its parts' ratios, and PAPI's components may give levels. */
static struct stat_share share_of(const anypapi_event *event)
{
    anypapi_event_info info = {.size = sizeof info};
    anypapi_term_info term = {.size = sizeof term};
    struct stat_share share = {0};

    if (!event || anypapi_event_describe(event, &info) < 0)
        return share;
    share.is_additive = info.linear && (info.kind != ANYPAPI_KIND_COMPONENT ||
                                        info.backend != ANYPAPI_BACKEND_PAPI);
    for (size_t i = 0; i < info.terms && anypapi_event_term(event, i, &term) == 0; i++) {
        if (i == 0 && term.cpus[0])
            share.cpus = cli_format("%s", term.cpus);
        if (strcmp(anp_or_empty(share.cpus), term.cpus) != 0) {
            free(share.cpus);
            return (struct stat_share){0};
        }
    }
    return share;
}

/* Only the perf backend's definitions tell of packages. */
static struct stat_share find_share(const struct stat_counters *counters, const char *name)
{
    anypapi_options options = {sizeof options, .backend = ANYPAPI_BACKEND_PERF,
                               .domain = counters->options.domain};
    anypapi_event *event = anypapi_resolve(name, &options);

    options.backend = (uint32_t)counters->method.backend;
    if (!event && options.backend != ANYPAPI_BACKEND_PERF)
        event = anypapi_resolve(name, &options);

    const struct stat_share share = share_of(event);
    anypapi_event_free(event);
    return share;
}

bool stat_study_events(struct stat_counters *counters, anypapi_set *set)
{
    const struct stat_request *request = counters->request;
    const bool combines =
        counters->target_count > 1 || request->interval_ms || stat_shows_parts(request);

    for (size_t i = 0; i < anypapi_size(set); i++) {
        anypapi_count_info info = {.size = sizeof info};

        if (anypapi_describe(set, i, &info) < 0)
            return cli_fail_library();
        cli_need(anp_model_add_event(&counters->events, &info));
        if (combines)
            counters->shares[i] = find_share(counters, counters->events.events[i].name);
    }
    return true;
}

/* Any set on a thread or process counts all packages, and one on a CPU counts that CPU's. */
static bool is_counted_elsewhere(const struct stat_counters *counters,
                                 const struct stat_target *target, const char *cpus)
{
    if (!cpus || counters->target_count == 1)
        return false;
    if (target->kind == ANYPAPI_TARGET_CPU)
        return anp_next_cpu(cpus, target->id - 1) != target->id;
    return target != counters->targets;
}

bool stat_omit_shared_events(const struct stat_counters *counters, struct stat_target *target)
{
    for (size_t i = counters->events.event_count; i-- > 0;) {
        target->omits[i] = is_counted_elsewhere(counters, target, counters->shares[i].cpus);
        if (target->omits[i] && anypapi_remove(target->set, i) < 0)
            return cli_fail_library();
    }
    if (anypapi_size(target->set) == 0) {
        anypapi_close(target->set);
        target->set = NULL;
    }
    return true;
}
