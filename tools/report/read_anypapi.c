/* Reads anypapi's own JSON. Members that it does not know are a later release's, and are ignored.
 */
#include "lib/base/terms.h"
#include "tools/report/report.h"

uint32_t report_backend_of(const json_t *object)
{
    const int backend = anypapi_backend_named(report_text(object, "backend"));

    return cli_is_backend(backend) ? (uint32_t)backend : 0;
}

static bool read_status(const char *name, uint32_t *status)
{
    const char *const unknown = anypapi_status_name(-1);

    for (int each = 0; strcmp(anypapi_status_name(each), unknown) != 0; each++) {
        *status = (uint32_t)each;
        if (strcmp(anypapi_status_name(each), name) == 0)
            return true;
    }
    return false;
}

bool report_read_event(const json_t *event, anypapi_count_info *info)
{
    const json_t *coverage = json_object_get(event, "coverage");

    *info = (anypapi_count_info){
        .approximate = json_is_true(json_object_get(event, "approximate")),
        .coverage = json_is_number(coverage) ? json_number_value(coverage) : -1,
        .name = report_text(event, "name"),
        .formula = report_text(event, "formula"),
        .note = report_text(event, "note"),
        .unit = report_text(event, "unit"),
        .reason = report_text(event, "reason"),
    };
    return *info->name && read_status(report_text(event, "status"), &info->status);
}

static bool read_event(const json_t *event, anypapi_results *results)
{
    anypapi_count_info info;

    if (!report_read_event(event, &info) || !json_is_number(json_object_get(event, "scale")) ||
        results->event_count == ANYPAPI_MAX_EVENTS)
        return false;
    info.backend = report_backend_of(event);
    info.domain = anp_domain_of_letters(report_text(event, "domain"));
    info.scale = json_number_value(json_object_get(event, "scale"));
    cli_need(anp_model_add_event(results, &info));
    return true;
}

bool report_read_metric(const json_t *metric, anypapi_results *results)
{
    anypapi_metric_info info = {.builtin = json_is_true(json_object_get(metric, "builtin")),
                                .name = report_text(metric, "name"),
                                .formula = report_text(metric, "formula")};

    return anp_model_add_metric(results, &info);
}

static bool read_count(const json_t *object, const char *key, int64_t *count)
{
    const json_t *value = json_object_get(object, key);

    *count = json_is_integer(value) ? json_integer_value(value) : ANP_MISSING;
    return json_is_integer(value) || json_is_null(value);
}

static bool read_tally(const json_t *object, const char *key, int64_t *tally)
{
    return read_count(object, key, tally) && *tally >= 0;
}

/* For a member that older files lack, or that is left out when it is 0. */
static bool read_optional(const json_t *object, const char *key, int64_t *tally)
{
    return !json_object_get(object, key) || read_tally(object, key, tally);
}

static bool read_totals(const json_t *object, struct anp_totals *totals)
{
    return read_count(object, "inclusive", &totals->inclusive) &&
           read_count(object, "self", &totals->self) &&
           read_count(object, "min", &totals->minimum) &&
           read_count(object, "max", &totals->maximum);
}

static bool read_ranges(const json_t *region, anypapi_results *results, struct anp_row *row)
{
    struct anp_range *ranges = cli_need(anp_model_add_ranges(results, row));
    bool valid = read_tally(region, "threads", &row->members);

    for (size_t i = 0; valid && i <= results->event_count; i++) {
        const json_t *totals = i ? json_array_get(json_object_get(region, "counts"), i - 1)
                                 : json_object_get(region, "time");

        valid = read_count(totals, "thread_min", &ranges[i].lowest) &&
                read_count(totals, "thread_max", &ranges[i].highest);
    }
    /* Older files do not tell the time that passed, which is at least the longest thread's. */
    row->elapsed_ns = ranges[0].highest;
    return valid && (json_is_null(json_object_get(region, "elapsed")) ||
                     read_optional(region, "elapsed", &row->elapsed_ns));
}

static bool read_region(const json_t *region, size_t first, anypapi_results *results)
{
    const json_t *counts = json_object_get(region, "counts");
    int64_t parent;

    if (!read_count(region, "parent", &parent) || (parent < 0 && parent != ANP_MISSING) ||
        parent >= (int64_t)(results->row_count - first) ||
        json_array_size(counts) != results->event_count)
        return false;

    struct anp_row *row =
        report_add_row(results, json_string_value(json_object_get(region, "name")),
                       parent < 0 ? -1 : (int32_t)(parent + (int64_t)first));
    bool valid = row && read_tally(region, "calls", &row->calls) &&
                 read_tally(region, "unfinished", &row->unfinished) &&
                 read_optional(region, "items", &row->items) &&
                 read_optional(region, "unmarked_ns", &row->unmarked_ns) &&
                 read_totals(json_object_get(region, "time"), &row->totals[0]);
    for (size_t i = 0; valid && i < results->event_count; i++)
        valid = read_totals(json_array_get(counts, i), &row->totals[i + 1]);
    return valid && (!results->threads[row->thread].folded || read_ranges(region, results, row));
}

static bool read_thread(const json_t *thread, anypapi_results *results)
{
    const json_t *regions = json_object_get(thread, "regions");
    const size_t first = results->row_count;
    struct anp_thread_row *row = cli_need(anp_model_add_thread(results));
    bool valid = json_is_array(regions) && read_tally(thread, "stray_ends", &row->stray_ends) &&
                 read_tally(thread, "refused", &row->refused) &&
                 read_optional(thread, "folded", &row->folded) &&
                 read_optional(thread, "mark_ns", &row->mark_ns) &&
                 read_optional(thread, "first_us", &row->lifetime.first) &&
                 read_optional(thread, "last_us", &row->lifetime.last);

    row->id = (int32_t)json_integer_value(json_object_get(thread, "id"));
    /* The clock may have been set back. */
    if (!row->lifetime.first || row->lifetime.last < row->lifetime.first)
        row->lifetime = (struct anp_lifetime){0};
    for (size_t i = 0; valid && i < json_array_size(regions); i++)
        valid = read_region(json_array_get(regions, i), first, results);
    return valid;
}

static bool read_each(const json_t *root, const char *key,
                      bool (*read)(const json_t *, anypapi_results *), anypapi_results *results)
{
    const json_t *array = json_object_get(root, key);
    bool valid = json_is_array(array);

    for (size_t i = 0; valid && i < json_array_size(array); i++)
        valid = read(json_array_get(array, i), results);
    return valid;
}

const char *report_check_version(const json_t *root)
{
    const json_int_t version = json_integer_value(json_object_get(root, "version"));

    if (version > ANP_FORMAT_VERSION)
        return "its format is newer than this anypapi. Upgrade it";
    return version < 1 ? "it has no format version" : NULL;
}

static int32_t number_or_unknown(const json_t *root, const char *key)
{
    const json_t *number = json_object_get(root, key);

    return json_is_integer(number) ? (int32_t)json_integer_value(number) : -1;
}

void report_read_origin(const json_t *root, anypapi_results *results)
{
    results->host = anp_model_keep(results, report_text(root, "host"));
    results->job = anp_model_keep(results, report_text(root, "job"));
    results->rank = number_or_unknown(root, "rank");
}

const char *report_read_anypapi(json_t *root, struct report_file *file)
{
    anypapi_results *results = report_add_results(file);

    if (report_check_version(root))
        return report_check_version(root);
    report_read_origin(root, results);
    results->family = anp_model_keep(results, report_text(root, "family"));
    results->cpu = anp_model_keep(results, report_text(root, "cpu"));
    results->program = anp_model_keep(results, report_text(root, "program"));
    results->started = anp_model_keep(results, report_text(root, "started"));
    results->process_scope = strcmp(report_text(root, "scope"), "process") == 0;
    report_note_status(file, json_integer_value(json_object_get(root, "exit_status")));
    results->process = number_or_unknown(root, "pid");
    if (!read_each(root, "events", read_event, results))
        return "its \"events\" are damaged";
    if (!read_each(root, "metrics", report_read_metric, results))
        return "its \"metrics\" are damaged";
    return read_each(root, "threads", read_thread, results) ? NULL : "its \"threads\" are damaged";
}
