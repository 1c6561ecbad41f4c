/* --flat. Under OpenMP a region has a parent in the first thread, and none in the others. */
#include "tools/report/report.h"

/* In recursion, the outermost call that finished holds the others' counts already. */
static bool is_inside_itself(const anypapi_results *results, const struct anp_row *row)
{
    for (int32_t above = row->parent; above >= 0; above = results->rows[above].parent)
        if (results->rows[above].calls > 0 && strcmp(results->rows[above].name, row->name) == 0)
            return true;
    return false;
}

/* Folded threads do not tell which of them ran both paths, so their spread is lost. */
static void merge(struct anp_row *first, struct anp_row *row, size_t columns)
{
    for (size_t i = 0; i < columns; i++) {
        first->totals[i] = anp_merge_totals(&first->totals[i], &row->totals[i]);
        if (first->ranges)
            first->ranges[i] = (struct anp_range){ANP_MISSING, ANP_MISSING};
    }
    first->calls = anp_plus(first->calls, row->calls);
    first->members = first->members > row->members ? first->members : row->members;
    row->calls = 0;
}

void report_flatten(anypapi_results *results)
{
    const size_t columns = results->event_count + 1;
    void *firsts = NULL;

    for (size_t r = 0; r < results->row_count; r++)
        for (size_t i = 0; i < columns && is_inside_itself(results, &results->rows[r]); i++)
            results->rows[r].totals[i].inclusive = 0;
    for (size_t r = 0; r < results->row_count; r++) {
        struct anp_row *row = &results->rows[r];

        row->parent = -1;
        if (row->calls == 0)
            continue;

        size_t *first = report_number(&firsts, cli_format("%u %s", row->thread, row->name));
        if (*first)
            merge(&results->rows[*first - 1], row, columns);
        else
            *first = r + 1;
    }
    report_free_numbers(firsts);
}
