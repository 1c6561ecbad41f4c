/*
 * Refusing terms that would open, run, and read 0. A hypervisor may filter any event without an
 * error, which shows only for those that any code causes. This serves every backend alike.
 */
#include "lib/base/pmus.h"
#include "lib/base/text.h"
#include "lib/names/resolve.h"
#include "lib/names/tables.h"
#include "lib/set/binding.h"

/* Reference cycles advance in steps, of up to 40 ns. */
enum { ROUNDS_OF_WORK = 4000, SHORTEST_RUN_NS = 1000 };

/* Loads, stores and branches. */
static void work(void)
{
    for (volatile int round = 0; round < ROUNDS_OF_WORK; round++)
        continue;
}

enum trial { UNDECIDED, COUNTS, READS_ZERO };

/* Multiplexed, so that it takes no counter from a set that runs. */
static enum trial try_term(const struct anp_term *term)
{
    const struct anp_backend *backend = anp_backend_at(0);
    const struct anp_request request = {
        .cpu = -1, .domain = ANYPAPI_USER, .counts_caller = true, .multiplex = true};
    struct anp_term in_user_mode = *term;
    struct anp_counters *counters = NULL;
    struct anp_times times = {0};
    int64_t count = 0;

    in_user_mode.domain = ANYPAPI_USER;
    in_user_mode.exclude_host = false;
    if (backend->open(&request, &counters) < 0)
        return UNDECIDED;

    int result = backend->add(counters, &(struct anp_column){.term = &in_user_mode}, true);
    backend->commit(counters);
    if (result == 0)
        result = counters->start(counters);
    if (result == 0) {
        work();
        result = backend->collect(counters, ANP_BY_OWNER | ANP_STOP, &count, &times);
    }
    backend->close(counters);
    if (result == 0 && count > 0) {
        anp_note_counted(term);
        return COUNTS;
    }
    return result == 0 && times.running == times.enabled && times.running >= SHORTEST_RUN_NS
               ? READS_ZERO
               : UNDECIDED;
}

/* `is_certain` says that any code causes it, though our own tables may not know that. The trial
 * comes first, as it costs less than reading what the core advertises. */
static int check_core_term(const struct anp_term *term, bool is_certain)
{
    const struct anp_pmus *cores = NULL;
    int result = is_certain || anp_awaits_proof(term) ? anp_core_pmus(&cores) : 0;
    /* A guest sees one kind of core. On a hybrid CPU, the thread may just be on another. */
    const enum trial trial = result == 0 && cores && cores->count == 1 ? try_term(term) : UNDECIDED;

    if (result == 0 && trial != COUNTS)
        result = anp_require_advertised(term);
    if (result < 0 || trial != READS_ZERO)
        return result;
    return anp_fail(ANYPAPI_EUNAVAILABLE,
                    "%s counted nothing in work that must cause it, most likely because the "
                    "hypervisor filters it. Have the host allow it, or see \"anypapi doctor\".",
                    term->name);
}

/* A name that only the backend knows cannot be checked, and passes. */
static int check_native_name(const char *name, bool is_certain)
{
    struct anp_event *event = NULL;
    int result = anp_resolve(name, &(struct anp_lookup){.domain = ANYPAPI_USER}, &event);

    for (size_t i = 0; result == 0 && i < event->term_count; i++)
        if (event->terms[i].source == ANP_CORE)
            result = check_core_term(&event->terms[i], is_certain);
    anp_event_free(event);
    return result == ANYPAPI_EUNAVAILABLE || anp_is_shortage(result) ? result : 0;
}

static int check_backends_preset(const struct anp_backend *backend, const char *name)
{
    static bool has_passed[ANP_PRESETS];
    const int preset = anp_preset_index(name);
    struct anp_event *definition = NULL;

    if (preset < 0 || has_passed[preset])
        return 0;

    int result = backend->define(name, &definition);
    for (size_t i = 0; result == 0 && i < definition->term_count; i++)
        result = check_native_name(definition->terms[i].name,
                                   definition->term_count == 1 && anp_is_certain_preset(preset));
    anp_event_free(definition);
    has_passed[preset] = result == 0;
    return result;
}

int anp_require_working_term(const struct anp_backend *backend, const struct anp_term *term)
{
    if (backend->simulates)
        return 0;
    if (term->source == ANP_BY_BACKEND)
        return check_backends_preset(backend, term->name);
    return term->source == ANP_CORE ? check_core_term(term, false) : 0;
}
