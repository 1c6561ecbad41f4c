/* Reads the output of PAPI's high-level API, which has a record for each call. */
#include "tools/report/report.h"
#include <errno.h>
#include <jansson.h>
#include <string.h>

#define LEVEL_REASON "it was read as a level (=instant), and levels do not add up."

/* One thread's records, by their numbers. */
struct thread {
    const json_t *finished, *unfinished;
    json_t *rows; /* the row that each has become */
    anypapi_results *results;
};

static bool is_level(const anypapi_count_info *event)
{
    return *event->reason;
}

static bool read_event(const char *name, const json_t *definition, anypapi_results *results)
{
    const bool level = strcmp(report_text(definition, "type"), "instant") == 0;
    const bool estimated = strcmp(report_text(definition, "estimated"), "yes") == 0;
    const bool simulated = strcmp(report_text(definition, "simulated"), "yes") == 0;
    const uint32_t whole = simulated ? ANYPAPI_SIMULATED : ANYPAPI_COUNTED;
    const anypapi_count_info info = {
        .status = estimated ? ANYPAPI_COVERAGE_UNKNOWN : whole,
        .note = report_text(definition, "note"),
        .coverage = -1,
        .scale = 1,
        .name = name,
        .unit = strcasestr(name, "task-clock") || strcasestr(name, "cpu-clock") ? "ns" : "",
        .reason = level ? LEVEL_REASON : "",
    };

    if (!json_is_object(definition) || results->event_count == ANYPAPI_MAX_EVENTS)
        return false;
    cli_need(anp_model_add_event(results, &info));
    return true;
}

/* Numbers are strings, and after PAPI_hl_read are members of an object. */
static bool read_value(const json_t *record, const char *key, struct anp_totals *totals)
{
    const json_t *value = json_object_get(record, key);
    const char *text =
        json_string_value(json_is_object(value) ? json_object_get(value, "region_value") : value);
    char *end = NULL;

    if (!text)
        return !value;
    errno = 0;

    const int64_t count = strtoll(text, &end, 10);
    *totals = (struct anp_totals){count, count, count, count};
    return errno == 0 && end != text && !*end;
}

/* The drop-in writes none in the simulator. */
static bool has_times(const json_t *record)
{
    return strcmp(report_text(record, "cycles"), "-1") != 0;
}

static bool read_values(const json_t *record, anypapi_results *results, struct anp_row *row)
{
    bool valid = read_value(record, "real_time_nsec", &row->totals[0]) &&
                 (row->totals[0].inclusive != ANP_MISSING || !has_times(record));

    for (size_t i = 0; valid && i < results->event_count; i++) {
        valid = read_value(record, results->events[i].name, &row->totals[i + 1]);
        if (is_level(&results->events[i]))
            row->totals[i + 1].inclusive = row->totals[i + 1].self = ANP_MISSING;
    }
    return valid;
}

static void take_from_outer(anypapi_results *results, const struct anp_row *row)
{
    int32_t outer = row->parent;

    while (outer >= 0 && results->rows[outer].calls == 0)
        outer = results->rows[outer].parent;
    for (size_t i = 0; outer >= 0 && i <= results->event_count; i++) {
        int64_t *self = &results->rows[outer].totals[i].self;

        *self = anp_minus(*self, row->totals[i].inclusive);
    }
}

/* Makes the record's row, after those of the records around it. `depth` stops a loop of parents. */
static bool read_record(struct thread *thread, const char *number, int depth, int32_t *index)
{
    const json_t *known = json_object_get(thread->rows, number);
    const json_t *finished = json_object_get(thread->finished, number);
    const json_t *record = finished ? finished : json_object_get(thread->unfinished, number);
    int32_t parent = -1;

    *index = known ? (int32_t)json_integer_value(known) : -1;
    if (known || strcmp(number, "-1") == 0)
        return true;
    if (!record || depth > ANYPAPI_MAX_REGION_DEPTH ||
        !read_record(thread, report_text(record, "parent_region_id"), depth + 1, &parent))
        return false;
    *index = (int32_t)thread->results->row_count;

    struct anp_row *row =
        report_add_row(thread->results, json_string_value(json_object_get(record, "name")), parent);
    if (!row || (finished && !read_values(record, thread->results, row)))
        return false;
    row->calls = finished != NULL;
    row->unfinished = !finished;
    if (finished)
        take_from_outer(thread->results, row);
    if (json_object_set_new(thread->rows, number, json_integer(*index)) != 0)
        cli_need(NULL);
    return true;
}

static bool read_records(struct thread *thread, json_t *records)
{
    bool valid = true;
    int32_t index;

    for (void *at = json_object_iter(records); valid && at; at = json_object_iter_next(records, at))
        valid = read_record(thread, json_object_iter_key(at), 1, &index);
    return valid;
}

static bool read_thread(const char *number, const json_t *object, anypapi_results *results)
{
    json_t *finished = json_object_get(object, "regions");
    json_t *unfinished = json_object_get(object, "unfinished_regions");
    struct thread thread = {finished, unfinished, cli_need(json_object()), results};

    (void)number;
    cli_need(anp_model_add_thread(results));

    const bool valid = json_is_object(finished) && read_records(&thread, finished) &&
                       read_records(&thread, unfinished);
    json_decref(thread.rows);
    return valid;
}

static bool read_members(json_t *object,
                         bool (*read)(const char *, const json_t *, anypapi_results *),
                         anypapi_results *results)
{
    bool valid = json_is_object(object);

    for (void *at = json_object_iter(object); valid && at; at = json_object_iter_next(object, at))
        valid = read(json_object_iter_key(at), json_object_iter_value(at), results);
    return valid;
}

const char *report_read_papi(json_t *root, const char *path, anypapi_results *results)
{
    const char *rank = strstr(basename(path), "rank_");

    results->cpu = anp_model_keep(results, report_text(root, "cpu_info"));
    if (rank)
        results->rank = (int32_t)strtol(rank + strlen("rank_"), NULL, 10);
    if (!read_members(json_object_get(root, "event_definitions"), read_event, results))
        return "its \"event_definitions\" are damaged";
    if (!read_members(json_object_get(root, "threads"), read_thread, results))
        return "its \"threads\" are not as PAPI 7 writes them";
    return NULL;
}
