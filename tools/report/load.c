/* Finds the files, and adds them to the summary one at a time. */
#include "lib/base/simulator.h"
#include "lib/base/sysfile.h"
#include "lib/report/escape.h"
#include "tools/report/report.h"
#include <jansson.h>
#include <search.h>
#include <string.h>
#include <sys/stat.h>

/* A file that is named twice, as itself and by its directory, must not count twice. */
static void *files_seen;

static int compare_texts(const void *left, const void *right)
{
    return strcmp(left, right);
}

static bool is_new(const struct stat *status)
{
    char *identity = cli_format("%ju:%ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
    char *const *kept = cli_need(tsearch(identity, &files_seen, compare_texts));

    if (*kept == identity)
        return true;
    free(identity);
    return false;
}

void report_forget_files(void)
{
    tdestroy(files_seen, free);
    files_seen = NULL;
}

/* Neither a file's name nor Jansson's quotation from it is trusted with the terminal. */
static bool skip(const char *path, const char *problem, const char *detail)
{
    anp_print(stderr, "anypapi report: skipped ");
    anp_put_text(stderr, path);
    anp_print(stderr, ": %s", problem);
    anp_put_text(stderr, detail);
    anp_print(stderr, ".\n");
    return false;
}

const char *report_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : "";
}

struct anp_row *report_add_row(anypapi_results *results, const char *name, int32_t parent)
{
    int depth = 1;

    for (int32_t above = parent; above >= 0; above = results->rows[above].parent)
        depth++;
    if (!name || depth > ANYPAPI_MAX_REGION_DEPTH)
        return NULL;
    return cli_need(anp_model_add_row(results, name, parent));
}

static const char *read_any(json_t *root, const char *path, anypapi_results *results)
{
    if (strcmp(report_text(root, "format"), ANP_FORMAT_NAME) == 0)
        return report_read_anypapi(root, results);
    if (json_is_object(json_object_get(root, "event_definitions")))
        return report_read_papi(root, path, results);
    return "it is neither anypapi's results nor the high-level output of PAPI 7";
}

/* A simulated event's note ends with the caches, if its count depends on them. */
static const char *caches_of(const anypapi_count_info *event)
{
    return anp_is_simulated(event) ? strstr(event->note, ANP_SIM_CACHES_LABEL) : NULL;
}

bool report_caches_differ(const anypapi_results *first, const anypapi_results *second)
{
    for (size_t i = 0; i < second->event_count; i++) {
        const char *caches = caches_of(&second->events[i]);
        const int known = caches ? anp_model_find_event(first, second->events[i].name) : -1;
        const char *others = known < 0 ? NULL : caches_of(&first->events[known]);

        if (others && strcmp(caches, others) != 0)
            return true;
    }
    return false;
}

/* Why the sum with the earlier files would mean nothing; or NULL. */
static const char *find_mismatch(const anypapi_results *earlier, const anypapi_results *results)
{
    const bool simulated = anp_model_is_simulated(results);

    if (simulated && !anp_model_is_simulated(earlier))
        return "it is simulated, and the files before it are measured. Report them apart";
    if (!simulated && anp_model_is_simulated(earlier))
        return "it is measured, and the files before it are simulated. Report them apart";
    if (report_caches_differ(earlier, results))
        return "the files before it were simulated with other caches. Report them apart";
    return NULL;
}

static bool load_file(struct anp_summary *summary, const char *path)
{
    FILE *file = fopen(path, "re");
    anypapi_results results;
    json_error_t error;

    if (!file)
        return skip(path, "", strerror(errno));

    json_t *root = json_loadf(file, 0, &error);
    (void)fclose(file);
    if (!root)
        return skip(path, "it is cut short, or is not JSON: ", error.text);
    anp_model_init(&results);

    const char *problem = read_any(root, path, &results);
    json_decref(root);
    if (results.failed)
        cli_need(NULL);
    /* Metrics and the summary keep a value for each event on the stack. */
    if (!problem && summary->about.event_count > (size_t)8 * ANYPAPI_MAX_EVENTS)
        problem = "the files have too many different events";
    if (!problem && summary->members[ANP_PROCESSES] > 0)
        problem = find_mismatch(&summary->about, &results);
    if (!problem)
        anp_summary_add(summary, &results);
    anp_model_clear(&results);
    return problem ? skip(path, problem, "") : true;
}

static bool load_entry(struct anp_summary *summary, const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return skip(path, "", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return skip(path, "it is not a file", "");
    return !is_new(&status) || load_file(summary, path);
}

/* A file that is still being written is hidden, and so not listed. */
static bool load_directory(struct anp_summary *summary, const char *directory)
{
    struct dirent **entries;
    const int count = anp_list_directory(directory, &entries);
    bool whole = true;

    if (count < 0)
        return skip(directory, "", strerror(-count));
    for (int i = 0; i < count; i++) {
        char *path = cli_format("%s/%s", directory, entries[i]->d_name);

        whole &= load_entry(summary, path);
        free(path);
    }
    anp_free_entries(entries, count);
    return count ? whole : skip(directory, "it is empty", "");
}

bool report_load(struct anp_summary *summary, const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return skip(path, "", strerror(errno));
    if (S_ISDIR(status.st_mode))
        return load_directory(summary, path);
    return !is_new(&status) || load_file(summary, path);
}
