/* The gathered events as definitions in PAPI's format, and the report of those left out. */
#include "lib/base/text.h"
#include "lib/report/escape.h"
#include "tools/import/import.h"
#include <inttypes.h>
#include <strings.h>

enum { MOST_REPORTED = 5 };

static int compare_kinds(const struct import_event *a, const struct import_event *b)
{
    return strcmp(anp_or_empty(a->kind), anp_or_empty(b->kind));
}

static int compare_names(const struct import_event *a, const struct import_event *b)
{
    return compare_kinds(a, b) ? compare_kinds(a, b) : strcasecmp(a->name, b->name);
}

static int compare_events(const void *left, const void *right)
{
    const struct import_event *a = left;
    const struct import_event *b = right;

    return compare_names(a, b) ? compare_names(a, b) : strverscmp(a->place, b->place);
}

static void free_event(struct import_event *event)
{
    free(event->name);
    free(event->description);
    free(event->place);
    free(event->left_out);
}

static bool check_agreement(const struct import_event *a, const struct import_event *b)
{
    if (a->left_out ? b->left_out != NULL
                    : !b->left_out && a->config == b->config && a->config1 == b->config1)
        return true;
    return import_fail("%s: its encoding differs from that in %s. Name the tables of one CPU only.",
                       b->place, a->place);
}

bool import_settle(struct import *import)
{
    struct import_event *events = import->events;
    size_t kept = 0;
    size_t defined = 0;
    bool done = true;

    if (import->count == 0)
        return import_fail("the tables have no events for %s.", import->cpu.text);
    qsort(events, import->count, sizeof *events, compare_events);
    for (size_t i = 0; i < import->count; i++) {
        if (kept > 0 && compare_names(&events[kept - 1], &events[i]) == 0) {
            done = done && check_agreement(&events[kept - 1], &events[i]);
            free_event(&events[i]);
        } else {
            defined += !events[i].left_out;
            events[kept++] = events[i];
        }
    }
    import->count = kept;
    if (done && defined == 0)
        return import_fail("%s: %s. No other event can be defined either.", events[0].place,
                           events[0].left_out);
    return done;
}

static void print_section(const struct import *import, const char *kind)
{
    const char *slash = kind ? "/" : "";

    if (import->steppings == IMPORT_EVERY_STEPPING) {
        printf("CPU,%s%s%s\n", import->cpu.text, slash, anp_or_empty(kind));
        return;
    }
    for (unsigned stepping = 0; import->steppings >> stepping; stepping++)
        if (import->steppings >> stepping & 1)
            printf("CPU,%s-%X%s%s\n", import->cpu.text, stepping, slash, anp_or_empty(kind));
}

/* A raw code needs none of the PMU's files in sysfs, and no libpfm4. */
static void print_event(const struct import_event *event)
{
    printf("EVENT,%s,NOT_DERIVED,r%" PRIx64, event->name, event->config);
    if (event->config1)
        printf("/config1=%#" PRIx64 "/", event->config1);
    if (event->description[0])
        printf(",LDESC,\"%s\"", event->description);
    if (event->needs_sampling)
        printf(",NOTE,\"Intel defines it for precise sampling. A plain count may be 0.\"");
    printf("\n");
}

static void print_omission(FILE *out, const char *before, const struct import_event *event)
{
    anp_print(out, "%s", before);
    anp_put_text(out, event->name);
    anp_print(out, "%s%s: ", event->kind ? " of " : "", anp_or_empty(event->kind));
    anp_put_text(out, event->left_out);
    anp_print(out, ".\n");
}

void import_print(const struct import *import)
{
    const struct import_event *previous = NULL;

    printf("# Written by \"anypapi import\". Set PAPI_USER_EVENTS_FILE to this file's path.\n");
    for (size_t i = 0; i < import->count; i++) {
        const struct import_event *event = &import->events[i];

        if (event->left_out) {
            print_omission(stdout, "# Left out ", event);
            continue;
        }
        if (!previous || compare_kinds(previous, event) != 0)
            print_section(import, event->kind);
        print_event(event);
        previous = event;
    }
}

void import_report(const struct import *import)
{
    size_t left_out = 0;

    for (size_t i = 0; i < import->count; i++)
        if (import->events[i].left_out && left_out++ < MOST_REPORTED)
            print_omission(stderr, "anypapi import: left out ", &import->events[i]);
    if (left_out > MOST_REPORTED)
        (void)cli_fail("left out %zu more, which the output's comments name.",
                       left_out - MOST_REPORTED);
    if (import->uncore_events || import->metrics)
        (void)cli_fail("left out what is no event of the cores: %zu of other units, and %zu "
                       "metrics.",
                       import->uncore_events, import->metrics);
    if (import->unlisted)
        (void)import_fail(
            "no mapfile.csv says whose table %s is. Its counts will be wrong unless it is for %s.",
            import->unlisted, import->cpu.text);
    (void)cli_fail("defined %zu of the %zu events of %s.", import->count - left_out, import->count,
                   import->cpu.text);
}

void import_free(struct import *import)
{
    for (size_t i = 0; i < import->count; i++)
        free_event(&import->events[i]);
    free(import->events);
}
