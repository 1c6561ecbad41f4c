/* --functions: what each function of a simulated command counted by itself. */
#include "lib/metrics/counts.h"
#include "tools/sim/simulation.h"
#include "tools/stat/stat.h"
#include <inttypes.h>

enum { TABLE_ROWS = 20, LONGEST_NAME = 1 << 20, COLUMN = 18 };

struct record {
    struct anp_sim_function head;
    char *name;
};

/* A process that was killed may have left half of one. */
static bool read_record(FILE *file, struct record *record)
{
    if (fread(&record->head, sizeof record->head, 1, file) != 1 ||
        record->head.name_bytes > LONGEST_NAME)
        return false;
    record->name = cli_need(calloc(record->head.name_bytes + 1, 1));
    if (fread(record->name, record->head.name_bytes, 1, file) == 1)
        return true;
    free(record->name);
    return false;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct record *)left)->name, ((const struct record *)right)->name);
}

static struct record *read_records(const char *directory, size_t *count)
{
    char *path = cli_format("%s/" ANP_SIM_FUNCTIONS_FILE, directory);
    FILE *file = fopen(path, "re");
    struct record *records = NULL;

    for (struct record record; file && read_record(file, &record);)
        *(struct record *)cli_need(anp_append(&records, count, sizeof record)) = record;
    if (file)
        (void)fclose(file);
    free(path);
    if (records)
        qsort(records, *count, sizeof *records, by_name);
    return records;
}

/* Takes the name. The set turns the counts that it is shown into those of its events. */
static void add_function(struct stat_result *result, const struct stat_counters *counters,
                         char *name)
{
    const size_t events = counters->events.event_count;
    anypapi_set *set = counters->targets[0].set;
    struct stat_function function = {name, cli_need(calloc(events, sizeof(int64_t))), ANP_MISSING};
    uint32_t statuses[ANYPAPI_MAX_EVENTS] = {0};

    (void)anypapi_read_values(set, function.counts, statuses, NULL);
    for (size_t i = events; i-- > 0;) {
        if (anp_status_has_count(statuses[i]))
            function.rank = function.counts[i];
        else
            function.counts[i] = ANP_MISSING;
    }
    *(struct stat_function *)cli_need(
        anp_append(&result->functions, &result->function_count, sizeof function)) = function;
}

static int by_rank(const void *left, const void *right)
{
    const struct stat_function *a = left, *b = right;

    return a->rank != b->rank ? (a->rank < b->rank ? 1 : -1) : strcmp(a->name, b->name);
}

void stat_read_functions(struct stat_result *result, const struct stat_counters *counters,
                         const struct simulation *simulation)
{
    uint64_t *shown = simulation->shared->shown;
    size_t count = 0;
    struct record *records = read_records(simulation->directory, &count);

    stat_free_functions(result);
    if (simulation->shared->lacks_functions)
        (void)cli_fail("some functions are missing, because TMPDIR is full.");
    /* Each process has a record of its own for a function. */
    for (size_t first = 0, next = 0; first < count; first = next) {
        memset(shown, 0, sizeof simulation->shared->shown);
        for (; next < count && by_name(&records[first], &records[next]) == 0; next++) {
            for (size_t i = 0; i < ANP_SIM_COUNTS; i++)
                shown[i] += records[next].head.counts[i];
            if (next != first)
                free(records[next].name);
        }
        add_function(result, counters, records[first].name);
    }
    free(records);
    if (result->functions)
        qsort(result->functions, result->function_count, sizeof *result->functions, by_rank);
}

void stat_free_functions(struct stat_result *result)
{
    for (size_t i = 0; i < result->function_count; i++) {
        free(result->functions[i].name);
        free(result->functions[i].counts);
    }
    free(result->functions);
    result->functions = NULL;
    result->function_count = 0;
}

/* With no function, the heading. */
static void print_row(FILE *out, const struct stat_result *result,
                      const struct stat_function *function)
{
    for (size_t i = 0; i < result->total.event_count; i++) {
        const char *name = result->total.events[i].name;
        const int width = strlen(name) > COLUMN ? (int)strlen(name) : COLUMN;

        if (stat_count(&result->total, i) == ANP_MISSING)
            continue;
        if (function && function->counts[i] != ANP_MISSING)
            (void)fprintf(out, "%*" PRId64 "  ", width, function->counts[i]);
        else
            (void)fprintf(out, "%*s  ", width, function ? "-" : name);
    }
    cli_print_plain(out, function ? function->name : "function");
    (void)fputc('\n', out);
}

void stat_table_functions(FILE *out, const struct stat_result *result)
{
    if (!result->function_count)
        return;
    print_row(out, result, NULL);
    for (size_t i = 0; i < result->function_count && i < TABLE_ROWS; i++)
        print_row(out, result, &result->functions[i]);
    if (result->function_count > TABLE_ROWS)
        (void)fprintf(out, "%*s  and %zu more, which --json lists\n", COLUMN, "",
                      result->function_count - TABLE_ROWS);
    (void)fputc('\n', out);
}

void stat_json_functions(struct anp_json *json, const struct stat_result *result)
{
    if (!result->request->functions)
        return;
    anp_json_rows(json, "functions");
    for (size_t i = 0; i < result->function_count; i++) {
        anp_json_object(json, NULL);
        anp_json_text(json, "name", result->functions[i].name);
        anp_json_array(json, "values");
        for (size_t k = 0; k < result->total.event_count; k++)
            anp_json_integer(json, NULL, result->functions[i].counts[k]);
        anp_json_end(json);
        anp_json_end(json);
    }
    anp_json_end(json);
}
