/* An explanation for people. */
#include "lib/report/model.h"
#include "tools/explain/explain.h"

enum { LABEL_WIDTH = 13 };

static void print_line(const char *label, const char *lead, const char *text)
{
    printf("  %-*s%s", LABEL_WIDTH, label, lead);
    cli_print_plain(stdout, text);
    putchar('\n');
}

static void print_attr(const struct perf_event_attr *attr)
{
    const struct attr_flags flags = explain_flags(attr);

    printf("  %*s  type=%u config=0x%llx", LABEL_WIDTH, "", attr->type,
           (unsigned long long)attr->config);
    if (attr->type == PERF_TYPE_BREAKPOINT) {
        printf(" bp_type=%u bp_addr=0x%llx bp_len=%llu", attr->bp_type,
               (unsigned long long)attr->bp_addr, (unsigned long long)attr->bp_len);
    } else {
        if (attr->config1)
            printf(" config1=0x%llx", (unsigned long long)attr->config1);
        if (attr->config2)
            printf(" config2=0x%llx", (unsigned long long)attr->config2);
    }
    for (const struct attr_flag *flag = flags.all; flag->name; flag++)
        if (flag->set)
            printf(" %s", flag->name);
    putchar('\n');
}

static void print_backend(const struct definition *definition)
{
    char label[LABEL_WIDTH];

    (void)snprintf(label, sizeof label, "on %s", anypapi_backend_name(definition->backend));
    if (!definition->event) {
        print_line(label, definition->unknown ? "unknown: " : "none: ", definition->reason);
        return;
    }
    print_line(label, "", definition->info.formula);
    if (definition->backend == ANYPAPI_BACKEND_SIM)
        print_line("", "", definition->info.note);
    for (size_t i = 0; i < definition->info.terms && definition->terms[i].attr; i++) {
        const anypapi_term_info *term = &definition->terms[i];

        if (definition->info.terms > 1)
            print_line("", "- ", term->name);
        print_attr(term->attr);
        if (term->cpus[0])
            print_line("", "  whole packages, on CPUs ", term->cpus);
    }
}

/* Only our own tables are marked: PAPI does not say whether its presets are exact. */
static void print_accuracy(const anypapi_event_info *info)
{
    if (info->backend == ANYPAPI_BACKEND_SIM)
        print_line("accuracy", "", info->approximate ? "simulated, and approximate" : "simulated");
    else if (info->approximate)
        print_line("accuracy", "approximate: ", info->note);
    else if (info->backend == ANYPAPI_BACKEND_PAPI && info->kind == ANYPAPI_KIND_PRESET)
        print_line("accuracy", info->note[0] ? "as PAPI defines it: " : "as PAPI defines it",
                   info->note);
    else
        print_line("accuracy", info->note[0] ? "exact: " : "exact", info->note);
}

static void print_metrics(const anypapi_metrics *metrics)
{
    const size_t count = anypapi_metrics_size(metrics);

    print_line("kind", "", "metric");
    for (size_t i = 0; i < count; i++) {
        const anypapi_metric_info metric = anp_metric_info(metrics, i);

        if (count > 1)
            print_line("share", "", metric.name);
        print_line("description", "", metric.description);
        print_line("formula", "", metric.formula);
        if (metric.alternative[0])
            print_line("or else", "", metric.alternative);
    }
}

static void print_event(const struct explanation *explanation)
{
    const anypapi_event_info *info = &explanation->chosen->info;

    if (info->description[0])
        print_line("description", "", info->description);
    print_line("kind", "", cli_kind_name(info->kind));
    print_line("formula", "", info->formula);
    print_accuracy(info);
    if (info->unit[0] || info->scale != 1)
        printf("  %-*sone count is %.10g %s\n", LABEL_WIDTH, "unit", info->scale, info->unit);
    for (size_t i = 0; i < explanation->definition_count; i++)
        print_backend(&explanation->definitions[i]);
    if (explanation->perf[0])
        printf("  %-*sperf stat -e '%s'\n", LABEL_WIDTH, "with perf", explanation->perf);
}

void explain_print_text(const struct explanation *explanation)
{
    const struct trial *trial = &explanation->trial;

    cli_print_plain(stdout, explanation->name);
    putchar('\n');
    if (explanation->is_metric)
        print_metrics(explanation->metrics);
    else
        print_event(explanation);
    if (explanation->tried && trial->error)
        print_line("here", "cannot be counted: ", trial->reason);
    else if (explanation->tried)
        print_line("here", "counts, on ", anypapi_backend_name(trial->backend));
}
