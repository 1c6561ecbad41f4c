/* The file at exit, in PAPI's shape. Members that PAPI lacks are where its tools do not look. */
#include "hl.h"
#include "lib/base/array.h"
#include "lib/report/escape.h"
#include "lib/report/json.h"
#include "lib/report/model.h"
#include "lib/report/output.h"
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

struct job {
    const struct anpd_hl_settings *settings;
    struct anpd_hl_threads *threads;
};

/* Where one thread's records are. */
struct source {
    const struct anpd_hl_settings *settings;
    struct anpd_spool *spool;
    struct anpd_hl_rates rates;
};

static const char *key_of(const struct anpd_hl_settings *settings, size_t value)
{
    if (value < ANPD_HL_EVENTS)
        return value == ANPD_HL_CYCLES ? "cycles" : "real_time_nsec";
    return settings->events[value - ANPD_HL_EVENTS].name;
}

/* A count that is missing is left out, since PAPI's tools take every value for a number. */
static void put_value(struct anp_json *json, const struct source *source, int64_t index,
                      const struct anpd_hl_record *record, size_t value)
{
    const struct anpd_hl_settings *settings = source->settings;
    const int64_t count = anpd_hl_value(&source->rates, record->name, record, value);
    int64_t buffer[ANPD_HL_WORDS(settings)];
    char key[32];

    /* A clock would measure the simulator. PAPI's tools discard the cycles, but need their key. */
    if (settings->simulated && value == ANPD_HL_CYCLES)
        anp_json_integer(json, key_of(settings, value), ANYPAPI_NO_COUNT);
    if (count == ANP_MISSING || (settings->simulated && value < ANPD_HL_EVENTS))
        return;
    if (!record->next_read) {
        anp_json_integer(json, key_of(settings, value), count);
        return;
    }
    anp_json_object(json, key_of(settings, value));
    anp_json_integer(json, "region_value", count);
    for (int64_t step = record->next_read, number = 1; step; number++) {
        index += step;

        const struct anpd_hl_record *read = anpd_spool_load(source->spool, index, buffer);
        const int64_t so_far = anpd_hl_value(&source->rates, record->name, read, value);

        (void)snprintf(key, sizeof key, "read_%" PRId64, number);
        if (so_far != ANP_MISSING)
            anp_json_integer(json, key, so_far);
        step = read->next_read;
    }
    anp_json_end(json);
}

static void open_numbered(struct anp_json *json, int64_t number)
{
    char key[24];

    (void)snprintf(key, sizeof key, "%" PRId64, number);
    anp_json_object(json, key);
}

static void put_record(struct anp_json *json, const struct source *source, int64_t index,
                       const struct anpd_hl_record *record, size_t values)
{
    open_numbered(json, record->number);
    anp_json_text(json, "name", record->name);
    anp_json_integer(json, "parent_region_id", record->parent);
    for (size_t value = 0; value < values; value++)
        put_value(json, source, index, record, value);
    anp_json_end(json);
}

/*
 * Writes the records from *index up to the next thread's, and moves *index there. The thread may
 * end calls meanwhile, so each record's kind is looked at only once.
 */
static int put_regions(struct anp_json *json, const struct source *source, int64_t *index)
{
    int64_t buffer[ANPD_HL_WORDS(source->settings)];
    const int64_t end = anpd_spool_count(source->spool);
    int64_t *unfinished = NULL;
    size_t unfinished_count = 0;
    int error = 0;

    anp_json_object(json, "regions");
    for (; *index < end && !error && !ferror(json->stream); ++*index) {
        const struct anpd_hl_record *record = anpd_spool_load(source->spool, *index, buffer);
        const int64_t kind = atomic_load_explicit(&record->kind, memory_order_acquire);

        if (kind == ANPD_HL_THREAD)
            break;
        if (kind == ANPD_HL_FINISHED)
            put_record(json, source, *index, record,
                       ANPD_HL_EVENTS + source->settings->event_count);
        else if (kind == ANPD_HL_UNFINISHED &&
                 anp_grow(&unfinished, unfinished_count, sizeof *unfinished) < 0)
            error = ENOMEM;
        else if (kind == ANPD_HL_UNFINISHED)
            unfinished[unfinished_count++] = *index;
    }
    anp_json_end(json);
    if (unfinished_count > 0) {
        anp_json_object(json, "unfinished_regions");
        for (size_t i = 0; i < unfinished_count; i++)
            put_record(json, source, unfinished[i],
                       anpd_spool_load(source->spool, unfinished[i], buffer), 0);
        anp_json_end(json);
    }
    return error ? error : source->spool->error;
}

struct pass {
    const struct anpd_hl_settings *settings;
    struct anp_json *json;
    struct anpd_hl_rates rates; /* of all threads */
};

/* Each moves *index past the thread's records, and returns an errno. */
typedef int thread_visitor(struct pass *pass, struct anpd_spool *spool, int64_t *index,
                           int64_t number);

static int learn_thread(struct pass *pass, struct anpd_spool *spool, int64_t *index, int64_t number)
{
    (void)number;
    return anpd_hl_learn_rates(&pass->rates, spool, index);
}

static int put_thread(struct pass *pass, struct anpd_spool *spool, int64_t *index, int64_t number)
{
    struct source source = {pass->settings, spool, {.wider = &pass->rates}};
    int error = pass->settings->multiplexed
                    ? anpd_hl_learn_rates(&source.rates, spool, &(int64_t){*index})
                    : 0;

    open_numbered(pass->json, number);
    if (!error)
        error = put_regions(pass->json, &source, index);
    anp_json_end(pass->json);
    return error;
}

static int visit_threads(struct anpd_hl_threads *threads, thread_visitor *visit, struct pass *pass)
{
    int64_t buffer[ANPD_HL_WORDS(pass->settings)];
    struct anpd_spool *archive = &threads->archive;
    int error = archive->error;

    for (struct anpd_hl_thread *each = threads->oldest; each && !error; each = each->next)
        error = visit(pass, &each->spool, &(int64_t){0}, each->number);
    for (int64_t index = 0; index < threads->archived && !error && !ferror(pass->json->stream);) {
        const struct anpd_hl_record *heading = anpd_spool_load(archive, index++, buffer);

        error = visit(pass, archive, &index, heading->number);
    }
    return error;
}

static void put_definition(struct anp_json *json, const struct anpd_hl_event *event, bool estimated)
{
    char component[ANYPAPI_MAX_NAME + 1];

    ANPD_COPY(component, event->name);

    char *separator = strstr(component, ":::");
    if (separator)
        *separator = '\0';
    anp_json_object(json, event->name);
    anp_json_text(json, "component", separator ? component : "perf_event");
    anp_json_text(json, "type", event->instant ? "instant" : "delta");
    if (estimated)
        anp_json_text(json, "estimated", "yes");
    if (event->simulation) {
        anp_json_text(json, "simulated", "yes");
        anp_json_text(json, "note", event->simulation);
    }
    anp_json_end(json);
}

static int put_file(FILE *stream, const void *data)
{
    const struct job *job = data;
    const struct anpd_hl_settings *settings = job->settings;
    struct anp_json json = anp_json_begin(stream, ANP_JSON_PAPI, NULL, 0);
    struct pass pass = {settings, &json, {0}};
    int error = settings->multiplexed ? visit_threads(job->threads, learn_thread, &pass) : 0;
    char version[32];

    (void)snprintf(version, sizeof version, "%d.%d.%d.%d", PAPI_VERSION_MAJOR(PAPI_VERSION),
                   PAPI_VERSION_MINOR(PAPI_VERSION), PAPI_VERSION_REVISION(PAPI_VERSION),
                   PAPI_VERSION_INCREMENT(PAPI_VERSION));
    anp_json_text(&json, "papi_version", version);
    anp_json_text(&json, "cpu_info", settings->cpu);
    anp_json_integer(&json, "max_cpu_rate_mhz", settings->highest_mhz);
    anp_json_integer(&json, "min_cpu_rate_mhz", settings->lowest_mhz);
    anp_json_object(&json, "event_definitions");
    for (size_t i = 0; i < settings->event_count; i++)
        put_definition(&json, &settings->events[i], pass.rates.by_name != NULL);
    anp_json_end(&json);
    anp_json_object(&json, "threads");
    if (!error)
        error = visit_threads(job->threads, put_thread, &pass);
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
    const int process = job->threads->process;
    char stem[64];

    (void)snprintf(stem, sizeof stem,
                   settings->rank >= 0 && process != settings->process ? "rank_%06d_%d"
                                                                       : "rank_%06d",
                   settings->rank < 0 ? process % 1000000 : settings->rank, process);
    return anp_write_new_json(settings->directory, stem, put_file, job, &job->threads->output);
}

/* PAPI's tool reads hidden files too, so the marker is a file of results with no threads. */
void anpd_hl_leave_marker(const struct anpd_hl_settings *settings, struct anpd_hl_threads *threads)
{
    static struct anpd_hl_threads none;

    anp_leave_marker(&threads->output, settings->directory, put_file,
                     &(struct job){settings, &none});
}

void anpd_hl_save(const struct anpd_hl_settings *settings, struct anpd_hl_threads *threads)
{
    threads->write_error = save(&(struct job){settings, threads});
}

void anpd_hl_print(const struct anpd_hl_settings *settings, struct anpd_hl_threads *threads)
{
    struct anp_scratch scratch;

    if (threads->write_error)
        anp_say_unwritten("PAPI_hl's results", settings->directory, "PAPI_OUTPUT_DIRECTORY",
                          threads->write_error);
    else if (settings->verbose)
        anp_say("PAPI_hl wrote its results to %s.", settings->directory);
    if (!settings->report)
        return;
    anp_scratch_begin(&scratch);
    (void)anp_write_stream(stdout, put_report, &(struct job){settings, threads});
    anp_scratch_end(&scratch);
}
