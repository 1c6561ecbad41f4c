/* From a stopped set to what is reported. */
#include "tools/stat/stat.h"
#include <string.h>

static void add_note(struct stat_result *result, char *note)
{
    result->notes = cli_grow(result->notes, result->note_count, sizeof *result->notes);
    result->notes[result->note_count++] = note;
}

/* Whether the name has perf's :u or /u, or libpfm4's :u or :u=1. */
static bool says_user_mode(const char *name)
{
    for (const char *at = strpbrk(name, ":/"); at; at = strpbrk(at + 1, ":/"))
        if (at[1] == 'u' && (at[2] == '\0' || at[2] == ':' || at[2] == '='))
            return true;
    return false;
}

static char *make_label(const anypapi_count_info *info, bool user_only)
{
    const char *name = info->name;

    if (!user_only || info->error || (info->domain & ~(uint32_t)ANYPAPI_IDLE) != ANYPAPI_USER ||
        says_user_mode(name))
        return cli_format("%s", name);
    return cli_format("%s%s", name, name[strlen(name) - 1] == '/' ? "u" : ":u");
}

static void take_count(struct stat_count *count, int64_t raw, const struct stat_result *result)
{
    const anypapi_count_info *info = &count->info;

    count->label = make_label(info, result->user_only);
    count->count = raw;
    count->measured = info->status == ANYPAPI_COUNTED || info->status == ANYPAPI_SCALED ||
                      info->status == ANYPAPI_COVERAGE_UNKNOWN;
    count->whole = !info->holds_double && info->scale == 1;
    count->left_out = result->default_events && info->status == ANYPAPI_UNAVAILABLE;
    count->value = (double)raw;
    if (info->holds_double)
        memcpy(&count->value, &raw, sizeof count->value);
    count->value *= info->scale;
}

static bool same_reason(const struct stat_count *a, const struct stat_count *b)
{
    return strcmp(a->info.reason, b->info.reason) == 0;
}

/* One note for all the events that are missing for the same reason as the one at `index`. */
static void note_missing(struct stat_result *result, size_t index)
{
    const struct stat_count *count = &result->counts[index];

    for (size_t i = 0; i < index; i++)
        if (same_reason(&result->counts[i], count))
            return;

    char *names = NULL;
    for (size_t i = index; i < result->count; i++)
        if (same_reason(&result->counts[i], count))
            cli_append(&names, ", ", result->counts[i].label);
    add_note(result, cli_format("Not counted: %s: %s", names, count->info.reason));
    free(names);
}

static void add_notes(struct stat_result *result)
{
    for (size_t i = 0; i < result->count; i++) {
        const struct stat_count *count = &result->counts[i];

        if (count->info.reason[0])
            note_missing(result, i);
        else if (count->info.approximate)
            add_note(result, cli_format("%s is approximate: %s", count->label, count->info.note));
    }
    if (anypapi_backend_of(result->set) == ANYPAPI_BACKEND_PAPI && !result->request->pid)
        add_note(result, cli_format("PAPI cannot wait for an exec, so counting started just "
                                    "before the command did."));
    if (result->fatal_signal)
        add_note(result, cli_format("Signal %d (%s) ended the command.", result->fatal_signal,
                                    strsignal(result->fatal_signal)));
}

bool stat_collect(struct stat_result *result)
{
    int64_t raw[ANYPAPI_MAX_EVENTS];
    const size_t size = anypapi_size(result->set);
    const int stopped = anypapi_stop(result->set, raw);

    /* Each event of a set that lost its counters says so itself. */
    if (stopped < 0 && stopped != ANYPAPI_ELOST)
        return cli_fail_library();
    result->counts = cli_need(calloc(size, sizeof *result->counts));
    for (; result->count < size; result->count++) {
        struct stat_count *count = &result->counts[result->count];

        count->info.size = sizeof count->info;
        if (anypapi_describe(result->set, result->count, &count->info) < 0)
            return cli_fail_library();
        take_count(count, raw[result->count], result);
    }
    add_notes(result);
    return stat_add_figures(result, raw);
}

void stat_free_result(struct stat_result *result)
{
    for (size_t i = 0; i < result->count; i++)
        free(result->counts[i].label);
    for (size_t i = 0; i < result->note_count; i++)
        free(result->notes[i]);
    free(result->counts);
    free(result->notes);
    free(result->figures);
    anypapi_metrics_free(result->builtin_metrics);
    anypapi_close(result->set);
}
