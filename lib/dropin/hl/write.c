/* The file at exit, in PAPI's shape. Members that PAPI lacks are where its tools do not look. */
#include "hl.h"
#include "lib/report/escape.h"
#include "lib/report/json.h"
#include "lib/report/model.h"
#include "lib/report/output.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* A thread that called exit from a signal handler may hold its own mutex. */
enum { PATIENCE_SECONDS = 5 };

struct job {
    const struct anpd_hl_settings *settings;
    struct anpd_hl_thread **threads; /* oldest first */
    size_t thread_count;
    anypapi_results *results;
};

static const char *key_of(const struct anpd_hl_settings *settings, size_t value)
{
    if (value < ANPD_HL_EVENTS)
        return value == ANPD_HL_CYCLES ? "cycles" : "real_time_nsec";
    return settings->events[value - ANPD_HL_EVENTS].name;
}

/* A count that is missing is left out, since PAPI's tools take every value for a number. */
static void put_value(struct anp_json *json, const struct anpd_hl_settings *settings,
                      struct anpd_spool *spool, const struct anpd_hl_record *record, size_t value)
{
    int64_t buffer[ANPD_HL_WORDS(settings)];
    char key[32];

    /* A clock would measure the simulator. PAPI's tools discard the cycles, but need their key. */
    if (settings->simulated && value == ANPD_HL_CYCLES)
        anp_json_integer(json, key_of(settings, value), ANYPAPI_NO_COUNT);
    if (record->values[value] == ANYPAPI_NO_COUNT ||
        (settings->simulated && value < ANPD_HL_EVENTS))
        return;
    if (!record->next_read) {
        anp_json_integer(json, key_of(settings, value), record->values[value]);
        return;
    }
    anp_json_object(json, key_of(settings, value));
    anp_json_integer(json, "region_value", record->values[value]);
    for (int64_t index = record->next_read, number = 1; index; number++) {
        const struct anpd_hl_record *read = anpd_spool_load(spool, index, buffer);

        (void)snprintf(key, sizeof key, "read_%" PRId64, number);
        if (read->values[value] != ANYPAPI_NO_COUNT)
            anp_json_integer(json, key, read->values[value]);
        index = read->next_read;
    }
    anp_json_end(json);
}

static void open_numbered(struct anp_json *json, int64_t number)
{
    char key[24];

    (void)snprintf(key, sizeof key, "%" PRId64, number);
    anp_json_object(json, key);
}

/* Stops after `wanted` records. Returns how many it wrote. */
static int64_t put_records(struct anp_json *json, const struct anpd_hl_settings *settings,
                           struct anpd_spool *spool, int64_t kind, int64_t wanted)
{
    int64_t buffer[ANPD_HL_WORDS(settings)];
    const size_t values = kind == ANPD_HL_FINISHED ? ANPD_HL_EVENTS + settings->event_count : 0;
    int64_t written = 0;

    anp_json_object(json, kind == ANPD_HL_FINISHED ? "regions" : "unfinished_regions");
    for (int64_t i = 0; i < spool->count && written < wanted && !ferror(json->stream); i++) {
        const struct anpd_hl_record *record = anpd_spool_load(spool, i, buffer);

        if (record->kind != kind)
            continue;
        open_numbered(json, record->number);
        anp_json_text(json, "name", record->name);
        anp_json_integer(json, "parent_region_id", record->parent);
        for (size_t value = 0; value < values; value++)
            put_value(json, settings, spool, record, value);
        anp_json_end(json);
        written++;
    }
    anp_json_end(json);
    return written;
}

static int put_thread(struct anp_json *json, const struct anpd_hl_settings *settings,
                      struct anpd_hl_thread *thread, size_t number)
{
    struct timespec deadline = {0};

    (void)clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    if (pthread_mutex_timedlock(&thread->mutex, &deadline) != 0)
        return EDEADLK;
    open_numbered(json, (int64_t)number);

    const int64_t unfinished = thread->calls - put_records(json, settings, &thread->spool,
                                                           ANPD_HL_FINISHED, thread->calls);
    if (unfinished > 0)
        put_records(json, settings, &thread->spool, ANPD_HL_UNFINISHED, unfinished);
    anp_json_end(json);

    const int error = thread->spool.error;
    pthread_mutex_unlock(&thread->mutex);
    return error;
}

static void put_definition(struct anp_json *json, const struct job *job, size_t index)
{
    const struct anpd_hl_event *event = &job->settings->events[index];
    anypapi_count_info info = {.size = sizeof info};
    char component[ANYPAPI_MAX_NAME + 1];

    ANPD_COPY(component, event->name);

    char *separator = strstr(component, ":::");
    if (separator)
        *separator = '\0';
    anp_json_object(json, event->name);
    anp_json_text(json, "component", separator ? component : "perf_event");
    anp_json_text(json, "type", event->instant ? "instant" : "delta");
    if (anypapi_results_event(job->results, event->index, &info) == 0 && anp_is_estimate(&info))
        anp_json_text(json, "estimated", "yes");
    if (anp_is_simulated(&info)) {
        anp_json_text(json, "simulated", "yes");
        anp_json_text(json, "note", info.note);
    }
    anp_json_end(json);
}

static int put_file(FILE *stream, const void *data)
{
    const struct job *job = data;
    const struct anpd_hl_settings *settings = job->settings;
    struct anp_json json = anp_json_begin(stream, ANP_JSON_PAPI, NULL, 0);
    char version[32];
    int error = 0;

    (void)snprintf(version, sizeof version, "%d.%d.%d.%d", PAPI_VERSION_MAJOR(PAPI_VERSION),
                   PAPI_VERSION_MINOR(PAPI_VERSION), PAPI_VERSION_REVISION(PAPI_VERSION),
                   PAPI_VERSION_INCREMENT(PAPI_VERSION));
    anp_json_text(&json, "papi_version", version);
    anp_json_text(&json, "cpu_info", settings->cpu);
    anp_json_integer(&json, "max_cpu_rate_mhz", settings->highest_mhz);
    anp_json_integer(&json, "min_cpu_rate_mhz", settings->lowest_mhz);
    anp_json_object(&json, "event_definitions");
    for (size_t i = 0; i < settings->event_count; i++)
        put_definition(&json, job, i);
    anp_json_end(&json);
    anp_json_object(&json, "threads");
    for (size_t i = 0; !error && i < job->thread_count; i++)
        error = put_thread(&json, settings, job->threads[i], i);
    anp_json_end(&json);
    anp_json_end(&json);
    return error;
}

static int put_report(FILE *stream, const void *job)
{
    anp_print(stream, "\n\nPAPI-HL Output:\n");
    return put_file(stream, job);
}

/* A forked child must not take the name of its parent's rank. */
static int save(const struct job *job)
{
    const struct anpd_hl_settings *settings = job->settings;
    const int process = getpid();
    char stem[64];

    (void)snprintf(stem, sizeof stem,
                   settings->rank >= 0 && process != settings->process ? "rank_%06d_%d"
                                                                       : "rank_%06d",
                   settings->rank < 0 ? process % 1000000 : settings->rank, process);
    return anp_write_new_json(settings->directory, stem, put_file, job);
}

void anpd_hl_write(const struct anpd_hl_settings *settings, struct anpd_hl_thread *newest)
{
    struct job job = {settings, .results = anypapi_results_of_regions(settings->profile)};

    for (const struct anpd_hl_thread *thread = newest; thread; thread = thread->older)
        job.thread_count++;
    job.threads = calloc(job.thread_count + 1, sizeof(void *));
    for (size_t i = job.thread_count; job.threads && newest; newest = newest->older)
        job.threads[--i] = newest;

    const bool ready = job.threads && job.results;
    const int error = ready ? save(&job) : ENOMEM;
    if (error)
        anp_say("cannot write PAPI_hl's results to %s: %s. Set PAPI_OUTPUT_DIRECTORY to another "
                "directory.",
                settings->directory, strerror(error));
    else if (settings->verbose)
        anp_say("PAPI_hl wrote its results to %s.", settings->directory);
    if (ready && settings->report)
        (void)anp_write_stream(stdout, put_report, &job);
    anypapi_results_free(job.results);
    free(job.threads);
}
