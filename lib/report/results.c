/* The public face of results. */
#include "lib/base/lock.h"
#include "lib/base/sized.h"
#include "lib/base/text.h"
#include "lib/regions/profile.h"
#include "lib/report/output.h"
#include "lib/report/results_json.h"
#include "lib/report/summary.h"
#include <errno.h>
#include <stdlib.h>

static anypapi_results *finish(anypapi_results *results, struct anp_failure earlier, int result)
{
    if (result == 0 && results->failed)
        result = anp_fail_memory();
    if (result < 0)
        anypapi_results_free(results);
    (void)anp_leave(earlier, result);
    return result < 0 ? NULL : results;
}

static int create(anypapi_results **results)
{
    *results = malloc(sizeof **results);
    if (!*results)
        return anp_fail_memory();
    anp_model_init(*results);
    return 0;
}

anypapi_results *anypapi_results_of_regions(anypapi_profile *profile)
{
    const struct anp_failure earlier = anp_enter();
    anypapi_results *results = NULL;
    int result = create(&results);

    profile = anp_profile_or_default(profile);
    if (!profile)
        result = anypapi_last_code();
    else if (result == 0)
        anp_snapshot(profile, results);
    return finish(results, earlier, result);
}

static struct anp_totals one_call(int64_t count)
{
    return (struct anp_totals){count, count, count, count};
}

/* Results hold whole numbers, so a component's double is kept as its scale times 1. */
static int add_set_event(anypapi_results *results, anypapi_set *set, size_t index, int64_t *count)
{
    anypapi_count_info info = {.size = sizeof info};
    const int result = anypapi_describe(set, index, &info);
    double value;

    if (result < 0)
        return result;
    memcpy(&value, count, sizeof value);
    if (*count == ANYPAPI_NO_COUNT || (info.status != ANYPAPI_COUNTED && !anp_is_estimate(&info)) ||
        (info.holds_double && !__builtin_isfinite(value * info.scale))) {
        *count = ANP_MISSING;
    } else if (info.holds_double) {
        info.scale *= value;
        info.holds_double = 0;
        *count = 1;
    }
    anp_model_add_event(results, &info);
    return 0;
}

static int add_set(anypapi_results *results, const char *name, anypapi_set *set,
                   const int64_t *counts, int64_t elapsed_ns)
{
    const size_t size = anypapi_size(set);
    int64_t values[size + 1];
    int result = 0;

    if (!*name || strlen(name) > ANYPAPI_MAX_NAME)
        return anp_fail(ANYPAPI_EINVAL, "the results need a name of 1 to %d bytes.",
                        ANYPAPI_MAX_NAME);
    anp_describe_origin(results);
    values[0] = elapsed_ns > 0 ? elapsed_ns : ANP_MISSING;
    memcpy(values + 1, counts, size * sizeof *counts);
    for (size_t i = 0; result == 0 && i < size; i++)
        result = add_set_event(results, set, i, &values[i + 1]);

    struct anp_thread_row *thread = result == 0 ? anp_model_add_thread(results) : NULL;
    struct anp_row *row = thread && !results->failed ? anp_model_add_row(results, name, -1) : NULL;
    if (!row)
        return result;
    thread->backend = (uint32_t)anypapi_backend_of(set);
    row->calls = 1;
    for (size_t i = 0; i <= size; i++)
        row->totals[i] = one_call(values[i]);
    return 0;
}

anypapi_results *anypapi_results_of_set(const char *name, anypapi_set *set, const int64_t *counts,
                                        int64_t elapsed_ns, const anypapi_metrics *metrics)
{
    if (!name || !set || !counts) {
        (void)anp_fail_null("the name, the set and the counts");
        return NULL;
    }

    const struct anp_failure earlier = anp_enter();
    anypapi_results *results = NULL;
    int result = create(&results);
    if (result == 0) {
        anp_model_add_metrics(results, metrics);
        result = add_set(results, name, set, counts, elapsed_ns);
    }
    return finish(results, earlier, result);
}

void anypapi_results_free(anypapi_results *results)
{
    if (results)
        anp_model_clear(results);
    free(results);
}

size_t anypapi_results_event_count(const anypapi_results *results)
{
    return results ? results->event_count : 0;
}

size_t anypapi_results_region_count(const anypapi_results *results)
{
    return results ? results->row_count : 0;
}

static int require(const anypapi_results *results, const char *what, size_t index, size_t count)
{
    if (!results)
        return anp_fail_null("the results");
    if (index >= count)
        return anp_fail(ANYPAPI_EINVAL, "there is no %s %zu in results of %zu. Indexes start at 0.",
                        what, index, count);
    return 0;
}

static int require_event(const anypapi_results *results, size_t event)
{
    return require(results, "event", event, anypapi_results_event_count(results));
}

static int require_region(const anypapi_results *results, size_t region)
{
    return require(results, "region", region, anypapi_results_region_count(results));
}

int anypapi_results_event(const anypapi_results *results, size_t event, anypapi_count_info *info)
{
    const int result = require_event(results, event);

    if (result < 0)
        return result;
    return anp_sized_export(info, &results->events[event], sizeof *info, "anypapi_count_info");
}

int anypapi_results_region(const anypapi_results *results, size_t region, anypapi_region_info *info)
{
    const int result = require_region(results, region);

    if (result < 0)
        return result;

    const struct anp_row *row = &results->rows[region];
    const anypapi_region_info ours = {
        .thread = row->thread,
        .thread_id = results->threads[row->thread].id,
        .parent = row->parent,
        .calls = row->calls,
        .unfinished = row->unfinished,
        .name = row->name,
    };
    return anp_sized_export(info, &ours, sizeof ours, "anypapi_region_info");
}

int anypapi_results_find(const anypapi_results *results, const char *name, size_t from)
{
    if (!results || !name)
        return anp_fail_null("the results and the region's name");
    for (size_t i = from; i < results->row_count; i++)
        if (strcmp(results->rows[i].name, name) == 0)
            return (int)i;
    return anp_fail(ANYPAPI_ENAME, "the results have no %sregion \"%.*s\".", from ? "further " : "",
                    ANYPAPI_MAX_NAME, name);
}

int anypapi_results_totals(const anypapi_results *results, size_t region, size_t event,
                           anypapi_totals *totals)
{
    int result = require_region(results, region);

    if (result == 0 && event != ANYPAPI_TIME)
        result = require_event(results, event);
    if (result < 0)
        return result;

    const struct anp_totals *sums =
        &results->rows[region].totals[event == ANYPAPI_TIME ? 0 : event + 1];
    const anypapi_totals ours = {
        .status = event == ANYPAPI_TIME ? ANYPAPI_COUNTED : results->events[event].status,
        .inclusive = anp_public_count(sums->inclusive),
        .self = anp_public_count(sums->self),
        .minimum = anp_public_count(sums->minimum),
        .maximum = anp_public_count(sums->maximum),
    };
    return anp_sized_export(totals, &ours, sizeof ours, "anypapi_totals");
}

int anypapi_results_metric(const anypapi_results *results, size_t region, const char *metric,
                           double *value)
{
    int result = require_region(results, region);

    if (result < 0)
        return result;
    if (!metric || !value)
        return anp_fail_null("the metric's name and the place for the value");

    const struct anp_totals *totals = results->rows[region].totals;
    for (size_t i = 0; i < results->metric_count; i++)
        if (strcmp(anp_metric_info(results->metrics[i], 0).name, metric) == 0)
            return anp_model_evaluate(results, results->metrics[i], 0, totals, value);

    anypapi_metrics *builtin = anypapi_metrics_parse(metric);
    result = builtin ? anp_model_evaluate(results, builtin, 0, totals, value) : anypapi_last_code();
    anypapi_metrics_free(builtin);
    return result;
}

/* To `stream`, or if that is NULL to a new file. */
static int emit(const anypapi_results *results, int format, FILE *stream, const char *path)
{
    static anp_writer *const writers[] = {[ANYPAPI_TABLE] = anp_write_table,
                                          [ANYPAPI_CSV] = anp_write_csv,
                                          [ANYPAPI_JSON] = anp_write_json};
    struct anp_summary summary;
    const void *data = format == ANYPAPI_JSON ? (const void *)results : &summary;
    int error = ENOMEM;

    if (!results || (!stream && !path))
        return anp_fail_null("the results and where they go");
    if (format < 0 || format >= (int)ANP_LENGTH(writers))
        return anp_fail(ANYPAPI_EINVAL, "%d is not an anypapi_format.", format);
    anp_summary_init(&summary);
    if (format != ANYPAPI_JSON) {
        anp_summary_add(&summary, results);
        anp_summary_finish(&summary);
    }
    if (!summary.about.failed)
        error = stream ? anp_write_stream(stream, writers[format], data)
                       : anp_write_file(path, writers[format], data);
    anp_summary_clear(&summary);
    return error ? anp_fail_system(error, "write", stream ? "the results" : path) : 0;
}

int anypapi_results_write(const anypapi_results *results, int format, FILE *stream)
{
    return emit(results, format, stream, NULL);
}

int anypapi_results_save(const anypapi_results *results, int format, const char *path)
{
    return emit(results, format, NULL, path);
}
