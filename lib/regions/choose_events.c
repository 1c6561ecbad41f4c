/*
 * Which events regions count. Those that cannot be counted stay out of the threads' sets, which
 * would otherwise be read by a slower path.
 */
#include "lib/base/text.h"
#include "lib/metrics/counts.h"
#include "lib/metrics/metrics.h"
#include "lib/regions/profile.h"
#include <stdlib.h>

#define DEFAULT_SOFTWARE_EVENTS "task-clock,page-faults"
#define DEFAULT_EVENTS DEFAULT_SOFTWARE_EVENTS ",cycles,instructions,branch-misses,cache-misses"

struct trial {
    anypapi_profile *profile;
    anypapi_set *set;
    uint32_t flags;
    bool optional; /* nobody asked for the event by name */
};

static int add_or_multiplex(struct trial *trial, const char *name)
{
    anypapi_options options = trial->profile->options;
    int result = anypapi_add_event(trial->set, name);

    if (result != ANYPAPI_ECONFLICT || trial->optional ||
        !(trial->flags & ANYPAPI_REGIONS_MULTIPLEX) || anp_profile_multiplexes(trial->profile))
        return result;
    options.flags |= ANYPAPI_MULTIPLEX;
    result = anypapi_set_options(trial->set, &options);
    if (result < 0)
        return result;
    trial->profile->options = options;
    return anypapi_add_event(trial->set, name);
}

static bool is_linear(const anypapi_count_info *event, const anypapi_options *options)
{
    anypapi_event_info info = {.size = sizeof info, .linear = 1};

    if (strstr(event->formula, " / ") || strstr(event->formula, " * ")) {
        anypapi_event *definition = anypapi_resolve(event->name, options);

        if (definition)
            (void)anypapi_event_describe(definition, &info);
        anypapi_event_free(definition);
    }
    return info.linear;
}

/* A region's count is the difference of two readings, which means nothing for a ratio. */
static int require_additive(struct trial *trial, const char *name)
{
    const size_t last = anypapi_size(trial->set) - 1;
    anypapi_count_info info = {.size = sizeof info};
    int result = anypapi_describe(trial->set, last, &info);

    if (result < 0 || (!info.holds_double && is_linear(&info, &trial->profile->options)))
        return result;
    if (anypapi_remove(trial->set, last) < 0)
        return ANYPAPI_ESYS;
    return anp_fail(ANYPAPI_ENOTSUP,
                    "cannot count \"%s\" in regions: its values do not add up. Use a metric.",
                    name);
}

static int note_unavailable(struct trial *trial, const char *name, int code)
{
    anypapi_profile *profile = trial->profile;
    const bool mistaken = code == ANYPAPI_ENAME || code == ANYPAPI_EINVAL || code == ANYPAPI_ELIMIT;
    const anypapi_count_info info = {.status = ANYPAPI_UNAVAILABLE,
                                     .error = code,
                                     .scale = 1,
                                     .name = name,
                                     .reason = anypapi_last_error()};

    if (code == ANYPAPI_ENOMEM || (mistaken && !(trial->flags & ANYPAPI_REGIONS_SKIP_UNKNOWN)))
        return code;
    if (mistaken && !profile->ignored_setting &&
        anp_copy_string(&profile->ignored_setting, info.reason) < 0)
        return ANYPAPI_ENOMEM;
    if (trial->optional && !mistaken)
        return 0;
    return anp_model_add_event(&profile->about, &info) ? 0 : anp_fail_memory();
}

static int try_event(const anypapi_entry *entry, void *data)
{
    struct trial *trial = data;
    anypapi_results *about = &trial->profile->about;

    if (anp_model_find_event(about, entry->name) >= 0)
        return 0;
    if (about->event_count == ANYPAPI_MAX_EVENTS)
        return anp_fail(ANYPAPI_ELIMIT, "regions are past the limit of %d events.",
                        ANYPAPI_MAX_EVENTS);

    int result = add_or_multiplex(trial, entry->name);
    if (result == 0)
        result = require_additive(trial, entry->name);
    if (result < 0)
        return note_unavailable(trial, entry->name, result);
    return anp_model_add_event(about, &(anypapi_count_info){.name = entry->name})
               ? 0
               : anp_fail_memory();
}

static int try_list(struct trial *trial, const char *list, bool optional)
{
    trial->optional = optional;
    return list[strspn(list, ANP_SPACES)] ? anypapi_split(list, try_event, trial) : 0;
}

static bool is_event(const char *name)
{
    anypapi_event *event = anypapi_resolve(name, NULL);

    anypapi_event_free(event);
    return event != NULL;
}

static int try_metrics(struct trial *trial, const char *list)
{
    anypapi_results *about = &trial->profile->about;
    anypapi_metrics *metrics = anypapi_metrics_parse(list);
    const char *names[about->event_count + ANP_REGION_INPUTS];
    size_t count = about->event_count;
    char *missing = NULL;

    if (!metrics)
        return anypapi_last_code();
    for (size_t i = 0; i < about->event_count; i++)
        names[i] = about->events[i].name;
    for (size_t i = 0; i < ANP_REGION_INPUTS; i++)
        if (strstr(list, anp_region_input(i)) && !is_event(anp_region_input(i)))
            names[count++] = anp_region_input(i);

    int result =
        anp_metrics_missing_events(metrics, &trial->profile->options, names, count, &missing);
    if (result == 0)
        result = try_list(trial, missing, false);
    anp_model_add_metrics(about, metrics);
    anypapi_metrics_free(metrics);
    free(missing);
    return result;
}

/* Last, because a later event or the start may move the whole set to the other backend. */
static int describe_countable(anypapi_profile *profile, anypapi_set *set)
{
    anypapi_results *about = &profile->about;
    struct anp_text list = {0};
    int result = 0;

    if (anypapi_size(set) > 0 && anypapi_start(set) == 0)
        (void)anypapi_stop(set, NULL);
    for (size_t i = 0; result == 0 && i < about->event_count; i++) {
        anypapi_count_info *event = &about->events[i];
        anypapi_count_info info = {.size = sizeof info};

        if (event->status == ANYPAPI_UNAVAILABLE)
            continue;
        result = anypapi_describe(set, profile->countable_count++, &info);
        anp_text_add(&list, "%s\n", event->name);
        info.name = event->name;
        info.formula = anp_model_keep(about, info.formula);
        info.note = anp_model_keep(about, info.note);
        info.unit = anp_model_keep(about, info.unit);
        info.reason = "";
        info.status = ANYPAPI_NOT_STARTED;
        info.coverage = 0;
        *event = info;
    }

    const int finished = anp_text_finish(&list, &profile->countable);
    return result < 0 ? result : finished;
}

int anp_choose_events(anypapi_profile *profile, const anypapi_region_options *options)
{
    profile->options =
        (anypapi_options){sizeof profile->options, options->backend, .domain = options->domain};
    if (options->flags & ANYPAPI_REGIONS_PROCESS_SCOPE) {
        profile->about.process_scope = true;
        profile->options.target = ANYPAPI_TARGET_PROCESS;
        profile->options.target_id = profile->about.process;
    }

    struct trial trial = {profile, anypapi_create(&profile->options), .flags = options->flags};
    int result = trial.set ? 0 : anypapi_last_code();

    if (result == 0 && options->events)
        result = try_list(&trial, options->events, false);
    if (result == 0 && options->metrics && *options->metrics)
        result = try_metrics(&trial, options->metrics);
    /* After the metrics' events, which must not find the counters taken. If those take turns, no
     * counter is free, and more events would only make every estimate worse. */
    if (result == 0 && !options->events)
        result = try_list(
            &trial, anp_profile_multiplexes(profile) ? DEFAULT_SOFTWARE_EVENTS : DEFAULT_EVENTS,
            true);
    if (result == 0)
        result = describe_countable(profile, trial.set);
    anypapi_close(trial.set);
    return result == 0 && profile->about.failed ? anp_fail_memory() : result;
}
