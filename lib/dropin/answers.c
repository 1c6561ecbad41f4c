/*
 * Remembering what was found out about events, which tools ask thousands of times.
 *
 * An answer holds in the circumstances in which it was found: the same epoch (see anp_epoch()), the
 * same environment and, on a hybrid CPU, the same affinity. A success that needs privileges is not
 * kept, nor is a failure that may pass.
 */
#include "defaults.h"
#include "events.h"
#include "lib/base/platform.h"
#include "lib/base/pmus.h"
#include "lib/base/text.h"
#include "lib/base/thread.h"
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

enum { UNKNOWN_NAMES = 256, MOST_CPUS = 8192 };

/* Up to this level of kernel.perf_event_paranoid, anybody may count its own user mode. */
enum { OPEN_TO_ALL = 2 };

/* A verdict is the circumstances, with a backend and a result in the two lowest bytes. */
enum { BACKEND_SHIFT = 8, BYTE = 0xff, OUTCOME_BITS = 0xffff };

static atomic_bool is_hybrid;

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* setenv() gives a variable a new address, so the values need not be read. */
static uint64_t sum_of_environment(void)
{
    uint64_t sum = 0;

    for (char *const *entry = environ; entry && *entry; entry++)
        sum += (uintptr_t)*entry;
    return sum;
}

static uint64_t mix_affinity(uint64_t hash)
{
    uint64_t words[MOST_CPUS / 64] = {0};

    (void)sched_getaffinity(0, sizeof words, (cpu_set_t *)words);
    for (size_t i = 0; i < ANP_LENGTH(words); i++)
        hash = words[i] ? mix(hash + i, words[i]) : hash;
    return hash;
}

uint64_t anpd_circumstances(void)
{
    uint64_t hash = mix(mix(0, anp_epoch()), sum_of_environment());

    if (is_hybrid)
        hash = mix_affinity(hash);
    return hash & ~(uint64_t)OUTCOME_BITS;
}

/* An answer that was found before this saw a hybrid CPU never holds. Needs the lock. */
static bool knows_cores(void)
{
    const struct anp_pmus *cores = NULL;

    if (anp_core_pmus(&cores) < 0)
        return false;
    is_hybrid = cores->count > 1;
    return true;
}

static bool needs_no_privileges(anypapi_set *trial)
{
    anypapi_count_info info = {.size = sizeof info};

    return anypapi_describe(trial, 0, &info) == 0 && info.domain == ANYPAPI_USER &&
           !strstr(info.name, ":::") && !strstr(info.formula, ":::") &&
           anpd_default_granularity(0) == PAPI_GRN_THR && anp_paranoid_level() <= OPEN_TO_ALL;
}

/* A program can add events of its own to a component, and tracepoints. Their names have colons. */
static bool failure_lasts(const char *name, int result)
{
    if (result == ANYPAPI_ENAME)
        return !strchr(name, ':');
    return (result == ANYPAPI_EUNAVAILABLE || result == ANYPAPI_ENOTSUP) && !strstr(name, ":::");
}

/* With the thread's latest message, if it is a failure. Needs the lock. */
static void keep(struct anpd_answer *answer, uint64_t circumstances, uint32_t backend, int result)
{
    char *message = result < 0 ? strdup(anp_unfinished_error()) : NULL;

    if (result < 0 && !message)
        return;
    free(answer->message);
    answer->message = message;
    answer->verdict = circumstances | backend << BACKEND_SHIFT | (uint32_t)-result;
}

static bool holds(uint64_t verdict, uint64_t circumstances)
{
    return (verdict & ~(uint64_t)OUTCOME_BITS) == circumstances;
}

/* Fails as the answer did, or returns 0 if it does not hold or is no failure. Needs the lock. */
static int fail_again(const struct anpd_answer *answer, uint64_t circumstances)
{
    const int result = holds(answer->verdict, circumstances) ? -(int)(answer->verdict & BYTE) : 0;

    if (result < 0)
        anp_failure_put((struct anp_failure){
            .message = anp_thread_self() ? strdup(answer->message) : NULL, .code = result});
    return result;
}

static int open_trial(const char *name, anypapi_set **trial)
{
    const anypapi_options options = anpd_unified_options(&(struct anpd_settings){0});

    *trial = anypapi_create(&options);
    return *trial ? anpd_add_in_domain(*trial, name) : anypapi_last_code();
}

int anpd_try_event(const char *name)
{
    anypapi_set *trial;
    const int result = open_trial(name, &trial);

    anypapi_close(trial);
    return result;
}

/* The backend that would count the event, or the unified API's code. */
static int try_and_remember(struct anpd_event *event, uint64_t circumstances)
{
    anypapi_set *trial;
    const int result = open_trial(event->name, &trial);
    const int backend = result < 0 ? 0 : anypapi_backend_of(trial);

    anp_lock();
    if (knows_cores() &&
        (result < 0 ? failure_lasts(event->name, result) : needs_no_privileges(trial)))
        keep(&event->answer, circumstances, (uint32_t)backend, result);
    anp_unlock();
    anypapi_close(trial);
    return result < 0 ? result : backend;
}

int anpd_backend_for(struct anpd_event *event, uint64_t circumstances)
{
    const uint64_t verdict = event->answer.verdict;

    if (!holds(verdict, circumstances))
        return try_and_remember(event, circumstances);
    return verdict & BYTE ? -(int)(verdict & BYTE) : (int)(verdict >> BACKEND_SHIFT & BYTE);
}

int anpd_require_available(struct anpd_event *event)
{
    const uint64_t circumstances = anpd_circumstances();
    const uint64_t verdict = event->answer.verdict;
    int result = 0;

    if (holds(verdict, circumstances)) {
        if (!(verdict & BYTE))
            return 0;
        anp_lock_briefly();
        result = fail_again(&event->answer, circumstances);
        anp_unlock();
    }
    return result < 0 ? result : try_and_remember(event, circumstances);
}

/* Names that have no code. Each takes the place of an earlier one with the same hash. */

static struct unknown_name {
    char *name;
    struct anpd_answer answer;
} unknown_names[UNKNOWN_NAMES];

int anpd_fail_if_unknown(const char *name, uint64_t circumstances)
{
    const struct unknown_name *known = &unknown_names[anp_hash_letters(name) % UNKNOWN_NAMES];
    int result = 0;

    anp_lock();
    if (known->name && strcmp(known->name, name) == 0)
        result = fail_again(&known->answer, circumstances);
    anp_unlock();
    return result;
}

void anpd_note_unknown(const char *name, uint64_t circumstances, int result)
{
    struct unknown_name *place = &unknown_names[anp_hash_letters(name) % UNKNOWN_NAMES];

    anp_lock();
    if (failure_lasts(name, result) && knows_cores()) {
        free(place->name);
        place->name = strdup(name);
        place->answer.verdict = 0;
        keep(&place->answer, circumstances, 0, result);
    }
    anp_unlock();
}
