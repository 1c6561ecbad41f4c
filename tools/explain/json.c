/* Explanations as JSON. */
#include "lib/report/model.h"
#include "tools/cli.h"
#include "tools/explain/explain.h"
#include <inttypes.h>

/* A string, since many readers of JSON keep only 53 bits of a number. */
static void put_hexadecimal(struct anp_json *json, const char *key, uint64_t number)
{
    char text[sizeof "0x" + 16];

    (void)snprintf(text, sizeof text, "0x%" PRIx64, number);
    anp_json_text(json, key, text);
}

static void put_attr(struct anp_json *json, const struct perf_event_attr *attr)
{
    const struct attr_flags flags = explain_flags(attr);

    anp_json_object(json, "attr");
    anp_json_integer(json, "type", attr->type);
    put_hexadecimal(json, "config", attr->config);
    put_hexadecimal(json, "config1", attr->config1);
    put_hexadecimal(json, "config2", attr->config2);
    anp_json_integer(json, "bp_type", attr->bp_type);
    for (const struct attr_flag *flag = flags.all; flag->name; flag++)
        anp_json_bool(json, flag->name, flag->set);
    anp_json_end(json);
}

static void put_term(struct anp_json *json, const anypapi_term_info *term, bool linear)
{
    anp_json_object(json, NULL);
    anp_json_text(json, "name", term->name);
    anp_json_integer(json, "weight", linear ? term->weight : INT64_MIN);
    cli_json_domain(json, term->domain);
    if (term->attr) {
        cli_json_optional(json, "cpus", term->cpus);
        put_attr(json, term->attr);
        anp_json_text(json, "perf_stat", term->perf);
    }
    anp_json_end(json);
}

static void put_meaning(struct anp_json *json, const anypapi_event_info *info)
{
    anp_json_text(json, "formula", info->formula);
    anp_json_bool(json, "approximate", info->approximate);
    cli_json_optional(json, "note", info->note);
}

static void put_definition(struct anp_json *json, const struct definition *definition)
{
    anp_json_object(json, anypapi_backend_name(definition->backend));
    if (definition->unknown)
        anp_json_null(json, "defined");
    else
        anp_json_bool(json, "defined", definition->event);
    if (definition->event) {
        put_meaning(json, &definition->info);
        anp_json_array(json, "terms");
        for (size_t i = 0; i < definition->info.terms; i++)
            put_term(json, &definition->terms[i], definition->info.linear);
        anp_json_end(json);
    } else {
        anp_json_text(json, "reason", definition->reason);
    }
    anp_json_end(json);
}

static void put_here(struct anp_json *json, const struct explanation *explanation)
{
    if (!explanation->tried) {
        anp_json_null(json, "here");
        return;
    }
    anp_json_object(json, "here");
    cli_json_trial(json, &explanation->trial);
    anp_json_end(json);
}

static void put_metric(struct anp_json *json, const struct explanation *explanation)
{
    anp_json_object(json, NULL);
    anp_json_text(json, "name", explanation->name);
    anp_json_bool(json, "defined", explanation->metrics);
    anp_json_array(json, "values");
    for (size_t i = 0; i < anypapi_metrics_size(explanation->metrics); i++) {
        const anypapi_metric_info metric = anp_metric_info(explanation->metrics, i);

        anp_json_object(json, NULL);
        anp_json_text(json, "name", metric.name);
        anp_json_text(json, "description", metric.description);
        anp_json_text(json, "formula", metric.formula);
        cli_json_optional(json, "alternative", metric.alternative);
        anp_json_text(json, "unit", metric.unit);
        anp_json_end(json);
    }
    anp_json_end(json);
    put_here(json, explanation);
    anp_json_end(json);
}

static void put_explanation(struct anp_json *json, const struct explanation *explanation)
{
    anp_json_object(json, NULL);
    anp_json_text(json, "name", explanation->name);
    anp_json_bool(json, "defined", explanation->chosen);
    if (explanation->chosen) {
        const anypapi_event_info *info = &explanation->chosen->info;

        anp_json_text(json, "kind", cli_kind_name(info->kind));
        anp_json_text(json, "description", info->description);
        put_meaning(json, info);
        anp_json_real(json, "scale", info->scale, CLI_JSON_DIGITS);
        anp_json_text(json, "unit", info->unit);
    }
    for (size_t i = 0; i < explanation->definition_count; i++)
        put_definition(json, &explanation->definitions[i]);
    cli_json_optional(json, "perf_stat", explanation->perf);
    put_here(json, explanation);
    anp_json_end(json);
}

void explain_print_json(const struct explanation *explanations, size_t count,
                        const struct other_cpu *other)
{
    struct anp_json json =
        anp_json_begin(stdout, ANP_JSON_INDENTED, "anypapi-explain", CLI_JSON_VERSION);

    anp_json_text(&json, "pmu", other->pmu);
    anp_json_text(&json, "cpu", other->id);
    cli_json_optional(&json, "preset_table", other->table);
    anp_json_array(&json, "events");
    for (size_t i = 0; i < count; i++)
        if (!explanations[i].is_metric)
            put_explanation(&json, &explanations[i]);
    anp_json_end(&json);
    anp_json_array(&json, "metrics");
    for (size_t i = 0; i < count; i++)
        if (explanations[i].is_metric)
            put_metric(&json, &explanations[i]);
    anp_json_end(&json);
    anp_json_end(&json);
}
