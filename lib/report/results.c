/* The public calls on results. */
#include "lib/base/cpu.h"
#include "lib/base/lock.h"
#include "lib/base/sized.h"
#include "lib/base/text.h"
#include "lib/metrics/counts.h"
#include "lib/report/launcher.h"
#include "lib/report/model.h"
#include "lib/report/output.h"
#include "lib/report/results_json.h"
#include "lib/report/summary.h"
#include "lib/set/options.h"
#include <errno.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

/* anypapi_describe_machine() tries the counters, which could evict the program's sets. */
static void describe_cpu(char *cpu, size_t size)
{
    char implementer[16];
    char part[16];

    anp_cpuinfo_field("model name", cpu, size);
    if (cpu[0])
        return;
    anp_cpuinfo_field("CPU implementer", implementer, sizeof implementer);
    anp_cpuinfo_field("CPU part", part, sizeof part);
    if (part[0])
        (void)snprintf(cpu, size, "Arm implementer %s part %s", implementer, part);
    else
        anp_cpuinfo_field("cpu", cpu, size);
}

void anp_describe_origin(anypapi_results *results)
{
    const time_t now = time(NULL);
    struct utsname system;
    struct tm utc;
    char text[128];

    if (uname(&system) == 0)
        results->host = anp_model_keep(results, system.nodename);
    describe_cpu(text, sizeof text);
    results->cpu = anp_model_keep(results, text);
    if (gmtime_r(&now, &utc) && strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &utc))
        results->started = anp_model_keep(results, text);
    results->program = anp_model_keep(results, program_invocation_short_name);
    results->process = getpid();
    results->rank = anp_launcher_rank();
    anp_launcher_job(text, sizeof text);
    results->job = anp_model_keep(results, text);
    anp_process_family(text, sizeof text);
    results->family = anp_model_keep(results, text);
    results->untimed = anp_simulating_backend() != NULL;
}

anypapi_results *anp_results_from(anypapi_results *model)
{
    anypapi_results *results = model->failed ? NULL : malloc(sizeof *results);

    if (results)
        return memcpy(results, model, sizeof *results);
    anp_model_clear(model);
    (void)anp_fail_memory();
    return NULL;
}

static int add_set_event(anypapi_results *results, anypapi_set *set, size_t index, int64_t *count)
{
    anypapi_count_info info = {.size = sizeof info};
    const int result = anypapi_describe(set, index, &info);
    double scale = info.scale;

    if (result < 0)
        return result;

    const bool has_count = anp_is_count(&info, *count);
    anp_unpack_double(&info, count, &scale);
    if (has_count && __builtin_isfinite(scale)) {
        info.scale = scale;
        info.holds_double = 0;
    } else {
        *count = ANP_MISSING;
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
    values[0] = elapsed_ns > 0 && !results->untimed ? elapsed_ns : ANP_MISSING;
    memcpy(values + 1, counts, size * sizeof *counts);
    for (size_t i = 0; result == 0 && i < size; i++)
        result = add_set_event(results, set, i, &values[i + 1]);
    if (result == 0)
        anp_model_add_call(results, name, anypapi_backend_of(set), values);
    return result;
}

anypapi_results *anypapi_results_of_set(const char *name, anypapi_set *set, const int64_t *counts,
                                        int64_t elapsed_ns, const anypapi_metrics *metrics)
{
    if (!name || !set || !counts) {
        (void)anp_fail_null("the name, the set and the counts");
        return NULL;
    }

    const struct anp_failure earlier = anp_enter();
    anypapi_results model;
    anypapi_results *results = NULL;

    anp_model_init(&model);
    anp_model_add_metrics(&model, metrics);
    if (add_set(&model, name, set, counts, elapsed_ns) == 0)
        results = anp_results_from(&model);
    else
        anp_model_clear(&model);
    (void)anp_leave(earlier, results ? 0 : anypapi_last_code());
    return results;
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

    const struct anp_row *row = &results->rows[region];
    const struct anp_totals *sums = &row->totals[event == ANYPAPI_TIME ? 0 : event + 1];
    const bool untimed = results->untimed || (sums->inclusive == ANP_MISSING && row->calls);
    const anypapi_count_info time = {.status = untimed ? ANYPAPI_UNAVAILABLE : ANYPAPI_COUNTED};
    const anypapi_count_info *info = event == ANYPAPI_TIME ? &time : &results->events[event];
    const anypapi_totals ours = {
        .status = row->calls == 0 && info->status != ANYPAPI_UNAVAILABLE
                      ? ANYPAPI_NOT_STARTED
                      : anp_status_of_total(info, sums->inclusive),
        .has_self = sums->self != ANP_MISSING,
        .has_extremes = sums->minimum != ANP_MISSING && sums->maximum != ANP_MISSING,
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

    const struct anp_row *row = &results->rows[region];
    for (size_t i = 0; i < results->metric_count; i++)
        if (strcmp(anp_metric_info(results->metrics[i], 0).name, metric) == 0)
            return anp_model_evaluate(results, results->metrics[i], 0, row, value);

    anypapi_metrics *builtin = anypapi_metrics_parse(metric);
    result = builtin ? anp_model_evaluate(results, builtin, 0, row, value) : anypapi_last_code();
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
