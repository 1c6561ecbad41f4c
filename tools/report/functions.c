#include "tools/report/report.h"
#include <math.h>

/* A change is named if it is among the largest, and at least this share of the largest. */
enum { MOST_NAMED = 10 };
static const double least_share = 0.01;

/* For each side, an object with a member for each event, which has one for each function. */
static json_t *gathered[SIDES];
static size_t files[SIDES];
static enum side current;

struct function_change {
    const char *name;
    double sides[SIDES]; /* the mean over the side's files */
};

struct function_changes {
    struct function_change *all; /* the largest first */
    size_t count;
};

void report_gather_functions(enum side side)
{
    current = side;
}

static void add_event(const json_t *functions, const char *event, size_t column)
{
    json_t *sums = json_object_get(gathered[current], event);

    if (!sums)
        (void)json_object_set_new(gathered[current], event, sums = cli_need(json_object()));
    for (size_t i = 0; i < json_array_size(functions); i++) {
        const json_t *function = json_array_get(functions, i);
        const char *name = report_text(function, "name");
        const json_t *value = json_array_get(json_object_get(function, "values"), column);

        (void)json_object_set_new(
            sums, name,
            json_real(json_number_value(json_object_get(sums, name)) + json_number_value(value)));
    }
}

void report_note_functions(const json_t *root)
{
    const json_t *functions = json_object_get(root, "functions");
    const json_t *events = json_object_get(root, "events");

    if (json_array_size(functions) == 0)
        return;
    if (!gathered[current])
        gathered[current] = cli_need(json_object());
    files[current]++;
    for (size_t i = 0; i < json_array_size(events); i++)
        if (strcmp(report_text(json_array_get(events, i), "status"), "simulated") == 0)
            add_event(functions, report_text(json_array_get(events, i), "name"), i);
}

static double difference(const struct function_change *change)
{
    return change->sides[AFTER] - change->sides[BEFORE];
}

static int by_size(const void *left, const void *right)
{
    const struct function_change *a = left, *b = right;
    const double excess = fabs(difference(b)) - fabs(difference(a));

    return excess != 0 ? (excess > 0 ? 1 : -1) : strcmp(a->name, b->name);
}

static void add_change(struct function_changes *changes, json_t *const *sums, const char *name)
{
    struct function_change change = {name, {0, 0}};

    for (size_t side = 0; side < SIDES; side++)
        change.sides[side] =
            round(json_number_value(json_object_get(sums[side], name)) / (double)files[side]);
    if (difference(&change) != 0)
        *(struct function_change *)cli_need(
            anp_append(&changes->all, &changes->count, sizeof change)) = change;
}

static struct function_changes find_changes(const char *event)
{
    json_t *const sums[SIDES] = {json_object_get(gathered[BEFORE], event),
                                 json_object_get(gathered[AFTER], event)};
    struct function_changes changes = {NULL, 0};
    const char *name;
    json_t *value;

    if (!sums[AFTER])
        return changes;
    json_object_foreach(sums[BEFORE], name, value) add_change(&changes, sums, name);
    json_object_foreach(sums[AFTER], name, value) if (!json_object_get(sums[BEFORE], name))
        add_change(&changes, sums, name);
    if (!changes.all)
        return changes;
    qsort(changes.all, changes.count, sizeof *changes.all, by_size);
    while (changes.count > MOST_NAMED || fabs(difference(&changes.all[changes.count - 1])) <
                                             least_share * fabs(difference(changes.all)))
        changes.count--;
    return changes;
}

/* In Markdown the lines are indented, which makes them code, so no name can be taken for markup. */
void report_write_functions(bool as_markdown)
{
    const char *indent = as_markdown ? "    " : "";
    const char *event;
    json_t *sums;

    json_object_foreach(gathered[BEFORE], event, sums)
    {
        const struct function_changes changes = find_changes(event);

        if (!changes.count)
            continue;
        printf("\n%sThe functions that changed most in ", indent);
        cli_print_plain(stdout, event);
        printf(":\n%s%15s %15s %15s  function\n", indent, "before", "after", "change");
        for (const struct function_change *at = changes.all; at < changes.all + changes.count;
             at++) {
            printf("%s%15.0f %15.0f %+15.0f  ", indent, at->sides[BEFORE], at->sides[AFTER],
                   difference(at));
            cli_print_plain(stdout, at->name);
            putchar('\n');
        }
        free(changes.all);
    }
}

void report_put_functions(struct anp_json *json)
{
    enum { DIGITS = 17 };
    const char *event;
    json_t *sums;

    if (!gathered[BEFORE] || !gathered[AFTER])
        return;
    anp_json_rows(json, "functions");
    json_object_foreach(gathered[BEFORE], event, sums)
    {
        const struct function_changes changes = find_changes(event);

        for (size_t i = 0; i < changes.count; i++) {
            anp_json_object(json, NULL);
            anp_json_text(json, "name", changes.all[i].name);
            anp_json_text(json, "measure", event);
            anp_json_real(json, "before", changes.all[i].sides[BEFORE], DIGITS);
            anp_json_real(json, "after", changes.all[i].sides[AFTER], DIGITS);
            anp_json_end(json);
        }
        free(changes.all);
    }
    anp_json_end(json);
}
