/* A comparison for a pull request, in GitHub's Markdown: what failed, what changed, and the rest.
 */
#include "lib/report/escape.h"
#include "tools/report/report.h"
#include <math.h>

/*
 * GitHub refuses a comment of more than 65,536 characters. No entry begins once the text has grown
 * to its part's limit, and names are cut so that an entry has a few thousand bytes at most.
 */
enum { END_OF_BREACHES = 15000, END_OF_CHANGES = 30000, END_OF_REST = 45000, LONGEST_TEXT = 200 };
enum { USUAL_ROWS = 10 };

struct row {
    const struct anp_node *node;
    const struct measure *measure;
    const struct change *change;
    int rank; /* the lower, the earlier */
    bool is_news;
};

/* The end of a path tells most. A cut is never inside a character of UTF-8. */
static void put_text(FILE *out, const char *text)
{
    const size_t length = strlen(text);
    const char *tail = length > LONGEST_TEXT ? text + length - LONGEST_TEXT : text;

    while (tail != text && (*tail & 0xC0) == 0x80)
        tail++;
    anp_print(out, "%s", tail == text ? "" : "...");
    anp_put_markdown(out, tail);
}

static void put_path(FILE *out, const struct anp_node *node)
{
    char *path = report_word_path(node);

    put_text(out, path);
    free(path);
}

static void write_verdict(FILE *out, const struct comparison *comparison, size_t most)
{
    const size_t count = comparison->breach_count;
    size_t i = 0;

    anp_print(out, "**%s**\n\n", count ? "Past a limit:" : "Within every limit.");
    for (; i < count && i < most && ftell(out) < END_OF_BREACHES; i++) {
        const struct breach *breach = &comparison->breaches[i];

        anp_print(out, "- ");
        put_text(out, breach->limit);
        if (breach->node) {
            anp_print(out, " in ");
            put_path(out, breach->node);
        }
        anp_print(out, ": ");
        put_text(out, breach->text);
        anp_print(out, "\n");
    }
    if (i < count)
        anp_print(out, "- and %zu more\n", count - i);
    anp_print(out, "%s", count ? "\n" : "");
}

/* Two of the "~" that mark estimates would strike out the text between them. */
static void put_own_words(FILE *out, const char *text)
{
    for (; *text; text++)
        anp_print(out, *text == '~' ? "\\%c" : "%c", *text);
}

/* A scaled count ends with its unit, which comes from the file. */
static void put_figure(FILE *out, const struct figure *figure, enum measure_kind kind)
{
    anp_cell_text text;

    report_word_figure(text, figure, kind);
    (figure->event && figure->event->scale != 1 ? put_text : put_own_words)(out, text);
}

/* `gaps` has what comes before each of the six cells, and after the last. */
static void write_row(FILE *out, const struct row *row, const char *const *gaps)
{
    anp_cell_text text;

    anp_print(out, "%s", *gaps++);
    put_path(out, row->node);
    anp_print(out, "%s", *gaps++);
    put_text(out, row->measure->label);
    for (enum side side = BEFORE; side < SIDES; side++) {
        anp_print(out, "%s", *gaps++);
        put_figure(out, &row->change->sides[side], row->measure->kind);
    }
    report_word_percent(text, row->change, 1);
    anp_print(out, row->change->breaks_limit ? "%s**" : "%s", *gaps++);
    put_own_words(out, text);
    anp_print(out, row->change->breaks_limit ? "**%s" : "%s", *gaps++);
    report_word_remark(text, row->change);
    put_own_words(out, text);
    anp_print(out, "%s", *gaps);
}

/* Where counts are per item, how many calls and items there were is the harness's choice. */
static bool is_news(const struct comparison *comparison, const struct row *row)
{
    const struct anp_node *later = comparison->partners[row->node->number];

    if (row->change->breaks_limit)
        return true;
    if (!row->node->calls || !later->calls)
        return row->measure == &comparison->measures[comparison->leading_measure];
    if (row->measure->kind <= MEASURE_ITEMS && row->node->items && later->items)
        return false;
    return !row->change->is_within_spread && fabs(report_size_of_change(row->change)) >= 0.05;
}

static int by_interest(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    const double first = fabs(report_size_of_change(a->change));
    const double second = fabs(report_size_of_change(b->change));

    if (a->is_news != b->is_news)
        return a->is_news ? -1 : 1;
    if (a->rank != b->rank)
        return a->rank - b->rank;
    if (first != second)
        return first > second ? -1 : 1;
    return (a->change > b->change) - (a->change < b->change);
}

/* A measure that neither side has in a region says nothing. */
static struct row *list_rows(const struct comparison *comparison, size_t *count)
{
    struct row *rows = NULL;

    for (const struct anp_node *node = report_root(comparison); (node = anp_node_next(node));) {
        for (size_t i = 0; i < comparison->measure_count; i++) {
            struct row row = {node, &comparison->measures[i], report_change(comparison, node, i),
                              .rank = 3};

            if (isnan(report_size_of_change(row.change)))
                continue;
            if (row.change->breaks_limit)
                row.rank = 0;
            else if (i == comparison->leading_measure || row.measure->is_limited)
                row.rank = i == comparison->leading_measure ? 1 : 2;
            row.is_news = is_news(comparison, &row);
            *(struct row *)cli_need(anp_append(&rows, count, sizeof row)) = row;
        }
    }
    if (rows)
        qsort(rows, *count, sizeof *rows, by_interest);
    return rows;
}

/* Returns how many rows it has shown. */
static size_t write_changes(FILE *out, const struct row *rows, size_t count)
{
    static const char *const gaps[] = {"| ", " | ", " | ", " | ", " | ", " | ", " |\n"};
    size_t i = 0;

    for (; i < count && rows[i].is_news && ftell(out) < END_OF_CHANGES; i++) {
        if (i == 0)
            anp_print(out, "| Region | Measure | Before | After | Change | Note |\n"
                           "|---|---|--:|--:|--:|---|\n");
        write_row(out, &rows[i], gaps);
    }
    if (i == 0)
        anp_print(out, "No figure changed by more than 0.05%% and its spread.\n");
    return i;
}

/* One paragraph, so that the text stays short also where it is read as it is, as in a job's log. */
static void write_rest(FILE *out, const struct row *rows, size_t count)
{
    static const char *const gaps[] = {"", " ", ": ", " to ", ", ", " ", "<br>"};
    size_t changed = 0, i = 0;

    while (changed < count && rows[changed].is_news)
        changed++;
    anp_print(out, "\n<details><summary>%zu more, of which %zu changed</summary>\n\n", count,
              changed);
    for (; i < count && ftell(out) < END_OF_REST; i++)
        write_row(out, &rows[i], gaps);
    if (i < count)
        anp_print(out, "There is no room for the last %zu. `--csv` prints all.", count - i);
    anp_print(out, "\n</details>\n");
}

void report_write_markdown(const struct comparison *comparison, size_t top)
{
    const size_t most = top ? top : USUAL_ROWS;
    char *text = NULL;
    size_t length = 0, count = 0;
    FILE *out = cli_need(open_memstream(&text, &length));
    struct row *rows = list_rows(comparison, &count);

    if (comparison->has_limits)
        write_verdict(out, comparison, most);
    if (report_write_basis(out, comparison))
        anp_print(out, "\n");

    const size_t shown = write_changes(out, rows, count < most ? count : most);
    if (shown < count)
        write_rest(out, rows + shown, count - shown);
    if (ferror(out) || fclose(out) != 0)
        cli_need(NULL);
    (void)fwrite(text, 1, length, stdout);
    free(text);
    free(rows);
}
