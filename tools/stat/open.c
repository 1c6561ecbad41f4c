/* Choosing the events, the modes and the backend for a run. */
#include "tools/stat/stat.h"
#include <sys/resource.h>

#define DEFAULT_EVENTS                                                                             \
    "task-clock,context-switches,cpu-migrations,page-faults,cycles,instructions,branches,"         \
    "branch-misses,cache-references,cache-misses"

static bool may_count_kernel(void)
{
    const anypapi_options direct = {sizeof direct, .backend = ANYPAPI_BACKEND_PERF};
    anypapi_set *set = anypapi_open("page-faults:k", &direct);
    const bool opened = set != NULL;

    anypapi_close(set);
    return opened;
}

/* A process needs a descriptor for each event in each thread. The command keeps the old limit. */
static void allow_more_descriptors(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        (void)setrlimit(RLIMIT_NOFILE, &limit);
    }
}

/* How many events were skipped with this code, or with any if it is 0. */
static size_t count_skipped(anypapi_set *set, int code)
{
    size_t skipped = 0;

    for (size_t i = 0; i < anypapi_size(set); i++) {
        anypapi_count_info info = {.size = sizeof info};

        if (anypapi_describe(set, i, &info) == 0 && info.error && (!code || info.error == code))
            skipped++;
    }
    return skipped;
}

/* Metrics over elapsed time alone name no event, and get the default ones too. */
static anypapi_set *open_set(struct stat_result *result, const anypapi_options *options)
{
    const struct stat_request *request = result->request;
    anypapi_set *set = anypapi_create(options);

    if (set && (!request->events || anypapi_add(set, request->events) == 0) &&
        (!request->metrics || anypapi_metrics_add_events(request->metrics, set) == 0)) {
        result->default_events = anypapi_size(set) == 0;
        if (!result->default_events || anypapi_add(set, DEFAULT_EVENTS) == 0)
            return set;
    }
    anypapi_close(set);
    return NULL;
}

/* PAPI cannot say how long a multiplexed event ran, so it multiplexes only if it must. */
static void multiplex_if_needed(anypapi_set *set, anypapi_options options)
{
    options.backend = ANYPAPI_BACKEND_PAPI;
    options.flags |= ANYPAPI_MULTIPLEX;
    /* If PAPI refuses, the events that did not fit are reported as such. */
    if (count_skipped(set, ANYPAPI_ECONFLICT) > 0)
        (void)anypapi_set_options(set, &options);
}

/* The library keeps a set that waits for an exec away from PAPI, so ask it without that too. */
static anypapi_set *open_preferring_direct(struct stat_result *result, anypapi_options options,
                                           uint32_t start_flag)
{
    anypapi_options direct = options;

    direct.flags |= ANYPAPI_MULTIPLEX | start_flag;

    anypapi_set *set = open_set(result, &direct);
    const size_t skipped = set ? count_skipped(set, 0) : SIZE_MAX;
    if (set ? skipped == 0 : anypapi_last_code() != ANYPAPI_ENAME)
        return set;
    anypapi_close(set);
    set = open_set(result, &options);
    if (!set)
        return NULL;
    if (anypapi_backend_of(set) == ANYPAPI_BACKEND_PAPI) {
        multiplex_if_needed(set, options);
        if (count_skipped(set, 0) < skipped)
            return set;
    }
    anypapi_close(set);
    return open_set(result, &direct);
}

/* Events that the machine lacks are a result. Being allowed to count nothing is a failure. */
static bool check_permitted(anypapi_set *set)
{
    if (count_skipped(set, 0) < anypapi_size(set))
        return true;
    for (size_t i = 0; i < anypapi_size(set); i++) {
        anypapi_count_info info = {.size = sizeof info};

        if (anypapi_describe(set, i, &info) == 0 && info.error != ANYPAPI_EUNAVAILABLE)
            return cli_fail("cannot count \"%s\": %s", info.name, info.reason);
    }
    return true;
}

bool stat_open(struct stat_result *result, pid_t target)
{
    const struct stat_request *request = result->request;

    allow_more_descriptors();
    result->user_only = !result->simulation && !may_count_kernel();

    anypapi_options options = {
        .size = sizeof options,
        .backend = request->backend,
        .domain = ANYPAPI_USER | (result->user_only ? 0 : ANYPAPI_KERNEL),
        .flags = ANYPAPI_INHERIT | ANYPAPI_SKIP_UNAVAILABLE,
        .target = request->pid ? ANYPAPI_TARGET_PROCESS : ANYPAPI_TARGET_THREAD,
        .target_id = target,
    };
    const int chosen = request->backend ? (int)request->backend : anypapi_backend_named(NULL);
    if (result->simulation) {
        options.flags |= ANYPAPI_START_ON_EXEC;
        result->set = open_set(result, &options);
    } else if (chosen == ANYPAPI_BACKEND_PAPI) {
        result->set = open_set(result, &options);
        multiplex_if_needed(result->set, options);
    } else {
        result->set =
            open_preferring_direct(result, options, request->pid ? 0 : ANYPAPI_START_ON_EXEC);
    }
    return result->set ? check_permitted(result->set) : cli_fail_library();
}
