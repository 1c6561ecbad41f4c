/* PAPI_EVENTS and the other variables. */
#include "hl.h"
#include "lib/base/terms.h"
#include "lib/base/text.h"
#include "lib/report/launcher.h"
#include "lib/report/output.h"
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

struct request {
    struct anpd_hl_settings *settings;
    struct anp_text list;
};

static bool is_on(const char *variable)
{
    const char *value = secure_getenv(variable);

    return value && strcmp(value, "0") != 0;
}

static bool cut_ending(char *name, const char *ending)
{
    char *equals = strrchr(name, '=');
    const bool found = equals && strcasecmp(equals, ending) == 0;

    if (found)
        *equals = '\0';
    return found;
}

/* A space separates events, so those around the "=" of an ending go first. NULL without memory. */
static char *close_up_endings(const char *list)
{
    char *copy = strdup(list);
    char *to = copy;

    for (const char *from = list; copy && *from;) {
        const char *equals = from + strspn(from, ANP_SPACES);
        const char *word = *equals == '=' ? equals + 1 + strspn(equals + 1, ANP_SPACES) : "";

        if (strncasecmp(word, "instant", strlen("instant")) == 0 ||
            strncasecmp(word, "delta", strlen("delta")) == 0) {
            *to++ = '=';
            from = word;
        }
        *to++ = *from++;
    }
    if (copy)
        *to = '\0';
    return copy;
}

static int request_event(const anypapi_entry *entry, void *data)
{
    struct request *request = data;
    struct anpd_hl_settings *settings = request->settings;
    char name[ANYPAPI_MAX_NAME + 1];
    anp_name_with_modes full;

    ANPD_COPY(name, entry->name);

    const bool instant = cut_ending(name, "=instant");
    (void)cut_ending(name, "=delta");
    if (!*name) {
        anp_say("PAPI_EVENTS: left out \"%s\", which follows no event.", entry->name);
        return 0;
    }
    /* In PAPI's files, "cycles" is the elapsed time by the cycle timer. */
    if (strcmp(name, "cycles") == 0)
        ANPD_COPY(name, "cpu-cycles");
    for (size_t i = 0; i < settings->event_count; i++)
        if (strcmp(settings->events[i].name, name) == 0)
            return 0;
    if (settings->event_count == ANYPAPI_MAX_EVENTS) {
        anp_say("PAPI_EVENTS: left out \"%s\", which is past the limit of %d events.", name,
                ANYPAPI_MAX_EVENTS);
        return 0;
    }

    char *copy = strdup(name);
    if (!copy)
        return ANYPAPI_ENOMEM;
    settings->events[settings->event_count++] = (struct anpd_hl_event){copy, .instant = instant};
    anp_text_add(&request->list, "%s\n", anp_spell_out_modes(name, ANYPAPI_USER, full));
    return 0;
}

static bool can_count(const char *name)
{
    anypapi_set *set = anypapi_open(name, NULL);

    anypapi_close(set);
    return set != NULL;
}

/* PAPI's default events. The first of each row that can be counted is used. */
static int request_defaults(struct request *request)
{
    static const char *const choices[][3] = {{"perf::TASK-CLOCK"},
                                             {"PAPI_TOT_INS", "perf::PAGE-FAULTS"},
                                             {"PAPI_TOT_CYC"},
                                             {"PAPI_FP_INS", "PAPI_VEC_SP", "PAPI_VEC_DP"},
                                             {"PAPI_FP_OPS", "PAPI_SP_OPS", "PAPI_DP_OPS"}};
    int result = 0;

    for (size_t i = 0; result == 0 && i < ANP_LENGTH(choices); i++) {
        const char *const *choice = choices[i];
        const char *const *end = choice + ANP_LENGTH(choices[i]);

        while (choice < end && *choice && !can_count(*choice))
            choice++;
        if (choice < end && *choice)
            result = anypapi_split(*choice, request_event, request);
    }
    return result;
}

static int request_wanted(struct request *request, const char *wanted)
{
    char *list = close_up_endings(wanted);
    const int result = list ? anypapi_split(list, request_event, request) : ANYPAPI_ENOMEM;

    free(list);
    if (result < 0 && result != ANYPAPI_ENOMEM)
        anp_say("PAPI_EVENTS: %s", anypapi_last_error());
    return result == ANYPAPI_ENOMEM ? result : 0;
}

static int create_profile(struct anpd_hl_settings *settings, const char *wanted)
{
    struct request request = {.settings = settings};
    char *list = NULL;
    int result = wanted ? request_wanted(&request, wanted) : 0;

    if (result == 0 && settings->event_count == 0)
        result = request_defaults(&request);
    if (anp_text_finish(&request.list, &list) < 0 || result < 0) {
        free(list);
        return anpd_fail_memory();
    }

    const anypapi_region_options options = {
        sizeof options,
        ANYPAPI_REGIONS_SKIP_UNKNOWN | ANYPAPI_REGIONS_NO_FILE |
            (settings->multiplexed ? ANYPAPI_REGIONS_MULTIPLEX : 0U),
        .events = list};
    settings->profile = anypapi_profile_create(&options);
    free(list);
    return settings->profile ? PAPI_OK : anpd_translate(anypapi_last_code());
}

/* By name, so that an event which the profile takes otherwise cannot shift the rest. */
static bool find_event(const anypapi_results *results, struct anpd_hl_event *event,
                       anypapi_count_info *info)
{
    anp_name_with_modes full;
    const char *name = anp_spell_out_modes(event->name, ANYPAPI_USER, full);

    for (event->index = 0; event->index < anypapi_results_event_count(results); event->index++)
        if (anypapi_results_event(results, event->index, info) == 0 &&
            strcmp(info->name, name) == 0)
            return true;
    info->reason = event->name;
    return false;
}

/* PAPI's format has no way to mark an event as unavailable. */
static int keep_countable(struct anpd_hl_settings *settings, bool asked_for)
{
    anypapi_results *results = anypapi_results_of_regions(settings->profile);
    size_t kept = 0;
    int result = PAPI_OK;

    if (!results)
        return anpd_fail_memory();
    for (size_t i = 0; i < settings->event_count; i++) {
        anypapi_count_info info = {.size = sizeof info};
        struct anpd_hl_event event = settings->events[i];

        if (find_event(results, &event, &info) && info.status != ANYPAPI_UNAVAILABLE) {
            event.simulation = anp_is_simulated(&info) ? strdup(info.note) : NULL;
            if (anp_is_simulated(&info) && !event.simulation)
                result = anpd_fail_memory();
            settings->events[kept++] = event;
            if (settings->verbose)
                anp_say("PAPI_hl counts %s.", event.name);
            continue;
        }
        if (asked_for || settings->verbose)
            anp_say("PAPI_EVENTS: left out an event: %s", info.reason);
        free(event.name);
    }
    settings->event_count = kept;
    anypapi_results_free(results);
    return result;
}

void anpd_hl_clear_settings(struct anpd_hl_settings *settings)
{
    for (size_t i = 0; i < settings->event_count; i++) {
        free(settings->events[i].name);
        free(settings->events[i].simulation);
    }
    free(settings->events);
    free(settings->base);
    free(settings->directory);
}

static int read_settings(struct anpd_hl_settings *settings)
{
    const char *wanted = secure_getenv("PAPI_EVENTS");
    const char *base = secure_getenv("PAPI_OUTPUT_DIRECTORY");
    const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();
    char *directory;

    if (wanted && strcmp(wanted, "NONE") == 0)
        return PAPI_EMISC;
    if (wanted && !*wanted)
        wanted = NULL;
    if (hardware) {
        ANPD_COPY(settings->cpu, hardware->model_string);
        settings->highest_mhz = hardware->cpu_max_mhz;
        settings->lowest_mhz = hardware->cpu_min_mhz;
    }
    settings->verbose = is_on("PAPI_HL_VERBOSE");
    settings->multiplexed = is_on("PAPI_MULTIPLEX");
    settings->report = is_on("PAPI_REPORT");
    settings->simulated = anypapi_backend_named(NULL) == ANYPAPI_BACKEND_SIM;
    settings->rank = anp_launcher_rank();
    settings->process = getpid();
    settings->base = anp_absolute_path(base && *base ? base : ".");
    settings->events = calloc(ANYPAPI_MAX_EVENTS, sizeof *settings->events);
    if (!settings->base || !settings->events ||
        asprintf(&directory, "%s/papi_hl_output", settings->base) < 0)
        return anpd_fail_memory();
    settings->directory = directory;

    const int result = create_profile(settings, wanted);
    return result < 0 ? result : keep_countable(settings, wanted != NULL);
}

int anpd_hl_configure(struct anpd_hl_settings *settings)
{
    *settings = (struct anpd_hl_settings){0};

    const int result = read_settings(settings);
    if (result < 0)
        anpd_hl_clear_settings(settings);
    return result;
}
