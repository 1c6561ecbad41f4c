#include "tools/report/report.h"
#include <fnmatch.h>
#include <math.h>

#define FLOOR "floor="

static bool parse_size(const char *text, double *size)
{
    return anp_parse_double(text, size) && isfinite(*size) && !signbit(*size);
}

static bool parse_percent(const char *text, double *percent)
{
    const bool falls = *text == '-';

    if (!parse_size(text + (falls || *text == '+'), percent))
        return false;
    *percent = falls ? -*percent : *percent;
    return true;
}

/* `text` is what follows the per cent sign. */
static bool parse_floor(char *text, double *floor)
{
    if (*text != ',')
        return !*text;
    text = anp_trim(text + 1);
    return anp_starts_with(text, FLOOR) && parse_size(anp_trim(text + strlen(FLOOR)), floor);
}

/* Counts the characters that are not wildcards. Returns what is wrong with the glob, or NULL. */
static const char *study_glob(struct limit *limit)
{
    for (const char *at = limit->region; *at; at++) {
        limit->fixed_letters += !strchr("*?[", *at);
        if (*at == '[' && !(at = strchr(at, ']')))
            return "its region has a [ with no ]. Write \\[ for a bracket";
        if (*at == '\\' && !*++at)
            return "its region ends with a backslash. Write \\\\ for one";
    }
    return NULL;
}

/* An event's name may hold "=", and a region's anything. Returns what is wrong, or NULL. */
static const char *take_apart(char *text, struct limit *limit)
{
    char *sign = strrchr(text, '%');
    char *equals = sign ? memrchr(text, '=', (size_t)(sign - text)) : NULL;

    if (!equals)
        return "it lacks = and a percentage with its % sign";
    *sign = *equals = '\0';
    if (!parse_percent(anp_trim(equals + 1), &limit->percent))
        return "its percentage is not a number such as 2, 0.5 or -5";
    if (!parse_floor(anp_trim(sign + 1), &limit->floor))
        return "only ,floor=NUMBER may follow its percentage";

    char *at = strchr(text, '@');
    if (at) {
        *at = '\0';
        limit->region = anp_trim(at + 1);
    }
    if (!*anp_trim(text))
        return "it names no event or metric";
    if (at && !*limit->region)
        return "it names no region after its @";
    return at ? study_glob(limit) : NULL;
}

bool report_parse_limit(const char *text, struct limit *limit)
{
    *limit =
        (struct limit){.text = text, .measure = cli_format("%s", text + strspn(text, ANP_SPACES))};

    const char *mistake = take_apart(limit->measure, limit);
    if (mistake)
        (void)cli_usage_error("the limit \"%s\" is wrong: %s. A limit is "
                              "EVENT[@REGION]=PERCENT%%[,floor=NUMBER], as instructions=0.5%% is.",
                              text, mistake);
    return !mistake;
}

static void add_breach(struct comparison *comparison, const struct limit *limit,
                       const struct anp_node *node, char *text)
{
    struct breach *breach =
        cli_need(anp_append(&comparison->breaches, &comparison->breach_count, sizeof *breach));

    *breach = (struct breach){limit->text, node, text};
}

static char *list_measures(const struct comparison *comparison)
{
    char *list = cli_format("it is in neither side, which have");

    for (size_t i = 0; i < comparison->measure_count; i++)
        cli_append(&list, i ? ", " : " ", comparison->measures[i].name);
    return list;
}

/* How specific the limit is to the region: the higher, the more. 0 if it is not about it. */
static size_t specificity(const struct limit *limit, const struct anp_node *node, const char *path)
{
    if (!limit->region)
        return 1;
    if (strcmp(limit->region, path) == 0)
        return SIZE_MAX;
    if (strcmp(limit->region, node->name) == 0)
        return SIZE_MAX - 1;
    return fnmatch(limit->region, node->name, 0) == 0 || fnmatch(limit->region, path, 0) == 0
               ? 2 + limit->fixed_letters
               : 0;
}

/* From 0, the percentage is infinite. */
static bool is_past(const struct limit *limit, const struct change *change)
{
    if (change->sides[BEFORE].result == ANYPAPI_METRIC_NOT_AVAILABLE ||
        change->sides[AFTER].result == ANYPAPI_METRIC_NOT_AVAILABLE)
        return true;
    if (fabs(change->difference) < limit->floor)
        return false;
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

/* Why no change of the measure would mean anything, or NULL. The caller frees it. */
static char *find_obstacle(const struct comparison *comparison, int measure,
                           const struct anp_node **node)
{
    if (measure < 0)
        return list_measures(comparison);
    if (comparison->measures[measure].mismatch)
        return cli_format("the two sides differ in %s", comparison->measures[measure].mismatch);
    if (comparison->simulated && strcmp(comparison->simulated, "both") != 0)
        return cli_format("one side is simulated, and the other is measured");
    return report_find_missing_work(comparison, node);
}

static void judge(struct comparison *comparison, const struct limit *limit,
                  const struct anp_node *node)
{
    struct change *change = report_change(comparison, node, (size_t)limit->found);
    char *failure = report_find_missing_work_in(comparison, node);

    /* A region with no calls before that has come this far is new, and allowed. */
    if (!failure && node->calls && is_past(limit, change))
        failure = describe(change, comparison->measures[limit->found].kind);
    if (!failure)
        return;
    change->breaks_limit = true;
    add_breach(comparison, limit, node, failure);
}

/* A limit on a rise and one on a fall do not compete. */
static bool is_overruled(const struct limit *limit, const struct limit *all, size_t count,
                         const struct anp_node *node, const char *path)
{
    const size_t own = specificity(limit, node, path);

    for (const struct limit *other = all; other < all + count; other++)
        if (other->found == limit->found && !signbit(other->percent) == !signbit(limit->percent) &&
            specificity(other, node, path) > own)
            return true;
    return false;
}

/* A region's counts hold those of the regions inside it, so work must not go missing there. */
static void check_inner_region(struct comparison *comparison, const struct limit *limit,
                               const struct anp_node *node)
{
    char *failure = node->calls ? report_find_missing_work_in(comparison, node) : NULL;

    if (failure)
        add_breach(comparison, limit, node, failure);
}

static void apply(struct comparison *comparison, const struct limit *limit, const struct limit *all,
                  size_t count)
{
    const struct anp_node *culprit = NULL;
    char *obstacle = find_obstacle(comparison, limit->found, &culprit);
    bool has_region = false;
    int covered_depth = 0; /* of the outermost region around this one that the limit covers */

    if (obstacle) {
        add_breach(comparison, limit, culprit, obstacle);
        return;
    }
    for (const struct anp_node *node = report_root(comparison); (node = anp_node_next(node));) {
        char *path = report_word_path(node);
        /* A region that was still open at exit on both sides has nothing to compare. */
        const bool applies = (node->calls || comparison->partners[node->number]->calls) &&
                             specificity(limit, node, path);

        has_region |= applies;
        if (!covered_depth || node->depth <= covered_depth)
            covered_depth = applies ? node->depth : 0;
        else if (!applies)
            check_inner_region(comparison, limit, node);
        if (applies && !is_overruled(limit, all, count, node, path))
            judge(comparison, limit, node);
        free(path);
    }
    if (!has_region)
        add_breach(comparison, limit, NULL,
                   cli_format("neither side has a finished call%s",
                              limit->region ? " of that region" : ""));
}

void report_apply_limits(struct comparison *comparison, struct limit *limits, size_t count)
{
    comparison->has_limits = count > 0;
    for (struct limit *limit = limits; limit < limits + count; limit++) {
        limit->found = report_find_measure(comparison, limit->measure);
        if (limit->found >= 0)
            comparison->measures[limit->found].is_limited = true;
    }
    for (size_t i = 0; i < count; i++)
        apply(comparison, &limits[i], limits, count);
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
