#include "tools/report/report.h"
#include <math.h>

static bool parse_percent(char *text, double *percent)
{
    const size_t length = strlen(text);

    if (length == 0 || text[length - 1] != '%')
        return false;
    text[length - 1] = '\0';
    text = anp_trim(text);

    const bool falls = *text == '-';
    if (!anp_parse_double(text + (falls || *text == '+'), percent) || !isfinite(*percent) ||
        signbit(*percent))
        return false;
    *percent = falls ? -*percent : *percent;
    return true;
}

/* An event's name may hold "=", and a region's anything. */
bool report_parse_limit(const char *text, struct limit *limit)
{
    char *copy = cli_format("%s", text + strspn(text, ANP_SPACES));
    char *equals = strrchr(copy, '=');

    *limit = (struct limit){.text = text, .measure = copy};
    if (equals)
        *equals = '\0';

    char *at = strchr(copy, '@');
    if (at) {
        *at = '\0';
        limit->region = anp_trim(at + 1);
    }
    if (equals && *anp_trim(copy) && (!at || *limit->region) &&
        parse_percent(anp_trim(equals + 1), &limit->percent))
        return true;
    (void)cli_usage_error("the limit \"%s\" is not EVENT=PERCENT%% or EVENT@REGION=PERCENT%%, as "
                          "instructions=0.5%% is.",
                          text);
    return false;
}

static void add_breach(struct comparison *comparison, const struct limit *limit,
                       const struct anp_node *node, char *text)
{
    struct breach *breach =
        cli_need(anp_append(&comparison->breaches, &comparison->breach_count, sizeof *breach));

    *breach = (struct breach){limit->text, node, text};
}

static int find_measure(const struct comparison *comparison, const char *name)
{
    int found = -1;

    for (size_t i = comparison->measure_count; i-- > 0;) {
        if (strcmp(comparison->measures[i].label, name) == 0 && found < 0)
            found = (int)i;
        if (strcmp(comparison->measures[i].name, name) == 0)
            found = (int)i;
    }
    return found;
}

static char *list_measures(const struct comparison *comparison)
{
    char *list = cli_format("it is in neither side, which have");

    for (size_t i = 0; i < comparison->measure_count; i++)
        cli_append(&list, i ? ", " : " ", comparison->measures[i].name);
    return list;
}

/* A region that was still open at exit on both sides has nothing to compare. */
static bool applies(const struct comparison *comparison, const struct limit *limit,
                    const struct anp_node *node)
{
    const struct change *calls = report_change(comparison, node, 0);

    if (!limit->region)
        return calls->sides[BEFORE].runs || calls->sides[AFTER].runs;

    char *path = report_word_path(node);
    const bool matches = strcmp(limit->region, node->name) == 0 || strcmp(limit->region, path) == 0;
    free(path);
    return matches;
}

/* From 0, the percentage is infinite. */
static bool is_past(const struct limit *limit, const struct change *change)
{
    if (change->sides[BEFORE].result == ANYPAPI_METRIC_NOT_AVAILABLE ||
        change->sides[AFTER].result == ANYPAPI_METRIC_NOT_AVAILABLE)
        return true;
    return signbit(limit->percent) ? change->percent < limit->percent
                                   : change->percent > limit->percent;
}

static char *describe(const struct change *change, enum measure_kind kind)
{
    anp_cell_text before;
    anp_cell_text after;
    anp_cell_text percent;
    anp_cell_text remark;

    report_word_figure(before, &change->sides[BEFORE], kind);
    report_word_figure(after, &change->sides[AFTER], kind);
    report_word_percent(percent, change, 2);
    report_word_remark(remark, change);
    if (change->result == ANYPAPI_METRIC_NOT_AVAILABLE)
        return cli_format("%s, from %s to %s", remark, before, after);
    return cli_format("%s, from %s to %s%s%s", percent, before, after, *remark ? ", " : "", remark);
}

static double ranks_per_run(const struct report *side)
{
    return (double)side->runs.ranks / (double)side->runs.count;
}

/* Work that was not done, or not recorded, would pass for an improvement. */
static char *find_gap(const struct report *before, const struct report *after)
{
    if (before->lacks_files || after->lacks_files)
        return cli_format("a file was skipped");
    if (before->exit_status != after->exit_status)
        return cli_format("the command exited with %lld before and %lld after",
                          (long long)before->exit_status, (long long)after->exit_status);
    if (ranks_per_run(after) < ranks_per_run(before) && ranks_per_run(before) > 1)
        return cli_format("the ranks per run fell from %g to %g", ranks_per_run(before),
                          fmax(ranks_per_run(after), 1));
    return NULL;
}

/* Why no change of the measure would mean anything, or NULL. The caller frees it. */
static char *find_obstacle(const struct comparison *comparison, int measure)
{
    if (measure < 0)
        return list_measures(comparison);
    if (comparison->measures[measure].mismatch)
        return cli_format("the two sides differ in %s", comparison->measures[measure].mismatch);
    if (comparison->simulated && strcmp(comparison->simulated, "both") != 0)
        return cli_format("one side is simulated, and the other is measured");
    return find_gap(comparison->sides[BEFORE], comparison->sides[AFTER]);
}

void report_apply_limit(struct comparison *comparison, const struct limit *limit)
{
    const int measure = find_measure(comparison, limit->measure);
    char *obstacle = find_obstacle(comparison, measure);
    bool has_region = false;

    comparison->has_limits = true;
    if (obstacle) {
        add_breach(comparison, limit, NULL, obstacle);
        return;
    }
    for (const struct anp_node *node = &comparison->sides[BEFORE]->summary.root;
         (node = anp_node_next(node));) {
        struct change *change = report_change(comparison, node, (size_t)measure);

        if (!applies(comparison, limit, node))
            continue;
        has_region = true;
        if (is_past(limit, change)) {
            change->breaks_limit = true;
            add_breach(comparison, limit, node,
                       describe(change, comparison->measures[measure].kind));
        } else if (change->sides[AFTER].unfinished && !change->sides[BEFORE].unfinished) {
            add_breach(comparison, limit, node,
                       cli_format("a call is unfinished after, and so in no total"));
        }
    }
    if (!has_region)
        add_breach(
            comparison, limit, NULL,
            cli_format("neither side has %s", limit->region ? "that region" : "a finished call"));
}

void report_name_breaches(const struct comparison *comparison)
{
    (void)fflush(stdout);
    for (size_t i = 0; i < comparison->breach_count; i++) {
        const struct breach *breach = &comparison->breaches[i];
        char *path = breach->node ? report_word_path(breach->node) : NULL;

        report_say("the limit %s fails%s%s: %s.", breach->limit, path ? " in " : "",
                   anp_or_empty(path), breach->text);
        free(path);
    }
}
