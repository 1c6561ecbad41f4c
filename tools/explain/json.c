/* Explanations as JSON. */
#include "tools/json.h"
#include "tools/explain/explain.h"
#include <inttypes.h>

#ifdef HAVE_JANSSON

/* A string, since many readers of JSON keep only 53 bits of a number. */
static json_t *hexadecimal(uint64_t number)
{
    char text[sizeof "0x" + 16];

    (void)snprintf(text, sizeof text, "0x%" PRIx64, number);
    return json_string(text);
}

static json_t *describe_attr(const struct perf_event_attr *attr)
{
    const struct attr_flags flags = explain_flags(attr);
    json_t *object = json_object();

    cli_json_set(object, "type", json_integer(attr->type));
    cli_json_set(object, "config", hexadecimal(attr->config));
    cli_json_set(object, "config1", hexadecimal(attr->config1));
    cli_json_set(object, "config2", hexadecimal(attr->config2));
    cli_json_set(object, "bp_type", json_integer(attr->bp_type));
    for (const struct attr_flag *flag = flags.all; flag->name; flag++)
        cli_json_set(object, flag->name, json_boolean(flag->set));
    return object;
}

static json_t *describe_term(const anypapi_term_info *term, bool linear)
{
    json_t *object = json_object();

    cli_json_set(object, "name", cli_json_text(term->name));
    cli_json_set(object, "weight", linear ? json_integer(term->weight) : json_null());
    cli_json_set(object, "domain", cli_json_domain(term->domain));
    if (term->attr) {
        cli_json_set(object, "cpus", cli_json_optional(term->cpus));
        cli_json_set(object, "attr", describe_attr(term->attr));
        cli_json_set(object, "perf_stat", cli_json_text(term->perf));
    }
    return object;
}

static void add_meaning(json_t *object, const anypapi_event_info *info)
{
    cli_json_set(object, "formula", cli_json_text(info->formula));
    cli_json_set(object, "approximate", json_boolean(info->approximate));
    cli_json_set(object, "note", cli_json_optional(info->note));
}

static json_t *describe_definition(const struct definition *definition)
{
    json_t *object = json_object();

    cli_json_set(object, "defined", json_boolean(definition->event));
    if (!definition->event) {
        cli_json_set(object, "reason", cli_json_text(definition->reason));
        return object;
    }

    json_t *terms = json_array();
    for (size_t i = 0; i < definition->info.terms; i++)
        cli_json_append(terms, describe_term(&definition->terms[i], definition->info.linear));
    add_meaning(object, &definition->info);
    cli_json_set(object, "terms", terms);
    return object;
}

static json_t *describe_trial(const struct trial *trial)
{
    json_t *object = json_object();

    cli_json_add_trial(object, trial);
    return object;
}

static json_t *describe_explanation(const struct explanation *explanation)
{
    json_t *object = json_object();

    cli_json_set(object, "name", cli_json_text(explanation->name));
    cli_json_set(object, "defined", json_boolean(explanation->chosen));
    if (explanation->chosen) {
        const anypapi_event_info *info = &explanation->chosen->info;

        cli_json_set(object, "kind", json_string(cli_kind_name(info->kind)));
        cli_json_set(object, "description", cli_json_text(info->description));
        add_meaning(object, info);
        cli_json_set(object, "scale", json_real(info->scale));
        cli_json_set(object, "unit", cli_json_text(info->unit));
    }
    cli_json_set(object, "papi", describe_definition(&explanation->papi));
    cli_json_set(object, "perf", describe_definition(&explanation->direct));
    cli_json_set(object, "perf_stat", cli_json_optional(explanation->perf));
    cli_json_set(object, "here",
                 explanation->tried ? describe_trial(&explanation->trial) : json_null());
    return object;
}

void explain_print_json(const struct explanation *explanations, size_t count, const char *pmu)
{
    json_t *document = cli_json_document("anypapi-explain");
    json_t *events = json_array();

    for (size_t i = 0; i < count; i++)
        cli_json_append(events, describe_explanation(&explanations[i]));
    cli_json_set(document, "pmu", pmu ? cli_json_text(pmu) : json_null());
    cli_json_set(document, "events", events);
    cli_json_print(stdout, document);
}

#endif
