/* Choosing the events, the modes and the backend for a run. */
#include "tools/stat/stat.h"
#include <strings.h>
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

static bool papi_is_forced(uint32_t backend)
{
    const char *setting = secure_getenv("ANYPAPI_BACKEND");

    if (backend != ANYPAPI_BACKEND_DEFAULT)
        return backend == ANYPAPI_BACKEND_PAPI;
    return setting && strcasecmp(setting, "papi") == 0;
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

/* PAPI cannot say how long a multiplexed event ran, so it multiplexes only if it must. */
static anypapi_set *open_on_papi(const char *events, anypapi_options options)
{
    options.backend = ANYPAPI_BACKEND_PAPI;

    anypapi_set *set = anypapi_open(events, &options);
    if (count_skipped(set, ANYPAPI_ECONFLICT) > 0) {
        options.flags |= ANYPAPI_MULTIPLEX;
        /* If PAPI refuses, the events that did not fit are reported as such. */
        (void)anypapi_set_options(set, &options);
    }
    return set;
}

/* The library keeps a set that waits for an exec away from PAPI, so ask it without that too. */
static anypapi_set *open_preferring_direct(const char *events, anypapi_options options,
                                           uint32_t start_flag)
{
    anypapi_options direct = options;

    direct.flags |= ANYPAPI_MULTIPLEX | start_flag;

    anypapi_set *set = anypapi_open(events, &direct);
    if (set ? count_skipped(set, 0) == 0 : anypapi_last_code() != ANYPAPI_ENAME)
        return set;
    anypapi_close(set);
    set = anypapi_open(events, &options);
    if (!set || (anypapi_backend_of(set) == ANYPAPI_BACKEND_PAPI &&
                 count_skipped(set, ANYPAPI_ECONFLICT) == 0))
        return set;
    anypapi_close(set);
    return anypapi_open(events, &direct);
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
    const char *events = request->events ? request->events : DEFAULT_EVENTS;

    allow_more_descriptors();
    result->user_only = !may_count_kernel();

    const anypapi_options options = {
        .size = sizeof options,
        .backend = request->backend,
        .domain = ANYPAPI_USER | (result->user_only ? 0 : ANYPAPI_KERNEL),
        .flags = ANYPAPI_INHERIT | ANYPAPI_SKIP_UNAVAILABLE,
        .target = request->pid ? ANYPAPI_TARGET_PROCESS : ANYPAPI_TARGET_THREAD,
        .target_id = target,
    };
    if (papi_is_forced(request->backend))
        result->set = open_on_papi(events, options);
    else
        result->set =
            open_preferring_direct(events, options, request->pid ? 0 : ANYPAPI_START_ON_EXEC);
    return result->set ? check_permitted(result->set) : cli_fail_library();
}
