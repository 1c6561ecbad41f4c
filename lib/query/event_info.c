/* anypapi_event: a name's definition, for people and tools to look at. */
#include "lib/base/lock.h"
#include "lib/base/pmus.h"
#include "lib/base/sized.h"
#include "lib/base/text.h"
#include "lib/names/forms.h"
#include "lib/names/resolve.h"
#include "lib/set/binding.h"
#include "lib/set/options.h"
#include <linux/perf_event.h>
#include <stdlib.h>

struct kernel_view {
    struct perf_event_attr attr;
    char *perf;
};

struct anypapi_event {
    char *name;
    struct anp_event *definition;
    struct kernel_view *views; /* by term; NULL in a backend's own definitions */
    const struct anp_backend *backend;
};

static void add_modifiers(struct anp_text *text, const struct anp_term *term, const char *colon)
{
    if (!term->unfiltered)
        anp_text_add(text, "%s%s%s%s%s", colon, term->domain & ANYPAPI_USER ? "u" : "",
                     term->domain & ANYPAPI_KERNEL ? "k" : "",
                     term->domain & ANYPAPI_HYPERVISOR ? "h" : "", term->exclude_host ? "G" : "");
}

static int add_pmu_form(struct anp_text *text, const struct anp_term *term)
{
    const char *pmu = strchr(term->name, '/') ? term->name : "cpu";
    struct anp_pmus pmus = {0};
    const int result = pmu == term->name ? 0 : anp_pmus_read(&pmus);

    for (size_t i = 0; i < pmus.count; i++)
        if (pmus.all[i].type == term->type)
            pmu = pmus.all[i].name;
    anp_text_add(text, "%.*s/config=%#llx", (int)strcspn(pmu, "/"), pmu,
                 (unsigned long long)term->config);
    if (term->config1)
        anp_text_add(text, ",config1=%#llx", (unsigned long long)term->config1);
    if (term->config2)
        anp_text_add(text, ",config2=%#llx", (unsigned long long)term->config2);
    anp_text_add(text, "/");
    anp_pmus_free(&pmus);
    return result;
}

static int spell_for_perf(const struct anp_term *term, char **spelling)
{
    struct anp_text text = {0};
    anp_generic_name generic;
    int result = 0;

    if (!term->config1 && !term->config2 && !anp_kind_in_name(term) &&
        anp_generic_perf_name(term, generic))
        anp_text_add(&text, "%s", generic);
    else if (term->type == PERF_TYPE_RAW && !term->config1 && !term->config2 &&
             !strchr(term->name, '/'))
        anp_text_add(&text, "r%llx", (unsigned long long)term->config);
    else if (term->source == ANP_PROBE || (strchr(term->name, '/') && !term->named_by_table))
        anp_text_add(&text, "%s", term->name + (anp_starts_with(term->name, "perf::") ? 6 : 0));
    else
        result = add_pmu_form(&text, term);
    add_modifiers(&text, term, text.length && text.data[text.length - 1] == '/' ? "" : ":");

    const int finished = anp_text_finish(&text, spelling);
    return result < 0 ? result : finished;
}

static int add_kernel_views(anypapi_event *event)
{
    const struct anp_event *definition = event->definition;
    int result = 0;

    event->views = calloc(definition->term_count, sizeof *event->views);
    if (!event->views)
        result = anp_fail_memory();
    for (size_t i = 0; result == 0 && i < definition->term_count; i++) {
        anp_term_attr(&definition->terms[i], &event->views[i].attr);
        result = spell_for_perf(&definition->terms[i], &event->views[i].perf);
    }
    return result;
}

/* The backend must know each term. One that is the whole event gives way to its definition. */
static int ask_backend(anypapi_event *event)
{
    struct anp_event *ours = event->definition;
    int result = 0;

    for (size_t i = 0; result == 0 && i < ours->term_count; i++) {
        struct anp_event *theirs = NULL;

        result = event->backend->define(ours->terms[i].name, &theirs);
        if (result == 0 && ours->kind != ANYPAPI_KIND_USER &&
            ours->terms[i].source == ANP_BY_BACKEND) {
            for (size_t k = 0; k < theirs->term_count; k++)
                theirs->terms[k].domain = ours->terms[i].domain;
            event->definition = theirs;
            anp_event_free(ours);
            break;
        }
        anp_event_free(theirs);
    }
    return result;
}

static void forget_definition(anypapi_event *event)
{
    for (size_t i = 0; event->views && i < event->definition->term_count; i++)
        free(event->views[i].perf);
    free(event->views);
    anp_event_free(event->definition);
    event->views = NULL;
    event->definition = NULL;
}

struct question {
    anypapi_event *event;
    const anypapi_options *options;
};

static int define_on(const struct anp_backend *backend, void *data, bool *met_unknown_name)
{
    const struct question *question = data;
    anypapi_event *event = question->event;
    struct anp_lookup lookup = anp_lookup_for(question->options);
    int result;

    event->backend = backend;
    forget_definition(event);
    lookup.describe = true;
    do
        result = backend->resolve(event->name, &lookup, &event->definition);
    while (anp_one_kind_may_help(backend, result) &&
           anp_next_kind_for(question->options, &lookup.core));
    if (result == 0)
        result = backend->define ? ask_backend(event) : add_kernel_views(event);
    *met_unknown_name |= result == ANYPAPI_ENAME;
    if (result < 0)
        return anp_fail(result, "cannot count \"%s\": %s", event->name, anp_unfinished_error());
    return 0;
}

static int define(anypapi_event *event, const anypapi_options *options)
{
    const struct anp_slot slot = {.name = event->name};
    const struct anp_plan plan = {.slots = &slot, .count = 1, .options = options};
    struct question question = {event, options};

    return anp_try_backends(&plan, NULL, define_on, &question);
}

static int keep_name(const char *name, unsigned braces, void *data)
{
    (void)braces;
    return anp_copy_string(&((anypapi_event *)data)->name, name);
}

anypapi_event *anypapi_resolve(const char *name, const anypapi_options *options)
{
    anypapi_options checked;

    if (!name) {
        (void)anp_fail_null("the event's name");
        return NULL;
    }

    const struct anp_failure earlier = anp_enter();
    anypapi_event *event = calloc(1, sizeof *event);
    int result = event ? anp_options_import(options, &checked) : anp_fail_memory();
    if (result == 0)
        result = anp_take_one_name(name, keep_name, event);
    if (result == 0)
        result = define(event, &checked);
    if (result < 0) {
        anypapi_event_free(event);
        event = NULL;
    }
    (void)anp_leave(earlier, result);
    return event;
}

void anypapi_event_free(anypapi_event *event)
{
    if (!event)
        return;
    forget_definition(event);
    free(event->name);
    free(event);
}

int anypapi_event_describe(const anypapi_event *event, anypapi_event_info *info)
{
    if (!event)
        return anp_fail_null("the event");

    const struct anp_event *definition = event->definition;
    const anypapi_event_info ours = {
        .kind = definition->kind,
        .backend = (uint32_t)event->backend->id,
        .approximate = definition->approximate,
        .terms = definition->term_count,
        .linear = !definition->formula,
        .scale = definition->scale,
        .name = event->name,
        .description = anp_or_empty(definition->description),
        .formula = anp_event_formula(definition),
        .note = anp_or_empty(definition->note),
        .unit = anp_or_empty(definition->unit),
    };
    return anp_sized_export(info, &ours, sizeof ours, "anypapi_event_info");
}

int anypapi_event_term(const anypapi_event *event, size_t index, anypapi_term_info *info)
{
    if (!event)
        return anp_fail_null("the event");
    if (index >= event->definition->term_count)
        return anp_fail(ANYPAPI_EINVAL, "there is no term %zu in \"%s\", which has %u.", index,
                        event->name, event->definition->term_count);

    const struct anp_term *term = &event->definition->terms[index];
    const anypapi_term_info ours = {
        .domain = term->domain,
        .weight = term->weight,
        .name = term->name,
        .cpus = anp_or_empty(term->cpus),
        .attr = event->views ? &event->views[index].attr : NULL,
        .perf = event->views ? event->views[index].perf : "",
    };
    return anp_sized_export(info, &ours, sizeof ours, "anypapi_term_info");
}
