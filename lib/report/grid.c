#include "lib/report/grid.h"
#include "lib/report/escape.h"
#include <inttypes.h>
#include <string.h>

enum { LINE_WIDTH = 100, WIDEST_TREE = 60, GAP = 2 };

static int indent_of(const struct anp_node *node)
{
    return GAP * (node->depth - 1);
}

static int at_least(int width, int other)
{
    return other > width ? other : width;
}

static const struct anp_node *next_shown(const struct anp_node *node)
{
    while ((node = anp_node_next(node)) && node->is_hidden)
        continue;
    return node;
}

static int measure(const char *heading, const struct anp_node *root,
                   struct anp_grid_column *columns, size_t count)
{
    int tree = anp_put_text(NULL, heading);
    anp_cell_text text;

    for (size_t i = 0; i < count; i++)
        columns[i].width = anp_put_text(NULL, columns[i].title);
    for (const struct anp_node *node = root; (node = next_shown(node));) {
        const int width = indent_of(node) + anp_put_text(NULL, node->name);

        if (width <= WIDEST_TREE)
            tree = at_least(tree, width);
        for (size_t i = 0; i < count; i++) {
            columns[i].fill(&columns[i], node, text);
            columns[i].width = at_least(columns[i].width, anp_put_text(NULL, text));
        }
    }
    return tree;
}

/* A NULL node stands for the titles. A name that is too long gets a line of its own. */
static void write_line(FILE *stream, const char *name, const struct anp_node *node, int tree,
                       const struct anp_grid_column *columns, size_t count)
{
    const int indent = node ? indent_of(node) : 0;
    anp_cell_text filled;

    anp_print(stream, "%*s", indent, "");

    const int used = indent + anp_put_text(stream, name);
    anp_print(stream, "%s%*s", used > tree ? "\n" : "", used > tree ? tree : tree - used, "");
    for (size_t i = 0; i < count; i++) {
        const char *text = node ? filled : columns[i].title;

        if (node)
            columns[i].fill(&columns[i], node, filled);
        if (*text || i + 1 < count)
            anp_print(stream, "%*s", GAP + columns[i].width - anp_put_text(NULL, text), "");
        anp_put_text(stream, text);
    }
    anp_print(stream, "\n");
}

void anp_write_grid(FILE *stream, const char *heading, const struct anp_node *root,
                    struct anp_grid_column *columns, size_t count)
{
    const int tree = measure(heading, root, columns, count);

    while (count > 0) {
        int width = tree + GAP + columns[0].width;
        size_t shown = 1;

        while (shown < count && width + GAP + columns[shown].width <= LINE_WIDTH)
            width += GAP + columns[shown++].width;
        anp_print(stream, "\n");
        write_line(stream, heading, NULL, tree, columns, shown);
        for (const struct anp_node *node = root; (node = next_shown(node));)
            write_line(stream, node->name, node, tree, columns, shown);
        columns += shown;
        count -= shown;
    }
}

static void format_time(anp_cell_text text, const char *mark, double nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;

    for (; unit < 3 && nanoseconds >= 1000; unit++)
        nanoseconds /= 1000;
    (void)snprintf(text, sizeof(anp_cell_text), "%s%.*f %s", mark, unit ? 2 : 0, nanoseconds,
                   units[unit]);
}

static void format_whole(anp_cell_text text, const char *mark, int64_t count)
{
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%" PRId64, count);

    text = stpcpy(text, mark);
    for (int i = 0; i < length; i++) {
        if (i > (count < 0) && (length - i) % 3 == 0)
            *text++ = ',';
        *text++ = digits[i];
    }
    *text = '\0';
}

void anp_format_count(anp_cell_text text, int64_t count, const anypapi_count_info *event)
{
    const char *mark = event && anp_is_estimate(event) ? "~" : "";

    if (count == ANP_MISSING)
        (void)snprintf(text, sizeof(anp_cell_text), ANP_NOT_AVAILABLE);
    else if (event && strcmp(event->unit, "ns") == 0)
        format_time(text, mark, (double)count * event->scale);
    else if (event && event->scale != 1)
        (void)snprintf(text, sizeof(anp_cell_text), "%s%.6g %.16s", mark,
                       (double)count * event->scale, event->unit);
    else
        format_whole(text, mark, count);
}

void anp_format_mean(anp_cell_text text, double mean, const anypapi_count_info *event)
{
    enum { SMALL = 1000 }; /* a mean below this keeps its fraction */
    const char *mark = event && anp_is_estimate(event) ? "~" : "";
    const double size = mean < 0 ? -mean : mean;

    if (event && strcmp(event->unit, "ns") == 0 && size * event->scale >= SMALL)
        format_time(text, mark, mean * event->scale);
    else if (event && (event->scale != 1 || strcmp(event->unit, "ns") == 0))
        (void)snprintf(text, sizeof(anp_cell_text), "%s%.4g %.16s", mark, mean * event->scale,
                       event->unit);
    else if (size < SMALL || size >= 0x1p63)
        anp_format_metric(text, *mark ? ANYPAPI_METRIC_ESTIMATED : ANYPAPI_METRIC_MEASURED, mean,
                          "");
    else
        format_whole(text, mark, (int64_t)(mean < 0 ? mean - 0.5 : mean + 0.5));
}

void anp_format_metric(anp_cell_text text, int result, double value, const char *unit)
{
    const double size = value < 0 ? -value : value;

    if (result == ANYPAPI_METRIC_NOT_AVAILABLE)
        (void)snprintf(text, sizeof(anp_cell_text), ANP_NOT_AVAILABLE);
    else
        (void)snprintf(text, sizeof(anp_cell_text),
                       size == 0 || (size >= 0.1 && size < 1e12) ? "%s%.2f%s" : "%s%.3g%s",
                       result == ANYPAPI_METRIC_ESTIMATED ? "~" : "", value, unit);
}
