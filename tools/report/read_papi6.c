/*
 * Reads the output of PAPI 6.0's high-level API. It has each thread's totals by name: no nesting,
 * no single calls, and no time but the ticks of a cycle timer.
 */
#include "tools/report/read.h"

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
            report_papi_event(strcmp(key, TIMER_KEY) == 0 ? "elapsed-cycles" : key);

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
    bool valid =
        report_read_papi_number(json_object_get(figures, CALLS_KEY), "total", &row->calls) &&
        row->calls >= 0;
    for (size_t i = 0; valid && i < results->event_count; i++) {
        const char *name = results->events[i].name;
        const char *key = strcmp(name, "elapsed-cycles") == 0 ? TIMER_KEY : name;
        int64_t *total = &row->totals[i + 1].inclusive;

        valid = report_read_papi_number(json_object_get(figures, key), "total", total);
        if (*total < 0 && *total != ANP_MISSING)
            report_flag_negative(results, i);
    }
    return valid;
}

const char *report_read_papi6(json_t *root, struct report_file *file)
{
    anypapi_results *results = report_add_papi_results(file);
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
