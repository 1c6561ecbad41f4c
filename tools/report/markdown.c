/* A comparison for a pull request, in GitHub's Markdown. */
#include "lib/report/escape.h"
#include "tools/report/report.h"

static void put_path(const struct anp_node *node)
{
    char *path = report_word_path(node);

    anp_put_markdown(stdout, path);
    free(path);
}

static void write_verdict(const struct comparison *comparison)
{
    printf("**%s**\n\n", comparison->breach_count ? "Past a limit:" : "Within every limit.");
    for (size_t i = 0; i < comparison->breach_count; i++) {
        const struct breach *breach = &comparison->breaches[i];

        printf("- ");
        anp_put_markdown(stdout, breach->limit);
        if (breach->node) {
            printf(" in ");
            put_path(breach->node);
        }
        printf(": ");
        anp_put_markdown(stdout, breach->text);
        printf("\n%s", i + 1 == comparison->breach_count ? "\n" : "");
    }
}

/* Two of the "~" that mark estimates would strike out the text between them. */
static void put_cell(const char *text, bool bold)
{
    const char *stars = bold ? "**" : "";

    printf(" | %s", stars);
    for (; *text; text++)
        printf(*text == '~' ? "\\%c" : "%c", *text);
    printf("%s", stars);
}

/* A scaled count ends with its unit, which comes from the file. */
static void put_figure(const struct figure *figure, enum measure_kind kind)
{
    anp_cell_text text;

    report_word_figure(text, figure, kind);
    if (!figure->event || figure->event->scale == 1) {
        put_cell(text, false);
    } else {
        printf(" | ");
        anp_put_markdown(stdout, text);
    }
}

static void write_row(const struct anp_node *node, const struct measure *measure,
                      const struct change *change)
{
    anp_cell_text text;

    printf("| ");
    put_path(node);
    printf(" | ");
    anp_put_markdown(stdout, measure->label);
    put_figure(&change->sides[BEFORE], measure->kind);
    put_figure(&change->sides[AFTER], measure->kind);
    report_word_percent(text, change, 1);
    put_cell(text, change->breaks_limit);
    report_word_remark(text, change);
    put_cell(text, false);
    printf(" |\n");
}

void report_write_markdown(const struct comparison *comparison)
{
    if (comparison->has_limits)
        write_verdict(comparison);
    report_write_basis(comparison);
    printf("%s| Region | Measure | Before | After | Change | Note |\n|---|---|--:|--:|--:|---|\n",
           comparison->simulated || report_has_repeats(comparison) ? "\n" : "");
    for (const struct anp_node *node = &comparison->sides[BEFORE]->summary.root;
         (node = anp_node_next(node));)
        for (size_t i = 0; i < comparison->measure_count; i++)
            write_row(node, &comparison->measures[i], report_change(comparison, node, i));
}
