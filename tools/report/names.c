/* The names that the user gives, against those that the results have. */
#include "lib/base/formula.h"
#include "lib/base/terms.h"
#include "lib/report/escape.h"
#include "tools/report/report.h"
#include <stdarg.h>

bool report_say(const char *format, ...)
{
    va_list arguments;
    char *message = NULL;

    va_start(arguments, format);
    if (vasprintf(&message, format, arguments) < 0)
        cli_need(NULL);
    va_end(arguments);
    anp_print(stderr, "anypapi report: ");
    anp_put_text(stderr, message);
    anp_print(stderr, "\n");
    free(message);
    return false;
}

int report_fit_of_name(const char *name, const char *event, const char *label)
{
    const char *modifiers = event + anp_name_without_modifiers(event);

    if (strcmp(name, event) == 0)
        return 4;
    if (strcmp(name, label) == 0)
        return 3;
    if (anp_name_means(event, name, ""))
        return 2;
    return anp_name_means(event, name, modifiers) || anp_name_means(label, name, "");
}

int report_find_column(const struct anp_summary *summary, const char *name)
{
    int found = -1, best = 0;

    for (size_t i = 0; i <= summary->about.event_count; i++) {
        const int fit =
            report_fit_of_name(name, anp_summary_column(summary, i)->name, summary->labels[i]);

        found = fit > best ? (int)i : found;
        best = fit > best ? fit : best;
    }
    return found;
}

int report_find_measure(const struct comparison *comparison, const char *name)
{
    int found = -1, best = 0;

    for (size_t i = 0; i < comparison->measure_count; i++) {
        const struct measure *measure = &comparison->measures[i];
        const int fit = report_fit_of_name(name, measure->name, measure->label);

        found = fit > best ? (int)i : found;
        best = fit > best ? fit : best;
    }
    return found;
}

bool report_lacks_column(const struct anp_summary *summary, const char *name)
{
    char *columns = report_list_columns(summary);

    report_say("the results have no event \"%s\". They have %s.", name, columns);
    free(columns);
    return false;
}

char *report_list_columns(const struct anp_summary *summary)
{
    char *list = NULL;

    for (size_t i = 0; i <= summary->about.event_count; i++)
        cli_append(&list, ", ", anp_summary_column(summary, i)->name);
    return list;
}

/* As a formula finds it, which is under other spellings too. */
static bool is_recorded(const struct anp_summary *summary, const char *name, size_t length)
{
    char *text = cli_format("x = %.*s", (int)length, name);
    anypapi_metrics *alone = anypapi_metrics_parse(text);
    const bool found = alone && anp_summary_serves(summary, alone, 0);

    anypapi_metrics_free(alone);
    free(text);
    return found;
}

static bool lacks_spaces(const struct anp_summary *summary, const char *name)
{
    for (const char *sign = strchr(name, '-'); sign; sign = strchr(sign + 1, '-'))
        if (is_recorded(summary, name, (size_t)(sign - name)))
            return true;
    return anp_name_holds_operator(name);
}

/* A metric whose events are all there has no value only for what it divides by. */
static bool check_inputs(const anypapi_metric_info *metric, const struct anp_summary *summary)
{
    struct anp_formula *formula = NULL;
    bool valid = true;

    if (anp_formula_compile(metric->formula, &formula) < 0)
        cli_need(NULL);
    for (size_t i = 0; valid && i < formula->input_count; i++) {
        const char *name = formula->inputs[i];

        if (is_recorded(summary, name, strlen(name)))
            continue;

        char *columns = report_list_columns(summary);
        valid = report_say("the metric \"%s\" needs \"%s\", and the results have only %s.%s",
                           metric->name, name, columns,
                           lacks_spaces(summary, name) ? " " ANP_SPACE_ADVICE : "");
        free(columns);
    }
    anp_formula_free(formula);
    return valid;
}

bool report_check_metrics(const anypapi_metrics *metrics, const struct anp_summary *first,
                          const struct anp_summary *second)
{
    bool valid = true;

    for (size_t i = 0; i < anypapi_metrics_size(metrics); i++) {
        const anypapi_metric_info metric = anp_metric_info(metrics, i);

        if (!anp_summary_serves(first, metrics, i) && !anp_summary_serves(second, metrics, i))
            valid &= check_inputs(&metric, first);
    }
    return valid;
}
