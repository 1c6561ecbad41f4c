/* One JSON file of events: a list of them, as perf has it, or Intel's object with "Events". */
#include "lib/base/text.h"
#include "tools/import/import.h"
#include <errno.h>
#include <jansson.h>

/* PAPI reads the same file of definitions, in lines of at most 2,048 bytes. */
enum { LONGEST_NAME = 200, LONGEST_DESCRIPTION = 600 };

static const char *text_of(const json_t *fields, const char *key)
{
    return json_string_value(json_object_get(fields, key));
}

static json_t *load(const char *path)
{
    FILE *file = fopen(path, "re");
    json_error_t error;
    int letter = 0;

    if (!file) {
        (void)import_fail("cannot read %s: %s.", path, strerror(errno));
        return NULL;
    }
    for (const char *mark = ANP_BYTE_ORDER_MARK; *mark; mark++) {
        if ((letter = getc(file)) != (unsigned char)*mark) {
            (void)ungetc(letter, file);
            break;
        }
    }

    json_t *root = json_loadf(file, JSON_REJECT_DUPLICATES, &error);
    if (!root && ferror(file))
        (void)import_fail("cannot read %s: %s.", path, strerror(errno));
    else if (!root)
        (void)import_fail("%s:%d:%d: it is not JSON in UTF-8: %s.", path, error.line, error.column,
                          error.text);
    (void)fclose(file);
    return root;
}

static char *in_upper_case(const char *name)
{
    char *copy = cli_format("%s", name);

    for (char *at = copy; *at; at++)
        *at = anp_upper(*at);
    return copy;
}

bool import_read_standard(const char *path, json_t *standard)
{
    json_t *root = load(path);

    for (size_t i = 0; i < json_array_size(root); i++) {
        json_t *fields = json_array_get(root, i);
        const char *name = text_of(fields, "EventName");
        char *key = in_upper_case(name ? name : anp_or_empty(text_of(fields, "MetricName")));

        if (key[0] && json_object_set(standard, key, fields) < 0)
            (void)cli_need(NULL);
        free(key);
    }
    json_decref(root);
    return root != NULL;
}

/* Arm's tables name an event of the architecture, and add at most a description. */
static bool fill_from_standard(const struct import *import, const struct import_table *table,
                               json_t *fields, const char *place)
{
    const char *name = text_of(fields, "ArchStdEvent");

    if (!name)
        return true;
    if (!import->cpu.midr)
        return import_fail("%s: ArchStdEvent belongs in a table for Arm, and the CPU is %s.", place,
                           import->cpu.text);

    char *key = in_upper_case(name);
    json_t *standard = json_object_get(table->standard, key);
    free(key);
    if (!standard)
        return import_fail("%s: there is no standard event \"%.64s\". Keep the table in its tree, "
                           "below mapfile.csv and common-and-microarch.json.",
                           place, name);
    if (json_object_update_missing(fields, standard) < 0)
        (void)cli_need(NULL);
    return true;
}

/* One line without double quotes, cut between characters. */
static char *description_of(const json_t *fields)
{
    const char *brief = anp_or_empty(text_of(fields, "BriefDescription"));
    const char *text = brief[0] ? brief : anp_or_empty(text_of(fields, "PublicDescription"));
    size_t length = strnlen(text, LONGEST_DESCRIPTION);

    while ((text[length] & 0xc0) == 0x80)
        length--;

    char *line = cli_format("%.*s%s", (int)length, text, text[length] ? "..." : "");
    for (char *at = line; *at; at++) {
        if (*at == '"')
            *at = '\'';
        else if ((unsigned char)*at < ' ' || *at == 0x7f)
            *at = ' ';
    }
    return line;
}

/* A formula would take a name such as 1e3 for a number. */
static bool is_plain_name(const char *name)
{
    static const char letters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-";

    return !name[strspn(name, letters)] && strlen(name) <= LONGEST_NAME && !strchr(".-", name[0]) &&
           !anp_parse_double(name, &(double){0});
}

/* Sets event->kind. With --cpu ID/PMU, clears *wanted for an event of another kind. */
static bool choose_kind(const struct import *import, const char *given, struct import_event *event,
                        bool *wanted)
{
    event->kind = given ? given : import->kind;
    *wanted = !import->kind || strcmp(import->kind, event->kind) == 0;
    if (event->kind && !anp_same_letters(import->cpu.vendor, "GenuineIntel"))
        return import_fail("%s: %s is a kind of core of Intel's, and the CPU is %s.", event->place,
                           event->kind, import->cpu.text);
    if (!event->kind && import->hybrid)
        return import_fail("%s: %s has several kinds of core, and the table does not say which it "
                           "is for. Name the whole tree, or write --cpu %s/cpu_core or /cpu_atom.",
                           event->place, import->cpu.text, import->cpu.text);
    return true;
}

static bool take_event(struct import *import, const struct import_table *table, json_t *fields,
                       const char *place)
{
    const char *name = text_of(fields, "EventName");
    const char *unit = anp_or_empty(text_of(fields, "Unit"));
    const char *kind = anp_starts_with(unit, "cpu_") ? import_kind_named(unit) : table->kind;

    if (json_object_get(fields, "MetricName") || json_object_get(fields, "MetricExpr")) {
        import->metrics++;
        return true;
    }
    /* perf's tables also say how many counters each unit has. */
    if (!name && json_object_get(fields, "CountersNumGeneric"))
        return true;
    if (!name || !name[0])
        return import_fail("%s: it has no EventName, so this is no table of events.", place);
    if (unit[0] && !anp_same_letters(unit, "cpu") && !anp_same_letters(unit, "core") &&
        !(anp_starts_with(unit, "cpu_") && kind)) {
        import->uncore_events++;
        return true;
    }

    struct import_event event = {.place = cli_format("%s (%.64s)", place, name)};
    bool wanted = false;
    const bool done =
        choose_kind(import, kind, &event, &wanted) && import_encode(&import->cpu, fields, &event);
    if (!done || !wanted) {
        free(event.place);
        free(event.left_out);
        return done;
    }
    if (!event.left_out && !is_plain_name(name))
        event.left_out = cli_format("a list of events cannot hold its name");
    event.name = cli_format("%.*s", LONGEST_NAME, name);
    event.description = description_of(fields);
    *(struct import_event *)cli_need(anp_append(&import->events, &import->count, sizeof event)) =
        event;
    return true;
}

bool import_read_table(struct import *import, const struct import_table *table)
{
    json_t *root = load(table->path);
    json_t *list = json_is_object(root) ? json_object_get(root, "Events") : root;
    const size_t before = import->count;
    bool done = root != NULL;

    /* Intel's folders also hold files of metrics and of other things, each with a header. */
    if (done && !json_is_array(list) && (list || !json_object_get(root, "Header")))
        done = import_fail("%s: it is no table of events, which is a list, or has one as "
                           "\"Events\" at its top.",
                           table->path);
    for (size_t i = 0; done && i < json_array_size(list); i++) {
        json_t *fields = json_array_get(list, i);
        char *place = cli_format("%s: entry %zu", table->path, i + 1);

        done = fill_from_standard(import, table, fields, place) &&
               take_event(import, table, fields, place);
        free(place);
    }
    json_decref(root);
    if (done && table->must_have_events && import->count == before)
        return import_fail("%s: it has no events of the cores. Uncore events and metrics are not "
                           "imported.",
                           table->path);
    return done;
}
