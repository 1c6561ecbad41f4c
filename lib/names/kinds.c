#include "lib/base/cpu.h"
#include "lib/base/pmus.h"
#include "lib/base/text.h"
#include "lib/names/forms.h"
#include "lib/names/resolve.h"
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdlib.h>

int anp_name_by_encoding(struct anp_term *term, const char *pmu)
{
    const bool has_more = term->config1 || term->config2;
    struct anp_term plain = *term;
    struct anp_text text = {0};
    anp_generic_name generic;
    char *name = NULL;

    plain.config &= UINT32_MAX;
    if (pmu)
        anp_text_add(&text, "%s/", pmu);
    if (anp_generic_perf_name(&plain, generic))
        anp_text_add(&text, "%s", generic);
    else
        anp_text_add(&text, pmu ? "config=%#" PRIx64 : "r%" PRIx64, term->config);
    if (has_more)
        anp_text_add(&text, "%sconfig1=%#" PRIx64, pmu ? "," : "/", term->config1);
    if (term->config2)
        anp_text_add(&text, ",config2=%#" PRIx64, term->config2);
    if (pmu || has_more)
        anp_text_add(&text, "/");
    if (anp_text_finish(&text, &name) < 0)
        return ANYPAPI_ENOMEM;
    free(term->name);
    term->name = name;
    term->named_by_table = false;
    return 0;
}

size_t anp_kind_in_name(const struct anp_term *term)
{
    const size_t length = strcspn(term->name, "/");

    return anp_starts_with(term->name, "cpu_") && term->name[length] ? length : 0;
}

int anp_write_out_sum(struct anp_event *event)
{
    struct anp_text sum = {0};

    if (event->formula)
        return 0;
    free(event->formula_text);
    event->formula_text = NULL;
    if (anp_event_is_simple(event))
        return 0;
    for (size_t i = 0; i < event->term_count; i++) {
        const int64_t weight = event->terms[i].weight;

        if (i > 0)
            anp_text_add(&sum, weight < 0 ? " - " : " + ");
        else if (weight < 0)
            anp_text_add(&sum, "- ");
        if (weight != 1 && weight != -1)
            anp_text_add(&sum, "%" PRIu64 " * ", weight < 0 ? -(uint64_t)weight : (uint64_t)weight);
        anp_text_add(&sum, "%s", event->terms[i].name);
    }
    return anp_text_finish(&sum, &event->formula_text);
}

bool anp_asks_for_kind(const struct anp_lookup *lookup, const char *kind, const char *cpus)
{
    if (lookup->core)
        return strcmp(lookup->core->name, kind) == 0;
    return !lookup->on_cpu || !cpus || anp_next_cpu(cpus, lookup->cpu - 1) == lookup->cpu;
}

static int move_to_core(struct anp_term *term, const struct anp_pmu *pmu, bool hybrid)
{
    if (term->type >= PERF_TYPE_RAW)
        term->type = pmu->type;
    else if (hybrid)
        term->config |= (uint64_t)pmu->type << ANP_CORE_TYPE_SHIFT;
    term->every_core = false;
    return anp_name_by_encoding(term, pmu->name);
}

int anp_keep_to_core(struct anp_event *event, const struct anp_pmu *pmu)
{
    const struct anp_core_kinds *cores = NULL;
    int result = anp_core_kinds(&cores);

    for (size_t i = event->term_count; result == 0 && i-- > 0;) {
        struct anp_term *term = &event->terms[i];

        if (term->source != ANP_CORE)
            return anp_fail(ANYPAPI_EINVAL, "%s is no event of the cores, so %s cannot count it.",
                            term->name, pmu->name);
        if (term->every_core) {
            result = move_to_core(term, pmu, cores->count > 1);
        } else if (cores->count > 1 && anp_term_core_type(term) != pmu->type) {
            if (event->formula || event->term_count == 1)
                return anp_fail(ANYPAPI_EUNAVAILABLE, "%s is for other cores than those of %s.",
                                term->name, pmu->name);
            free(term->name);
            memmove(term, term + 1, (--event->term_count - i) * sizeof *term);
        }
    }
    return result < 0 ? result : anp_write_out_sum(event);
}
