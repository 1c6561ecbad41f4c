/* PAPI_get_event_info(). */
#include "components.h"
#include "defaults.h"
#include "events.h"
#include "lib/base/formula.h"
#include "lib/names/libpfm.h"

/* Writing a formula in PAPI's postfix notation. */

static int write_step(const struct anp_step *step, const char *text, char *to, size_t room)
{
    if (step->operation == ANP_STEP_INPUT)
        return snprintf(to, room, "N%d|", step->input);
    if (step->operation != ANP_STEP_CONSTANT)
        return snprintf(to, room, "%c|", step->operation);
    return step->length ? snprintf(to, room, "%.*s|", step->length, text + step->offset)
                        : snprintf(to, room, "0|");
}

/*
 * Writes a formula of the unified API as PAPI does: its distinct events in `name` and `count`, and
 * a text such as "N0|N1|4|*|+|" in `postfix`, which is "" if the formula does not fit.
 */
static int postfix_of(const char *text, PAPI_event_info_t *info)
{
    struct anp_formula *formula;
    const int result = anp_formula_compile(text, &formula);
    size_t used = 0;

    if (result < 0)
        return result == ANYPAPI_ENOMEM ? anpd_fail_memory() : PAPI_OK;
    for (; info->count < formula->input_count && info->count < PAPI_MAX_INFO_TERMS; info->count++)
        ANPD_COPY(info->name[info->count], formula->inputs[info->count]);
    for (size_t i = 0; i < formula->step_count && used < sizeof info->postfix; i++)
        used += (size_t)write_step(&formula->steps[i], text, info->postfix + used,
                                   sizeof info->postfix - used);
    if (used >= sizeof info->postfix || info->count < formula->input_count)
        info->postfix[0] = '\0';
    anp_formula_free(formula);
    return PAPI_OK;
}

/* The part of PAPI_event_info_t that every version has. */
#define COMMON_SIZE offsetof(PAPI_event_info_t, num_quals)

static size_t callers_size(void)
{
    return atomic_load(&anpd_caller_version) >= ANPD_VERSION(7, 2) ? sizeof(PAPI_event_info_t)
                                                                   : COMMON_SIZE;
}

/* Lists the terms of a plain sum or difference, and returns PAPI's name for it. Otherwise NULL. */
static const char *list_simple_terms(const anypapi_event *definition,
                                     const anypapi_event_info *about, PAPI_event_info_t *info)
{
    bool adds = about->linear && about->terms <= PAPI_MAX_INFO_TERMS;
    bool subtracts = adds;

    for (size_t i = 0; (adds || subtracts) && i < about->terms; i++) {
        anypapi_term_info term = {.size = sizeof term, .name = ""};

        (void)anypapi_event_term(definition, i, &term);
        adds = adds && term.weight == 1;
        subtracts = subtracts && term.weight == (i == 0 ? 1 : -1);
        ANPD_COPY(info->name[i], term.name);
    }
    if (!adds && !subtracts) {
        memset(info->name, 0, sizeof info->name);
        return NULL;
    }
    info->count = about->terms;
    return !adds ? "DERIVED_SUB" : about->terms == 1 ? "NOT_DERIVED" : "DERIVED_ADD";
}

/* Samplers hand the names of a preset's terms to libpfm4. */
static int respell(struct anpd_event **term)
{
    anp_name_buffer name;
    int result = PAPI_OK;

    if (!(*term)->in_libpfm)
        result = anpd_translate(anp_libpfm_name_of_term((*term)->name, name));
    if (!(*term)->in_libpfm && result == PAPI_OK)
        result = anpd_event_enter(name, &(*term)->in_libpfm);
    *term = (*term)->in_libpfm;
    return result;
}

static int add_terms(const anypapi_event *definition, const anypapi_event_info *about,
                     PAPI_event_info_t *info)
{
    const char *simple = list_simple_terms(definition, about, info);

    ANPD_COPY(info->derived, simple ? simple : "DERIVED_POSTFIX");
    if (!simple && postfix_of(about->formula, info) < 0)
        return PAPI_ENOMEM;
    for (unsigned i = 0; i < info->count; i++) {
        struct anpd_event *term;
        int result = anpd_event_recall(info->name[i], &term);

        if (result == PAPI_OK && !term)
            result = anpd_event_enter(info->name[i], &term);
        if (result == PAPI_OK && about->kind == ANYPAPI_KIND_PRESET &&
            about->backend == ANYPAPI_BACKEND_PERF) {
            result = respell(&term);
            ANPD_COPY(info->name[i], term ? term->name : "");
        }
        if (result != PAPI_OK || !term)
            return result;
        info->code[i] = (unsigned)term->code;
    }
    return PAPI_OK;
}

/* Needs the lock. */
static int describe_definition(const struct anpd_event *event, PAPI_event_info_t *info)
{
    anypapi_event_info about = {.size = sizeof about};
    const int result = anpd_translate(anypapi_event_describe(event->definition, &about));

    if (result < 0)
        return result;
    if (!info->long_descr[0])
        ANPD_COPY(info->long_descr, about.description);
    /* The unit is that of the scaled count, and PAPI has nowhere to put a scale. */
    if (about.scale == 1)
        ANPD_COPY(info->units, about.unit);

    char *note = stpcpy(info->note, about.approximate ? "Approximate. " : "");
    anpd_copy(note, sizeof info->note - (size_t)(note - info->note), about.note);
    /* Energy that the kernel counts, with the type that PAPI's rapl gives it. */
    if (about.kind == ANYPAPI_KIND_COMPONENT)
        info->data_type = PAPI_DATATYPE_UINT64;
    return IS_NATIVE(event->code) ? PAPI_OK : add_terms(event->definition, &about, info);
}

static anypapi_event *define(const struct anpd_event *event, int backend)
{
    anypapi_options options = anpd_unified_options(&(struct anpd_settings){0});

    options.backend = (uint32_t)backend;
    return IS_NATIVE(event->code) ? anpd_resolve(event->name)
                                  : anypapi_resolve(event->name, &options);
}

/* An event without a definition is no failure: it keeps its name, with no terms. */
static int add_definition(struct anpd_event *event, int backend, uint64_t circumstances,
                          PAPI_event_info_t *info)
{
    const uint64_t key = circumstances | (uint64_t)backend;
    int result = PAPI_OK;

    anp_lock();
    if (!event->definition || event->defined_in != key) {
        anypapi_event *fresh = define(event, backend);

        anypapi_event_free(event->definition);
        event->definition = fresh;
        event->defined_in = key;
    }
    if (event->definition)
        result = describe_definition(event, info);
    else if (anypapi_last_code() == ANYPAPI_ENOMEM)
        result = anpd_fail_memory();
    anp_unlock();
    return result;
}

static int describe_derived(struct anpd_event *event, PAPI_event_info_t *info)
{
    ANPD_COPY(info->short_descr, event->label);
    ANPD_COPY(info->derived, "NOT_DERIVED");
    info->event_type = event->categories >> (anpd_caller_is_before(7, 2) ? 1 : 0);
    if (!PAPI_is_initialized() || !anpd_component_is_enabled(0))
        return PAPI_OK;

    const uint64_t circumstances = anpd_circumstances();
    const int backend = anpd_backend_for(event, circumstances);
    return backend < 0 ? PAPI_OK : add_definition(event, backend, circumstances, info);
}

/* Programs cut a unit mask's own description out from behind "masks:". */
static void add_listed_description(const struct anpd_event *event, PAPI_event_info_t *info)
{
    anp_lock_briefly();
    if (event->parent)
        (void)snprintf(info->long_descr, sizeof info->long_descr, "%s, masks:%s",
                       event->parent->description ? event->parent->description : "",
                       event->description);
    else if (event->description)
        ANPD_COPY(info->long_descr, event->description);
    anp_unlock();
}

int PAPI_get_event_info(int code, PAPI_event_info_t *info)
{
    struct anpd_event *event;

    if (!info)
        return anpd_fail_null("the event's info");
    if (!(code & PAPI_UE_MASK))
        return anpd_fail(PAPI_ENOTPRESET, "%#x is not an event's code.", (unsigned)code);
    if (IS_NATIVE(code) && !PAPI_is_initialized())
        return anpd_fail(PAPI_ENOCMP, "no component has events before PAPI_library_init.");

    int result = anpd_event_by_code(code, &event);
    const int component = result < 0 ? result : anpd_component_of(event->name);
    if (component < 0)
        return component;
    memset(info, 0, callers_size());
    info->event_code = (unsigned)code;
    info->component_index = component;
    ANPD_COPY(info->symbol, event->name);
    if (IS_PRESET(code))
        ANPD_COPY(info->long_descr, event->description);
    else
        add_listed_description(event, info);
    if (!IS_NATIVE(code))
        return describe_derived(event, info);

    /* Only PAPI knows how its components' values are to be read. Energy counts without it too. */
    if (component > 0 &&
        (result = anpd_describe_in_component(event, info, callers_size())) != PAPI_ENOEVNT)
        return result;
    return info->long_descr[0] ? PAPI_OK : add_definition(event, 0, anpd_circumstances(), info);
}
