/* Choosing the events, the modes and the backend for a run. */
#include "tools/sim/simulation.h"
#include "tools/stat/stat.h"

#define DEFAULT_SOFTWARE_EVENTS "context-switches,cpu-migrations,page-faults"

/* In the order in which they are shown. Counters go to the lowest ranks first. */
static const struct {
    const char *name;
    size_t rank;
} default_hardware_events[] = {
    {"cycles", 0},        {"instructions", 1},     {"branches", 4},
    {"branch-misses", 2}, {"cache-references", 5}, {"cache-misses", 3},
};

/* Each with the number of times that -d must be given. */
static const struct {
    size_t level;
    const char *name;
} details[] = {
    {1, "L1-dcache-loads"},  {1, "L1-dcache-load-misses"}, {1, "LLC-loads"},
    {1, "LLC-load-misses"},  {2, "L1-icache-loads"},       {2, "L1-icache-load-misses"},
    {2, "dTLB-loads"},       {2, "dTLB-load-misses"},      {2, "iTLB-loads"},
    {2, "iTLB-load-misses"}, {3, "L1-dcache-prefetches"},  {3, "L1-dcache-prefetch-misses"},
};

static bool may_count_kernel(void)
{
    const anypapi_options on_perf = {sizeof on_perf, .backend = ANYPAPI_BACKEND_PERF};
    anypapi_set *set = anypapi_open("page-faults:k", &on_perf);
    const bool opened = set != NULL;

    anypapi_close(set);
    return opened;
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

static void leave_out(struct stat_method *method, size_t index)
{
    const char *name = default_hardware_events[index].name;
    const size_t used = strlen(method->left_out);

    (void)snprintf(method->left_out + used, sizeof method->left_out - used, "%s%s",
                   used ? ", " : "", name);
    method->unfit_defaults |= 1U << index;
}

/* Nobody has asked for estimates, so the default events are those that fit the counters at once. */
static void find_unfit_defaults(struct stat_method *method)
{
    const anypapi_options options = {sizeof options, .backend = ANYPAPI_BACKEND_PERF};
    anypapi_set *trial = anypapi_create(&options);

    for (size_t rank = 0; rank < ANP_LENGTH(default_hardware_events); rank++)
        for (size_t i = 0; i < ANP_LENGTH(default_hardware_events); i++)
            if (default_hardware_events[i].rank == rank &&
                anypapi_add_event(trial, default_hardware_events[i].name) == ANYPAPI_ECONFLICT)
                leave_out(method, i);
    anypapi_close(trial);
}

static bool add_default_events(struct stat_counters *counters, anypapi_set *set)
{
    struct stat_method *method = &counters->method;
    char *list = cli_format("%s," DEFAULT_SOFTWARE_EVENTS,
                            stat_counts_cpus(counters->request) ? "cpu-clock" : "task-clock");

    /* With -d the events take turns anyway. */
    if (!method->has_tried_defaults && !counters->request->detail &&
        !sim_is_wanted(counters->request->backend))
        find_unfit_defaults(method);
    method->has_tried_defaults = true;
    for (size_t i = 0; i < ANP_LENGTH(default_hardware_events); i++)
        if (!(method->unfit_defaults & 1U << i))
            cli_append(&list, ",", default_hardware_events[i].name);

    const bool added = anypapi_add(set, list) == 0;
    free(list);
    return added;
}

/* Metrics over elapsed time alone name no event, and get the default ones too. */
static bool add_unnamed_events(struct stat_counters *counters, anypapi_set *set)
{
    const struct stat_request *request = counters->request;

    if (anypapi_size(set) == 0 && !add_default_events(counters, set))
        return false;
    for (size_t i = 0; i < ANP_LENGTH(details) && details[i].level <= request->detail; i++)
        if (anypapi_find(set, details[i].name) < 0 && anypapi_add_event(set, details[i].name) < 0)
            return false;
    return true;
}

static anypapi_set *open_set(struct stat_counters *counters, const anypapi_options *options)
{
    const struct stat_request *request = counters->request;
    anypapi_set *set = anypapi_create(options);

    if (set && (!request->events || anypapi_add(set, request->events) == 0) &&
        (!request->metrics || anypapi_metrics_add_events(request->metrics, set) == 0)) {
        counters->method.named_events = anypapi_size(set);
        if (add_unnamed_events(counters, set))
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
static anypapi_set *open_preferring_perf(struct stat_counters *counters, anypapi_options options,
                                         uint32_t start_flag)
{
    anypapi_options on_perf = options;

    on_perf.flags |= ANYPAPI_MULTIPLEX | start_flag;

    anypapi_set *set = open_set(counters, &on_perf);
    const size_t skipped = set ? count_skipped(set, 0) : SIZE_MAX;
    if (set ? skipped == 0 : anypapi_last_code() != ANYPAPI_ENAME)
        return set;
    anypapi_close(set);
    set = open_set(counters, &options);
    if (!set)
        return NULL;
    if (anypapi_backend_of(set) == ANYPAPI_BACKEND_PAPI) {
        multiplex_if_needed(set, options);
        if (count_skipped(set, 0) < skipped)
            return set;
    }
    anypapi_close(set);
    return open_set(counters, &on_perf);
}

/* Events that the machine lacks are a result. Being allowed to count nothing is a failure. */
bool stat_check_permitted(anypapi_set *set)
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

static uint32_t flags_for(const struct stat_request *request)
{
    const bool inherits = !request->no_inherit && !stat_counts_cpus(request);

    return ANYPAPI_SKIP_UNAVAILABLE | (inherits ? ANYPAPI_INHERIT : 0);
}

static bool starts_with_command(const struct stat_request *request)
{
    return stat_counts_command(request) && !request->delay_ms;
}

static anypapi_set *open_on_best_backend(struct stat_counters *counters, anypapi_options options)
{
    const struct stat_request *request = counters->request;
    const int chosen = request->backend ? (int)request->backend : anypapi_backend_named(NULL);

    if (chosen == ANYPAPI_BACKEND_SIM) {
        options.flags |= ANYPAPI_START_ON_EXEC;
        return open_set(counters, &options);
    }
    if (chosen != ANYPAPI_BACKEND_PAPI)
        return open_preferring_perf(counters, options,
                                    starts_with_command(request) ? ANYPAPI_START_ON_EXEC : 0);

    anypapi_set *set = open_set(counters, &options);
    if (set)
        multiplex_if_needed(set, options);
    return set;
}

static anypapi_set *open_first(struct stat_counters *counters, const struct stat_target *target)
{
    const struct stat_request *request = counters->request;
    struct stat_method *method = &counters->method;

    method->user_only = !sim_is_wanted(request->backend) && !may_count_kernel();

    const uint32_t kernel = ANYPAPI_KERNEL | (stat_counts_cpus(request) ? ANYPAPI_IDLE : 0);
    const anypapi_options options = {
        .size = sizeof options,
        .backend = request->backend,
        .domain = ANYPAPI_USER | (method->user_only ? 0 : kernel),
        .flags = flags_for(request),
        .target = target->kind,
        .target_id = target->id,
    };
    anypapi_set *set = open_on_best_backend(counters, options);
    if (!set)
        return NULL;
    counters->options.size = sizeof counters->options;
    (void)anypapi_get_options(set, &counters->options);
    method->backend = anypapi_backend_of(set);
    method->starts_before_exec =
        starts_with_command(request) && !(counters->options.flags & ANYPAPI_START_ON_EXEC);
    return set;
}

anypapi_set *stat_open_set(struct stat_counters *counters, const struct stat_target *target)
{
    anypapi_options options = counters->options;

    options.target_id = target->id;
    options.target = target->kind;
    return options.size ? open_set(counters, &options) : open_first(counters, target);
}
