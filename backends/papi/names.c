#include "backends/papi/names.h"
#include "backends/papi/library.h"
#include "lib/base/formula.h"
#include "lib/base/lock.h"
#include "lib/base/text.h"
#include "lib/names/resolve.h"
#include <stdio.h>
#include <stdlib.h>

enum { CPU_COMPONENT = 0 };

static const struct rp_component *component_named_in(const char *name)
{
    const char *end = strstr(name, ":::");

    for (int i = 0; end && i < anp_papi.num_components(); i++) {
        const struct rp_component *component = anp_papi.get_component_info(i);

        if (component && strlen(component->name) == (size_t)(end - name) &&
            anp_starts_with(name, component->name))
            return component;
    }
    return NULL;
}

static int fail_undefined_preset(void)
{
    const struct rp_component *cpu = anp_papi.get_component_info(CPU_COMPONENT);

    if (anp_papi.own_libpfm)
        return anp_fail(ANYPAPI_EUNAVAILABLE,
                        "PAPI does not define it for this CPU. It may with the libpfm4 that it "
                        "ships: set LD_PRELOAD=%s.",
                        anp_papi.own_libpfm);
    return anp_fail(ANYPAPI_EUNAVAILABLE,
                    "PAPI does not define it for this CPU%s%.128s. \"anypapi list\" shows what can "
                    "be counted.",
                    cpu && cpu->disabled_reason[0] ? ": " : "", cpu ? cpu->disabled_reason : "");
}

static int fail_no_component(const char *name)
{
    const size_t length = strcspn(name, ":");
    struct anp_guess guess;

    anp_guess_start(&guess, name, length);
    for (int i = 0; i < anp_papi.num_components(); i++) {
        const struct rp_component *component = anp_papi.get_component_info(i);

        if (component)
            anp_guess_try_head(&guess, component->name, name + length);
    }
    return anp_fail(ANYPAPI_EUNAVAILABLE,
                    "%s has no such component. %spapi_component_avail lists those it has.",
                    anp_papi.path, anp_guess_question(&guess));
}

static int fail_unknown(const char *name)
{
    const struct rp_component *component =
        strstr(name, ":::") ? component_named_in(name) : anp_papi.get_component_info(CPU_COMPONENT);

    if (!component)
        return fail_no_component(name);
    if (component->disabled_reason[0] && strstr(name, "::"))
        return anp_fail(ANYPAPI_EUNAVAILABLE, "PAPI's %s component is disabled: %.128s",
                        component->name, component->disabled_reason);
    return anp_fail(ANYPAPI_ENAME, "PAPI knows no event \"%s\". \"anypapi list\" shows the names.",
                    name);
}

bool anp_papi_is_preset(int code)
{
    return ((unsigned)code & 0xc0000000U) == 0x80000000U;
}

static int fetch_info(int code, struct rp_event_info **info)
{
    *info = calloc(1, sizeof **info);
    if (!*info)
        return anp_fail_memory();

    const int result = anp_papi.get_event_info(code, *info);
    return result < 0 ? anp_papi_fail(result, "describe it") : 0;
}

int anp_papi_find_code(const char *name, int *code)
{
    /* PAPI copies names into buffers of its own without checking. */
    if (strlen(name) >= RP_NAME_BYTES / 2)
        return anp_fail(ANYPAPI_ENAME, "PAPI takes no name of %d bytes or more.",
                        RP_NAME_BYTES / 2);
    if (anp_papi.event_name_to_code(name, code) == 0)
        return 0;
    return anp_starts_with(name, "PAPI_") ? fail_undefined_preset() : fail_unknown(name);
}

bool anp_papi_knows(const char *name)
{
    int code = 0;

    /* Once more, so that loading PAPI does not let go of it in the middle of a lookup. */
    anp_lock();

    const bool known = anp_papi_prepare() == 0 && anp_papi_find_code(name, &code) == 0;
    anp_unlock();
    return known;
}

int anp_papi_fail_to_add(int code, int result)
{
    if (result == RP_ENOEVNT && anp_papi_is_preset(code) &&
        anp_papi.query_event(code) == RP_ENOEVNT)
        return fail_undefined_preset();
    if (result == RP_ENOEVNT)
        return anp_fail(ANYPAPI_EUNAVAILABLE,
                        "PAPI knows it, but the kernel has no counter for it. \"anypapi doctor\" "
                        "tells whether this machine has a PMU.");
    return anp_papi_fail(result, "add it");
}

bool anp_papi_is_perf_component(int component)
{
    const struct rp_component *info = anp_papi.get_component_info(component);

    return info && anp_starts_with(info->name, "perf_event");
}

static int define_preset(const struct rp_event_info *info, struct anp_event **definition)
{
    const char *operands[RP_MAX_TERMS];
    const size_t count = info->term_count < RP_MAX_TERMS ? info->term_count : RP_MAX_TERMS;
    struct anp_formula *formula = NULL;

    if (count == 0)
        return fail_undefined_preset();
    for (size_t i = 0; i < count; i++)
        operands[i] = info->term_names[i];

    /* PAPI has already turned an infix formula into a postfix one. */
    const char *type = strcmp(info->derived, "DERIVED_INFIX") ? info->derived : "DERIVED_POSTFIX";
    int result =
        anp_derived_formula(type, info->postfix, operands, count, &(*definition)->formula_text);
    if (result == 0)
        result = anp_formula_compile((*definition)->formula_text, &formula);
    if (!formula)
        return result;

    int64_t weights[formula->input_count + 1];
    const bool linear = anp_formula_weights(formula, weights);
    for (size_t i = 0; result == 0 && i < formula->input_count; i++) {
        const struct anp_term term = {
            .source = ANP_BY_BACKEND, .weight = linear ? weights[i] : 1, .input = (uint16_t)i};

        result = anp_event_add_term(definition, &term, formula->inputs[i]);
    }
    if (linear)
        anp_formula_free(formula);
    else
        (*definition)->formula = formula;
    return result;
}

static int define_from(const char *name, const struct rp_event_info *info,
                       struct anp_event **definition)
{
    const struct anp_term itself = {.source = ANP_BY_BACKEND};
    const uint32_t kind = anp_papi_is_perf_component(info->component) && !strstr(name, ":::")
                              ? ANYPAPI_KIND_NATIVE
                              : ANYPAPI_KIND_COMPONENT;
    int result = anp_papi_is_preset((int)info->code)
                     ? anp_event_new(ANYPAPI_KIND_PRESET, definition)
                     : anp_event_of_term(kind, &itself, name, definition);

    if (result == 0 && anp_papi_is_preset((int)info->code))
        result = define_preset(info, definition);
    if (result == 0)
        result = anp_copy_string(&(*definition)->description, info->description);
    if (result == 0)
        result = anp_copy_string(&(*definition)->note, info->note);
    if (result == 0)
        result = anp_copy_string(&(*definition)->unit, info->unit);
    if (result == 0)
        (*definition)->holds_double = info->data_type == RP_DATATYPE_FP64;
    return result;
}

int anp_papi_define(const char *name, struct anp_event **definition)
{
    struct rp_event_info *info = NULL;
    int code = 0;
    int result = anp_papi_prepare();

    *definition = NULL;
    if (result == 0)
        result = anp_papi_find_code(name, &code);
    if (result == 0)
        result = fetch_info(code, &info);
    if (result == 0) {
        info->code = (unsigned)code;
        result = define_from(name, info, definition);
    }
    free(info);
    if (result < 0) {
        anp_event_free(*definition);
        *definition = NULL;
    }
    return result;
}

static int visit_code(int code, int component, struct rp_event_info *info, anypapi_visitor visit,
                      void *data)
{
    const char *pmu = anp_papi.get_component_info(component)->name;
    char name[sizeof info->symbol + sizeof(struct rp_component)];

    if (anp_papi.get_event_info(code, info) < 0)
        return 0;
    (void)snprintf(name, sizeof name, "%s%s%s", strstr(info->symbol, ":::") ? "" : pmu,
                   strstr(info->symbol, ":::") ? "" : ":::", info->symbol);
    return visit(&(anypapi_entry){sizeof(anypapi_entry), ANYPAPI_KIND_COMPONENT, name,
                                  info->description, pmu, "", ""},
                 data);
}

static int list_components(struct rp_event_info *info, anypapi_visitor visit, void *data)
{
    int result = 0;

    for (int component = 0; result == 0 && component < anp_papi.num_components(); component++) {
        int code = 0x40000000;

        if (anp_papi_is_perf_component(component))
            continue;
        for (int step = RP_ENUM_FIRST;
             result == 0 && anp_papi.enum_cmp_event(&code, step, component) == 0;
             step = RP_ENUM_EVENTS)
            result = visit_code(code, component, info, visit, data);
    }
    return result;
}

static int list_masks(const char *event, struct rp_event_info *info, anypapi_visitor visit,
                      void *data)
{
    const int next_mask = anp_papi.version < RP_VERSION(7, 2) ? 15 : 18;
    int code = 0;
    int result = anp_papi_find_code(event, &code);
    const int component = result == 0 ? anp_papi.get_event_component(code) : -1;

    while (result == 0 && component >= 0 &&
           anp_papi.enum_cmp_event(&code, next_mask, component) == 0)
        result = visit_code(code, component, info, visit, data);
    return result;
}

int anp_papi_list(const char *event, anypapi_visitor visit, void *data)
{
    struct rp_event_info *info = calloc(1, sizeof *info);
    int result = info ? anp_papi_prepare() : anp_fail_memory();

    if (result == 0)
        result = event ? list_masks(event, info, visit, data) : list_components(info, visit, data);
    free(info);
    return result;
}
