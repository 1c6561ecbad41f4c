/* Loading results: finds the files, and adds them to the summary one at a time, flattened or not.
 */
#include "lib/base/simulator.h"
#include "lib/base/sysfile.h"
#include "lib/report/output.h"
#include "tools/report/report.h"
#include <sys/stat.h>

/* --flat. Under OpenMP a region has a parent in the first thread, and none in the others. */

/* In recursion, the outermost call that finished holds the others' counts already. */
static bool is_inside_itself(const anypapi_results *results, const struct anp_row *row)
{
    for (int32_t above = row->parent; above >= 0; above = results->rows[above].parent)
        if (results->rows[above].calls > 0 && strcmp(results->rows[above].name, row->name) == 0)
            return true;
    return false;
}

/* Folded threads do not tell which of them ran both paths, so their spread is lost. */
static void merge(struct anp_row *first, struct anp_row *row, size_t columns)
{
    for (size_t i = 0; i < columns; i++) {
        first->totals[i] = anp_merge_totals(&first->totals[i], &row->totals[i]);
        if (first->ranges)
            first->ranges[i] = (struct anp_range){ANP_MISSING, ANP_MISSING};
    }
    first->calls = anp_plus(first->calls, row->calls);
    first->items = anp_plus(first->items, row->items);
    first->elapsed_ns = anp_plus(first->elapsed_ns, row->elapsed_ns);
    first->members = first->members > row->members ? first->members : row->members;
    row->calls = 0;
}

/* Gives each thread one row for each name. */
static void flatten_rows(anypapi_results *results)
{
    const size_t columns = results->event_count + 1;
    void *firsts = NULL;

    for (size_t r = 0; r < results->row_count; r++) {
        if (!is_inside_itself(results, &results->rows[r]))
            continue;
        results->rows[r].elapsed_ns = 0;
        for (size_t i = 0; i < columns; i++)
            results->rows[r].totals[i].inclusive = 0;
    }
    for (size_t r = 0; r < results->row_count; r++) {
        struct anp_row *row = &results->rows[r];

        row->parent = -1;
        if (row->calls == 0)
            continue;

        size_t *first = report_number(&firsts, cli_format("%u %s", row->thread, row->name));
        if (*first)
            merge(&results->rows[*first - 1], row, columns);
        else
            *first = r + 1;
    }
    report_free_numbers(firsts);
}

/* Metrics and the summary keep a value for each event on the stack. */
enum { MOST_EVENTS = 8 * ANYPAPI_MAX_EVENTS };

static bool is_first_time(struct report *report, char *what)
{
    return ++*report_number(&report->seen, what) == 1;
}

static bool skip(const char *path, const char *problem, const char *detail)
{
    return report_say("skipped %s: %s%s.", path, problem, detail);
}

/* A simulated event's note ends with the caches, if its count depends on them. */
static const char *caches_of(const anypapi_count_info *event)
{
    return anp_is_simulated(event) ? strstr(event->note, ANP_SIM_CACHES_LABEL) : NULL;
}

/* The first model left its number out. */
static long model_of(const anypapi_count_info *event)
{
    const char *label = strstr(event->note, ANP_SIM_MODEL_LABEL);

    return label ? strtol(label + strlen(ANP_SIM_MODEL_LABEL), NULL, 10) : 1;
}

/* PAPI's files record no domain, and an event that was unavailable has no definition. */
const char *report_event_mismatch(const anypapi_count_info *first, const anypapi_count_info *second)
{
    const uint32_t modes = ANYPAPI_USER | ANYPAPI_KERNEL;

    if (first->status == ANYPAPI_UNAVAILABLE && !*first->formula)
        return NULL;
    if (second->status == ANYPAPI_UNAVAILABLE && !*second->formula)
        return NULL;
    if (anp_is_simulated(first) && anp_is_simulated(second) && model_of(first) != model_of(second))
        return "the simulator's model (record the baseline again)";
    if (caches_of(first) && caches_of(second) && strcmp(caches_of(first), caches_of(second)) != 0)
        return "the simulated caches";
    if (first->domain && second->domain && (first->domain ^ second->domain) & modes)
        return "whether user and kernel mode are counted";
    return first->scale != second->scale ? "the scale" : NULL;
}

bool report_formulas_differ(const anypapi_count_info *first, const anypapi_count_info *second)
{
    return *first->formula && *second->formula && strcmp(first->formula, second->formula) != 0;
}

/* False, with the reason, if the sum with the earlier results would mean nothing. */
static bool can_add(const anypapi_results *earlier, const anypapi_results *results,
                    const char *path)
{
    const bool simulated = anp_model_is_simulated(results);

    if (earlier->event_count > MOST_EVENTS)
        return skip(path, "the files have too many different events", "");
    if (simulated != anp_model_is_simulated(earlier))
        return skip(path,
                    simulated ? "it is simulated, and the files before it are measured"
                              : "it is measured, and the files before it are simulated",
                    ". Report them apart");
    if (results->process_scope != earlier->process_scope)
        return report_say(
            "skipped %s: its scope is the %s, and that of the files before it the %s. "
            "Report them apart.",
            path, anp_scope_name(results), anp_scope_name(earlier));
    for (size_t i = 0; i < results->event_count; i++) {
        const anypapi_count_info *event = &results->events[i];
        const int known = anp_model_find_event(earlier, event->name);
        const char *mismatch =
            known < 0 ? NULL : report_event_mismatch(&earlier->events[known], event);

        if (mismatch)
            return report_say("skipped %s: its \"%s\" differs from that of the files before it in "
                              "%s. Report them apart.",
                              path, event->name, mismatch);
    }
    return true;
}

/* These may be meant: a job can couple two programs, and span two kinds of CPU. */
static void warn_of_mixture(struct report *report, const anypapi_results *results, bool is_stats)
{
    const anypapi_results *earlier = &report->summary.about;

    if (!is_stats && *earlier->program && *results->program &&
        strcmp(earlier->program, results->program) != 0 &&
        is_first_time(report, cli_format("program %s", results->program)))
        report_say("this adds up different programs: %s and %s.", earlier->program,
                   results->program);
    for (size_t i = 0; i < results->event_count; i++) {
        const anypapi_count_info *event = &results->events[i];
        const int known = anp_model_find_event(earlier, event->name);

        if (known >= 0 && report_formulas_differ(&earlier->events[known], event) &&
            is_first_time(report, cli_format("formula %s", event->name)))
            report_say("this adds up different definitions of \"%s\": %s and %s.", event->name,
                       earlier->events[known].formula, event->formula);
    }
}

static bool add_file(struct report *report, const struct report_file *file)
{
    struct anp_summary *summary = &report->summary;

    for (size_t i = 0; i < file->count; i++)
        if ((summary->members[ANP_PROCESSES] > 0 &&
             !can_add(&summary->about, &file->all[i], file->path)) ||
            (i > 0 && !can_add(file->all, &file->all[i], file->path)))
            return false;
    for (anypapi_results *results = file->all; results < file->all + file->count; results++) {
        warn_of_mixture(report, results, file->commands);
        if (report->flat)
            flatten_rows(results);
        if (report->split != REPORT_MERGED)
            report_split_rows(results, report->split);
        report_add_to_run(&report->runs, summary, results, file->path);
    }
    report->runs.has_regions |= !file->commands;
    if (file->failures.count && !report->failures.count)
        report_say("%s: the command exited with %lld, so it may have done less than it should.",
                   file->path, (long long)file->failures.exit_status);
    report->failures.count += file->failures.count;
    report->failures.leaves_out_processes |= file->failures.leaves_out_processes;
    if (file->failures.count)
        report->failures.exit_status = file->failures.exit_status;
    return true;
}

static void free_file(struct report_file *file)
{
    for (size_t i = 0; i < file->count; i++)
        anp_model_clear(&file->all[i]);
    for (size_t i = 0; file->commands && i < file->command_count; i++)
        free(file->commands[i]);
    free(file->commands);
    free(file->all);
    free(file->path);
}

/* A file that is named twice, as itself and by its directory, must not count twice. */
static bool load_file(struct report *report, const char *path, const struct stat *status)
{
    if (!is_first_time(report, cli_format("file %ju:%ju", (uintmax_t)status->st_dev,
                                          (uintmax_t)status->st_ino)))
        return true;

    struct report_stream stream = {fopen(path, "re"), ""};
    if (!stream.file)
        return skip(path, "", strerror(errno));

    struct report_file file = {.path = cli_format("%s", path)};
    const char *problem = report_read_file(&stream, &file);
    (void)fclose(stream.file);
    for (size_t i = 0; i < file.count; i++)
        if (file.all[i].failed)
            cli_need(NULL);
    if (!problem && file.commands && file.command_count == file.count) {
        *(struct report_file *)cli_need(
            anp_append(&report->waiting, &report->waiting_count, sizeof file)) = file;
        return true;
    }
    if (!problem && file.commands)
        problem = "it holds both the results of stat and those of regions";

    const bool added = problem ? skip(path, problem, stream.error) : add_file(report, &file);
    free_file(&file);
    return added;
}

static bool load(struct report *report, const char *path, int depth);

static int is_marker(const struct dirent *entry)
{
    return anp_starts_with(entry->d_name, ANP_MARKER_PREFIX) && strchr(entry->d_name, '-');
}

/* A process has a marker for each of its profiles. True if the directory has any. */
static bool count_markers(struct report *report, const char *directory)
{
    struct dirent **markers = NULL;
    const int count = scandir(directory, &markers, is_marker, NULL);
    int64_t missing = 0;

    if (count < 0 && errno == ENOMEM)
        cli_need(NULL);
    for (int i = 0; i < count; i++) {
        const char *name = markers[i]->d_name;

        missing += is_first_time(
            report, cli_format("process %.*s", (int)(strrchr(name, '-') - name), name));
    }
    anp_free_entries(markers, count);
    report->summary.missing_processes += missing;
    if (missing)
        report_say("%lld process%s began regions and left no counts in %s: killed, crashed, ended "
                   "by _exit or exec, or still running.",
                   (long long)missing, missing == 1 ? "" : "es", directory);
    return count > 0;
}

/* A file that is still being written is hidden, and so not listed. */
static bool load_directory(struct report *report, const char *directory, int depth)
{
    struct dirent **entries;
    const int count = anp_list_directory(directory, &entries);
    bool whole = true;

    if (count == -ENOMEM)
        cli_need(NULL);
    if (count < 0)
        return skip(directory, "", strerror(-count));
    for (int i = 0; i < count; i++) {
        char *path = cli_format("%s/%s", directory, entries[i]->d_name);

        whole &= load(report, path, depth + 1);
        free(path);
    }
    anp_free_entries(entries, count);
    if (count_markers(report, directory))
        return whole && count > 0;
    return count ? whole : skip(directory, "it is empty", "");
}

/* PAPI gives each run a directory, so a directory may hold others. Only a named file may be a pipe.
 */
static bool load(struct report *report, const char *path, int depth)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return skip(path, "", strerror(errno));
    if (S_ISDIR(status.st_mode) && depth < 2)
        return load_directory(report, path, depth);
    if (!S_ISREG(status.st_mode) && depth > 0)
        return skip(path, "it is not a file", "");
    return load_file(report, path, &status);
}

void report_load(struct report *report, char *const *paths, int count)
{
    for (int i = 0; i < count; i++)
        report->lacks_files |= !load(report, paths[i], 0);
    report_name_commands(report->waiting, report->waiting_count);
    for (size_t i = 0; i < report->waiting_count; i++) {
        struct report_file *file = &report->waiting[i];

        report->lacks_files |= file->is_refused || !add_file(report, file);
        free_file(file);
    }
    free(report->waiting);
}
