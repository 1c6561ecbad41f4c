#include "lib/names/event.h"
#include "lib/base/formula.h"
#include "lib/base/text.h"
#include <linux/perf_event.h>
#include <math.h>
#include <stdlib.h>

int anp_event_new(uint32_t kind, struct anp_event **event)
{
    *event = calloc(1, sizeof **event + sizeof(struct anp_term));
    if (!*event)
        return anp_fail_memory();
    (*event)->kind = (uint16_t)kind;
    (*event)->scale = 1;
    return 0;
}

void anp_event_free(struct anp_event *event)
{
    if (!event)
        return;
    for (size_t i = 0; i < event->term_count; i++) {
        free(event->terms[i].name);
        free(event->terms[i].cpus);
    }
    anp_formula_free(event->formula);
    free(event->formula_text);
    free(event->description);
    if (!event->borrows_note)
        free(event->note);
    free(event->unit);
    free(event);
}

int anp_event_add_term(struct anp_event **event, const struct anp_term *term, const char *name)
{
    const size_t count = (*event)->term_count;

    if (count >= ANP_MAX_TERMS)
        return anp_fail(ANYPAPI_ELIMIT, "it takes more than the limit of %d native events.",
                        ANP_MAX_TERMS);
    if (count > 0) {
        struct anp_event *grown = realloc(*event, sizeof **event + (count + 1) * sizeof *term);

        if (!grown)
            return anp_fail_memory();
        *event = grown;
    }

    struct anp_term *copy = &(*event)->terms[(*event)->term_count++];
    *copy = *term;
    copy->name = strdup(name);
    copy->cpus = term->cpus ? strdup(term->cpus) : NULL;
    return !copy->name || (term->cpus && !copy->cpus) ? anp_fail_memory() : 0;
}

int anp_event_of_term(uint32_t kind, const struct anp_term *term, const char *name,
                      struct anp_event **event)
{
    int result = anp_event_new(kind, event);

    if (result == 0)
        result = anp_event_add_term(event, term, name);
    if (result == 0)
        (*event)->terms[0].weight = 1;
    return result;
}

int anp_event_join(struct anp_event **sum, struct anp_event *more)
{
    int result = 0;

    if (!*sum) {
        *sum = more;
        return 0;
    }
    if ((*sum)->formula || more->formula)
        result = anp_fail(ANYPAPI_ENOTSUP, "its formula cannot be summed over the kinds of core. "
                                           "Name one kind's PMU, as in cpu_core/NAME/.");
    for (size_t i = 0; result == 0 && i < more->term_count; i++)
        result = anp_event_add_term(sum, &more->terms[i], more->terms[i].name);
    if (result == 0 && more->approximate && !(*sum)->approximate) {
        (*sum)->approximate = true;
        result = anp_event_set_note(*sum, anp_or_empty(more->note));
    }
    anp_event_free(more);
    return result;
}

int anp_event_set_note(struct anp_event *event, const char *note)
{
    if (event->borrows_note)
        event->note = NULL;
    event->borrows_note = false;
    return anp_copy_string(&event->note, note);
}

const char *anp_event_formula(const struct anp_event *event)
{
    if (event->formula_text)
        return event->formula_text;
    return event->term_count ? event->terms[0].name : "";
}

bool anp_event_is_simple(const struct anp_event *event)
{
    return !event->error && !event->formula && event->term_count == 1 &&
           event->terms[0].weight == 1;
}

/* Unsigned, so that it wraps like a counter and cannot overflow. */
static uint64_t weighted(const struct anp_term *term, const int64_t *columns)
{
    return (uint64_t)term->weight * (uint64_t)columns[term->column];
}

double anp_event_formula_value(const struct anp_event *event, const int64_t *columns)
{
    double inputs[event->formula->input_count + 1];
    double value = 0;

    memset(inputs, 0, sizeof inputs);
    for (size_t i = 0; i < event->term_count; i++)
        inputs[event->terms[i].input] += (double)(int64_t)weighted(&event->terms[i], columns);
    return anp_formula_evaluate(event->formula, inputs, &value) && value > -0x1p63 && value < 0x1p63
               ? value
               : NAN;
}

int64_t anp_event_sum(const struct anp_event *event, const int64_t *columns)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < event->term_count; i++)
        sum += weighted(&event->terms[i], columns);
    return (int64_t)sum;
}

uint32_t anp_term_core_type(const struct anp_term *term)
{
    return term->type < PERF_TYPE_RAW ? (uint32_t)(term->config >> ANP_CORE_TYPE_SHIFT)
                                      : term->type;
}

bool anp_terms_equal(const struct anp_term *a, const struct anp_term *b)
{
    if (a->source == ANP_BY_BACKEND || b->source == ANP_BY_BACKEND)
        return a->source == b->source && strcmp(a->name, b->name) == 0;
    return a->type == b->type && a->config == b->config && a->config1 == b->config1 &&
           a->config2 == b->config2 && a->domain == b->domain && a->only_cpu == b->only_cpu &&
           a->breakpoint_type == b->breakpoint_type && a->every_core == b->every_core &&
           a->exclude_host == b->exclude_host && a->exclude_guest == b->exclude_guest &&
           strcmp(anp_or_empty(a->cpus), anp_or_empty(b->cpus)) == 0;
}

void anp_term_attr(const struct anp_term *term, struct perf_event_attr *attr)
{
    *attr = (struct perf_event_attr){
        .size = sizeof *attr,
        .type = term->type,
        .config = term->config,
        .config1 = term->config1,
        .config2 = term->config2,
        .bp_type = term->breakpoint_type,
    };
    if (term->unfiltered)
        return;
    attr->exclude_user = !(term->domain & ANYPAPI_USER);
    attr->exclude_kernel = !(term->domain & ANYPAPI_KERNEL);
    attr->exclude_hv = !(term->domain & ANYPAPI_HYPERVISOR);
    attr->exclude_host = term->exclude_host;
    attr->exclude_guest = term->exclude_guest;
}
