/* What a reader must know about the counts, in sentences. */
#include "lib/base/platform.h"
#include "tools/stat/stat.h"

static void add_note(struct stat_result *result, char *note)
{
    *(char **)cli_need(anp_append(&result->notes, &result->note_count, sizeof note)) = note;
}

/* One note for all the events that are missing for the same reason as the one at `index`. */
static void note_missing(struct stat_result *result, size_t index)
{
    const anypapi_count_info *events = result->total.events;
    stat_label_text label;
    char *names = NULL;

    for (size_t i = 0; i < index; i++)
        if (strcmp(events[i].reason, events[index].reason) == 0)
            return;
    for (size_t i = index; i < result->total.event_count; i++)
        if (strcmp(events[i].reason, events[index].reason) == 0)
            cli_append(&names, ", ", stat_label(&events[i], result->method.user_only, label));
    add_note(result, cli_format("%s: %s: %s",
                                stat_count(&result->total, index) == ANP_MISSING ? "Not counted"
                                                                                 : "Partial",
                                names, events[index].reason));
    free(names);
}

static void note_simulation(struct stat_result *result)
{
    size_t unfinished = 0;

    for (size_t i = 0; i < result->run_count; i++)
        unfinished += result->runs[i].unfinished;
    add_note(result, cli_format("Simulated, in user mode, with the caches %s. \"anypapi explain "
                                "EVENT\" says how that differs from hardware.",
                                result->geometry.text));
    if (unfinished)
        add_note(result, cli_format("The counts leave out processes that SIGKILL ended, or that "
                                    "still run: %zu.",
                                    unfinished));
}

static void note_endings(struct stat_result *result)
{
    size_t failed = 0;
    int fatal_signal = 0;

    for (size_t i = 0; i < result->run_count; i++) {
        failed += result->runs[i].exit_status != 0;
        if (result->runs[i].fatal_signal)
            fatal_signal = result->runs[i].fatal_signal;
    }
    if (fatal_signal)
        add_note(result, cli_format("Signal %d (%s) ended the command.", fatal_signal,
                                    strsignal(fatal_signal)));
    if (failed && result->run_count > 1)
        add_note(result,
                 cli_format("The command failed in %zu of %zu runs, which the mean includes.",
                            failed, result->run_count));
    if (result->failed_warmups)
        add_note(result, cli_format("The command failed in %zu of %d warm-up runs.",
                                    result->failed_warmups, result->request->warmups));
    if (result->ended_early)
        add_note(result, cli_format("Stopped early: the counts are of %zu of the %d runs.",
                                    result->run_count, result->request->runs));
}

void stat_add_notes(struct stat_result *result)
{
    stat_label_text label;

    if (result->geometry.text[0])
        note_simulation(result);
    for (size_t i = 0; i < result->total.event_count; i++) {
        const anypapi_count_info *event = &result->total.events[i];

        if (event->reason[0])
            note_missing(result, i);
        else if (event->approximate)
            add_note(result,
                     cli_format("%s is approximate: %s",
                                stat_label(event, result->method.user_only, label), event->note));
    }
    if (result->method.unfit_defaults)
        add_note(
            result,
            cli_format("Left out for want of counters%s: %s. Name them with -e for "
                       "estimates.",
                       anp_watchdog_setting() > 0 ? ", of which the NMI watchdog holds one" : "",
                       result->method.left_out));
    if (result->method.starts_before_exec)
        add_note(result, cli_format("PAPI cannot wait for an exec, so counting started just "
                                    "before the command did."));
    note_endings(result);
}

void stat_print_notes(FILE *out, const struct stat_result *result, const char *prefix)
{
    for (size_t i = 0; i < result->note_count; i++) {
        (void)fputs(prefix, out);
        cli_print_plain(out, result->notes[i]);
        (void)fputc('\n', out);
    }
}
