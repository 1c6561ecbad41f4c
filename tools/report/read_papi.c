/*
 * Reads the output of PAPI 7's high-level API, which has a record for each call. The records are
 * added up as they go by, and of each only its path is kept, for the calls inside it.
 */
#include "lib/base/text.h"
#include "tools/report/report.h"
#include <errno.h>
#include <libgen.h>
#include <search.h>

#define LEVEL_REASON "it was read as a level (=instant), and levels do not add up."
#define NEGATIVE_REASON                                                                            \
    "some of its records are below 0. Unless it is a difference, they are wrong: PAPI writes "     \
    "such "                                                                                        \
    "counts when it multiplexes."

enum { RECORDS_PER_PAGE = 64 };

/* The calls of one name under one parent. It has no name while only a call inside has come by. */
struct path {
    struct path *parent;
    char *name;
    bool finished;
    int32_t row; /* -1 until it has one */
    int64_t calls;
    struct anp_totals totals[];
};

/* The paths of the records from `first` on. */
struct page {
    int64_t first;
    struct path *paths[RECORDS_PER_PAGE];
};

struct thread {
    anypapi_results *results;
    struct path **paths; /* in order of appearance */
    size_t path_count;
    void *by_name, *pages; /* for tsearch(3) */
    bool finished; /* which of the two lists of records is being read */
    bool has_regions;
};

/* What the two formats of PAPI share. */
static anypapi_results *add_papi_results(struct report_file *file)
{
    anypapi_results *results = report_add_results(file);
    const char *rank = strstr(anp_file_name(file->path), "rank_");
    char *directory = cli_format("%s", file->path);

    if (rank)
        results->rank = (int32_t)strtol(rank + strlen("rank_"), NULL, 10);
    /* PAPI moves an earlier run's directory aside, so a directory is a run. */
    results->job = results->family = anp_model_keep(results, dirname(directory));
    free(directory);
    return results;
}

static anypapi_count_info papi_event(const char *name)
{
    return (anypapi_count_info){
        .status = ANYPAPI_COUNTED,
        .coverage = -1,
        .scale = 1,
        .name = name,
        .unit = strcasestr(name, "task-clock") || strcasestr(name, "cpu-clock") ? "ns" : ""};
}

/* A number in quotes, or the one under `key` in an object; ANP_MISSING for a NULL value. */
static bool read_papi_number(const json_t *value, const char *key, int64_t *number)
{
    const char *text =
        json_string_value(json_is_object(value) ? json_object_get(value, key) : value);
    char *end = NULL;

    *number = ANP_MISSING;
    if (!text)
        return !value;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return errno == 0 && end != text && !*end;
}

/* Marks the event as one whose counts are not to be trusted. */
static void flag_negative(anypapi_results *results, size_t event)
{
    anp_model_worsen(results, event, ANYPAPI_COVERAGE_UNKNOWN, -1, NEGATIVE_REASON);
}

static bool is_level(const anypapi_count_info *event)
{
    return strcmp(event->reason, LEVEL_REASON) == 0;
}

static bool read_event(const char *name, const json_t *definition, anypapi_results *results)
{
    anypapi_count_info info = papi_event(name);

    if (!json_is_object(definition) || results->event_count == ANYPAPI_MAX_EVENTS)
        return false;
    if (strcmp(report_text(definition, "type"), "instant") == 0)
        info.reason = LEVEL_REASON;
    if (strcmp(report_text(definition, "simulated"), "yes") == 0)
        info.status = ANYPAPI_SIMULATED;
    if (strcmp(report_text(definition, "estimated"), "yes") == 0)
        info.status = ANYPAPI_COVERAGE_UNKNOWN;
    info.note = report_text(definition, "note");
    cli_need(anp_model_add_event(results, &info));
    return true;
}

static int compare_pages(const void *left, const void *right)
{
    const int64_t a = ((const struct page *)left)->first;
    const int64_t b = ((const struct page *)right)->first;

    return (a > b) - (a < b);
}

static int compare_paths(const void *left, const void *right)
{
    const struct path *a = left;
    const struct path *b = right;

    if (a->parent != b->parent)
        return (uintptr_t)a->parent < (uintptr_t)b->parent ? -1 : 1;
    return a->finished != b->finished ? a->finished - b->finished : strcmp(a->name, b->name);
}

/* Where the path of the record with this number is kept. NULL if it is no number. */
static struct path **place_of(struct thread *thread, const char *text)
{
    uint64_t number;

    if (!anp_parse_unsigned(text, 10, &number) || number > INT64_MAX)
        return NULL;

    struct page key;
    key.first = (int64_t)(number - number % RECORDS_PER_PAGE);

    struct page **page = cli_need(tsearch(&key, &thread->pages, compare_pages));
    if (*page == &key) {
        *page = cli_need(calloc(1, sizeof key));
        (*page)->first = key.first;
    }
    return &(*page)->paths[number % RECORDS_PER_PAGE];
}

static struct path *new_path(struct thread *thread)
{
    const size_t columns = thread->results->event_count + 1;
    struct path *path = cli_need(calloc(1, sizeof *path + columns * sizeof *path->totals));

    path->row = -1;
    *(struct path **)cli_need(anp_append(&thread->paths, &thread->path_count, sizeof(void *))) =
        path;
    return path;
}

/* NULL if the record is damaged. */
static struct path *path_of(struct thread *thread, const char *number, const json_t *record)
{
    const char *above = report_text(record, "parent_region_id");
    const bool is_outermost = strcmp(above, "-1") == 0;
    struct path **parent = is_outermost ? &(struct path *){NULL} : place_of(thread, above);
    struct path **place = place_of(thread, number);
    const char *name = json_string_value(json_object_get(record, "name"));

    if (!parent || !place || !name || (*place && (*place)->name))
        return NULL;
    if (!is_outermost && !*parent)
        *parent = new_path(thread);

    const struct path key = {*parent, (char *)name, thread->finished, 0, 0};
    struct path **known = *place ? NULL : tfind(&key, &thread->by_name, compare_paths);
    if (known)
        return *place = *known;
    if (!*place)
        *place = new_path(thread);
    (*place)->parent = key.parent;
    (*place)->name = cli_format("%s", name);
    (*place)->finished = key.finished;
    cli_need(tsearch(*place, &thread->by_name, compare_paths));
    return *place;
}

static bool add_values(anypapi_results *results, const json_t *record, struct path *path)
{
    for (size_t i = 0; i <= results->event_count; i++) {
        const char *key = i ? results->events[i - 1].name : "real_time_nsec";
        int64_t count;

        /* In the simulator the drop-in writes no time, and -1 cycles. */
        if (!read_papi_number(json_object_get(record, key), "region_value", &count) ||
            (i == 0 && count == ANP_MISSING && strcmp(report_text(record, "cycles"), "-1") != 0))
            return false;

        const bool adds_up = i == 0 || !is_level(&results->events[i - 1]);
        const int64_t summand = adds_up ? count : ANP_MISSING;
        const struct anp_totals call = {summand, summand, count, count};
        if (i > 0 && summand < 0 && summand != ANP_MISSING)
            flag_negative(results, i - 1);
        path->totals[i] = path->calls ? anp_merge_totals(&path->totals[i], &call) : call;
    }
    return true;
}

static bool read_record(struct report_stream *stream, const char *number, void *data)
{
    struct thread *thread = data;
    json_t *record = report_stream_value(stream);
    struct path *path = record ? path_of(thread, number, record) : NULL;
    const bool valid = path && (!path->finished || add_values(thread->results, record, path));

    if (valid)
        path->calls++;
    json_decref(record);
    return valid;
}

static bool read_list(struct report_stream *stream, const char *key, void *data)
{
    struct thread *thread = data;

    thread->finished = strcmp(key, "regions") == 0;
    thread->has_regions |= thread->finished;
    if (thread->finished || strcmp(key, "unfinished_regions") == 0)
        return report_stream_members(stream, read_record, thread);

    json_t *unknown = report_stream_value(stream);
    const bool valid = unknown != NULL;
    json_decref(unknown);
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

/* Makes the path's row, after those of the paths around it. `depth` stops a loop of parents. */
static bool add_row(anypapi_results *results, struct path *path, int depth)
{
    if (!path || path->row >= 0)
        return true;
    if (depth > ANYPAPI_MAX_REGION_DEPTH || !add_row(results, path->parent, depth + 1))
        return false;
    path->row = (int32_t)results->row_count;

    struct anp_row *row =
        report_add_row(results, path->name, path->parent ? path->parent->row : -1);
    if (!row)
        return false;
    *(path->finished ? &row->calls : &row->unfinished) = path->calls;
    if (path->finished) {
        memcpy(row->totals, path->totals, (results->event_count + 1) * sizeof *row->totals);
        take_from_outer(results, row);
    }
    return true;
}

static void leave_in_list(void *path)
{
    (void)path;
}

static bool read_thread(struct report_stream *stream, const char *number, void *results)
{
    struct thread thread = {.results = results};

    (void)number;
    cli_need(anp_model_add_thread(results));

    bool valid = report_stream_members(stream, read_list, &thread) && thread.has_regions;
    for (size_t i = 0; valid && i < thread.path_count; i++)
        valid = add_row(results, thread.paths[i], 1);
    tdestroy(thread.pages, free);
    tdestroy(thread.by_name, leave_in_list);
    for (size_t i = 0; i < thread.path_count; i++) {
        free(thread.paths[i]->name);
        free(thread.paths[i]);
    }
    free(thread.paths);
    return valid;
}

const char *report_read_papi(json_t *root, struct report_stream *stream, struct report_file *file)
{
    anypapi_results *results = add_papi_results(file);
    json_t *events = json_object_get(root, "event_definitions");

    results->cpu = anp_model_keep(results, report_text(root, "cpu_info"));
    for (void *at = json_object_iter(events); at; at = json_object_iter_next(events, at))
        if (!read_event(json_object_iter_key(at), json_object_iter_value(at), results))
            return "its \"event_definitions\" are damaged";
    return report_stream_members(stream, read_thread, results)
               ? NULL
               : "its \"threads\" are not as PAPI 7 writes them";
}

/*
 * Reads the output of PAPI 6.0's high-level API. It has each thread's totals by name: no nesting,
 * no single calls, and no time but the ticks of a cycle timer.
 */

#define CALLS_KEY "region_count"
#define TIMER_KEY "cycles"

static json_t *figures_of(json_t *region)
{
    return json_object_iter_value(json_object_iter(region));
}

/* Every region has the same ones. The timer is renamed, as it is not the event "cycles". */
static bool read_events(json_t *figures, anypapi_results *results)
{
    for (void *at = json_object_iter(figures); at; at = json_object_iter_next(figures, at)) {
        const char *key = json_object_iter_key(at);
        const anypapi_count_info info =
            papi_event(strcmp(key, TIMER_KEY) == 0 ? "elapsed-cycles" : key);

        if (results->event_count == ANYPAPI_MAX_EVENTS)
            return false;
        if (strcmp(key, CALLS_KEY) != 0)
            cli_need(anp_model_add_event(results, &info));
    }
    return true;
}

static bool read_region(json_t *region, anypapi_results *results)
{
    json_t *figures = figures_of(region);

    if (json_object_size(region) != 1 ||
        (results->row_count == 0 && !read_events(figures, results)))
        return false;

    struct anp_row *row =
        report_add_row(results, json_object_iter_key(json_object_iter(region)), -1);
    bool valid = read_papi_number(json_object_get(figures, CALLS_KEY), "total", &row->calls) &&
                 row->calls >= 0;
    for (size_t i = 0; valid && i < results->event_count; i++) {
        const char *name = results->events[i].name;
        const char *key = strcmp(name, "elapsed-cycles") == 0 ? TIMER_KEY : name;
        int64_t *total = &row->totals[i + 1].inclusive;

        valid = read_papi_number(json_object_get(figures, key), "total", total);
        if (*total < 0 && *total != ANP_MISSING)
            flag_negative(results, i);
    }
    return valid;
}

const char *report_read_papi6(json_t *root, struct report_file *file)
{
    anypapi_results *results = add_papi_results(file);
    const json_t *threads = json_object_get(root, "threads");
    bool valid = json_is_array(threads);

    for (size_t i = 0; valid && i < json_array_size(threads); i++) {
        const json_t *regions = json_object_get(json_array_get(threads, i), "regions");

        cli_need(anp_model_add_thread(results));
        valid = json_is_array(regions);
        for (size_t k = 0; valid && k < json_array_size(regions); k++)
            valid = read_region(json_array_get(regions, k), results);
    }
    return valid ? NULL : "its \"threads\" are not as PAPI 6.0 writes them";
}
