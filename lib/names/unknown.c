/* What to say about a name that nothing resolves. */
#include "lib/names/forms.h"
#include "lib/names/libpfm.h"
#include "lib/names/resolve.h"
#include "lib/names/user_events.h"
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* Every name that resolves without a backend, for listings and for suggestions. */

int anp_list_names(uint32_t kinds, anypapi_visitor visit, void *data)
{
    static const struct {
        uint32_t kind;
        int (*list)(anypapi_visitor visit, void *data);
    } listings[] = {
        {ANYPAPI_KIND_GENERIC, anp_list_generic},        {ANYPAPI_KIND_PRESET, anp_list_presets},
        {ANYPAPI_KIND_USER, anp_list_user_events},       {ANYPAPI_KIND_NATIVE, anp_list_native},
        {ANYPAPI_KIND_NATIVE, anp_list_table_events},    {ANYPAPI_KIND_SYSFS, anp_list_sysfs},
        {ANYPAPI_KIND_TRACEPOINT, anp_list_tracepoints},
    };
    int result = 0;

    for (size_t i = 0; result == 0 && i < ANP_LENGTH(listings); i++)
        if (kinds & listings[i].kind)
            result = listings[i].list(visit, data);
    return result;
}

static const char *without_pmu(const char *name)
{
    const char *colons = strstr(name, "::");

    return colons ? colons + 2 : name;
}

static int consider_mask(const anypapi_entry *entry, void *data)
{
    anp_guess_try(data, without_pmu(entry->name), without_pmu(entry->name));
    return 0;
}

/* The event of pmu/event/. */
static const char *alias_of(const anypapi_entry *entry, anp_name_buffer alias)
{
    const char *start = entry->name + strlen(entry->pmu) + 1;

    (void)snprintf(alias, sizeof(anp_name_buffer), "%.*s", (int)strcspn(start, "/"), start);
    return alias;
}

/* Each name is also tried without the prefix that people may leave out. */
static int consider(const anypapi_entry *entry, void *data)
{
    const char *name = without_pmu(entry->name);
    anp_name_buffer alias;

    /* A table's event with filters is near any name that has other filters. */
    if (!strchr(name, '='))
        anp_guess_try(data, name, name);
    if (entry->kind == ANYPAPI_KIND_PRESET)
        anp_guess_try(data, name + strlen("PAPI_"), name);
    if (entry->kind == ANYPAPI_KIND_SYSFS)
        anp_guess_try(data, alias_of(entry, alias), name);
    if (name != entry->name && anp_guess_may_begin(data, name))
        return anp_libpfm_list_masks(entry->name, consider_mask, data);
    return 0;
}

/* `pmu` is "" for a name without one. */
static int search(struct anp_guess *guess, const char *pmu)
{
    const uint32_t tracepoints = ANYPAPI_KIND_TRACEPOINT;

    if (pmu[0])
        return anp_libpfm_list_pmu(pmu, -1, consider_mask, guess);

    const int result =
        anp_list_names(strchr(guess->wanted, ':') ? UINT32_MAX : ~tracepoints, consider, guess);
    /* libpfm4 may list a table's event under another name than the vendor's. */
    return result == 0 && !guess->best[0] ? anp_list_all_table_events(consider, guess) : result;
}

static int consider_pmu(const anypapi_entry *entry, void *data)
{
    anp_guess_try(data, entry->name, entry->name);
    return 0;
}

/* Returns what follows the name's PMU. With other separators than two colons, the PMU must be
 * spelt right. Two colons after something that is like no PMU are a slip within the event. */
static const char *guess_pmu(const char *name, struct anp_guess *pmu)
{
    const size_t length = strcspn(name, ":.");

    anp_guess_start(pmu, name, length);
    if (!anp_starts_with(name + length, "::") && pmu->edits > 1)
        pmu->edits = 1;
    if (name[length])
        (void)anp_libpfm_list_pmus(consider_pmu, pmu);
    return pmu->best[0] ? name + length + strspn(name + length, ":.") : name;
}

/* How much of the name is left without its last part. */
static size_t without_last_part(const char *name, size_t length)
{
    while (length > 0 && !strchr(":.", name[--length]))
        continue;
    return length;
}

/* The part that may be a name in a listing: without terms, modifiers and values. */
static size_t listed_length(const char *name)
{
    const char *equals = strchr(name, '=');
    const char *terms = anp_find_terms(name);

    if (terms)
        return strpbrk(terms, ",=") || terms[1] == '/' ? (size_t)(terms - name)
                                                       : (size_t)(strrchr(name, '/') + 1 - name);
    return equals ? without_last_part(name, (size_t)(equals - name))
                  : anp_strip_modifiers(name, &(struct anp_lookup){0});
}

/* Finds the longest start of the name that is near an event, and returns its length. A last part
 * that makes no difference to the guess is no part of that event. */
static size_t guess_event(const char *name, const char *pmu, struct anp_guess *guess)
{
    enum { MOST_PARTS = 6 };
    size_t length = listed_length(name);
    size_t found = 0;

    guess->best[0] = '\0';
    for (size_t i = 0; length > 0 && i < MOST_PARTS; i++) {
        struct anp_guess shorter;

        anp_guess_start(&shorter, name, length);
        if (search(&shorter, pmu) != 0 || (found && strcmp(shorter.best, guess->best) != 0))
            break;
        if (shorter.best[0]) {
            *guess = shorter;
            found = length;
        }
        length = without_last_part(name, length);
    }
    return found;
}

static int consider_mask_alone(const anypapi_entry *entry, void *data)
{
    anp_guess_try(data, strrchr(entry->name, ':') + 1, strrchr(entry->name, ':') + 1);
    return 0;
}

/* Appends the rest of what was typed, with any near miss of a unit mask of `event` put right. */
static void add_rest(const char *event, const char *rest, struct anp_text *meant)
{
    while (*rest == ':' || *rest == '.') {
        const size_t length = strcspn(rest + 1, ":./");
        struct anp_guess mask;

        anp_guess_start(&mask, rest + 1, length);
        if (length > 2 && !memchr(rest, '=', length + 1))
            (void)anp_libpfm_list_masks(event, consider_mask_alone, &mask);
        if (mask.best[0])
            anp_text_add(meant, ":%s", mask.best);
        else if (length > 0)
            anp_text_add(meant, "%.*s", (int)length + 1, rest);
        rest += length + 1;
    }
    anp_text_add(meant, "%s", rest);
}

static bool differs(const char *typed, const char *meant)
{
    for (; *typed && (anp_upper(*typed) == anp_upper(*meant) ||
                      (*typed == '.' && *meant == ':' && meant[1] != ':'));
         typed++)
        meant++;
    return *typed || *meant;
}

/* Leaves `meant` as it is if no event is near. */
static void guess_name(const char *name, bool after_cause, struct anp_text *meant)
{
    struct anp_guess pmu;
    struct anp_guess guess;
    anp_name_buffer event;
    const char *typed = guess_pmu(name, &pmu);
    const size_t length = guess_event(typed, pmu.best, &guess);

    if (length == 0)
        return;
    anp_text_add(meant, "%s%s", pmu.best, pmu.best[0] ? "::" : "");
    /* Where the cause lies after the event, another spelling of that event is no help. */
    if (after_cause && guess.edits == 0 && typed[length] && !strchr(guess.best, ':'))
        anp_text_add(meant, "%.*s", (int)length, typed);
    else
        anp_text_add(meant, "%s", guess.best);
    (void)snprintf(event, sizeof event, "%.*s%s%.*s", ANP_LONGEST_GUESSED, pmu.best,
                   pmu.best[0] ? "::" : "", (int)strcspn(guess.best, ":."), guess.best);
    add_rest(event, typed + length, meant);
}

struct pmu_search {
    anp_name_buffer pmu;
    struct anp_guess guess;
};

static int consider_of_pmu(const anypapi_entry *entry, void *data)
{
    struct pmu_search *search = data;
    anp_name_buffer alias;

    if (strcasestr(entry->pmu, search->pmu))
        anp_guess_try(&search->guess, alias_of(entry, alias), alias);
    return 0;
}

/* Puts right the event of pmu/event,term=value/, whose PMU exists. The cores' take any name. */
static void guess_between_slashes(const char *name, bool of_cores, struct anp_text *meant)
{
    const char *event = anp_find_terms(name) + 1;
    const size_t length = strcspn(event, ",/");
    struct pmu_search search;
    struct anp_text other = {0};

    (void)snprintf(search.pmu, sizeof search.pmu, "%.*s", (int)(event - 1 - name), name);
    anp_guess_start(&search.guess, event, length);
    (void)anp_list_sysfs(consider_of_pmu, &search);
    if (!search.guess.best[0] && of_cores)
        guess_name(search.guess.wanted, false, &other);

    const char *best = other.data ? other.data : search.guess.best;
    if (best[0] && !strchr(best, '/'))
        anp_text_add(meant, "%s/%s%s", search.pmu, best, event + length);
    free(other.data);
}

/* The search goes through every name, so it waits until the message is read. A request is one of
 * these letters and the name. */
enum suggestion { AS_SENTENCE = 's', AFTER_CAUSE = 'c', OF_PMU = 'p', OF_CORES = 'o' };

typedef char suggestion_request[sizeof ANP_LATER + sizeof(anp_name_buffer) + sizeof ANP_LATER_END];

static void write_suggestion(const char *request, struct anp_text *message)
{
    const char *name = request + 1;
    struct anp_text meant = {0};

    if (!request[0] || strlen(name) > ANYPAPI_MAX_NAME)
        return;
    if ((request[0] == OF_PMU || request[0] == OF_CORES) && anp_find_terms(name))
        guess_between_slashes(name, request[0] == OF_CORES, &meant);
    else if (anp_starts_with_letters(name, "perf_event::"))
        anp_text_add(&meant, "perf_event:::%s", without_pmu(name));
    else
        guess_name(name, request[0] == AFTER_CAUSE, &meant);
    if (meant.data && !meant.failed && differs(name, meant.data))
        anp_text_add(message,
                     request[0] == AS_SENTENCE ? "Did you mean \"%s\"? " : " Did you mean \"%s\"?",
                     meant.data);
    free(meant.data);
}

static const char *suggest_later(enum suggestion how, const char *name, suggestion_request request)
{
    anp_write_later = write_suggestion;
    (void)snprintf(request, sizeof(suggestion_request), ANP_LATER "%c%s" ANP_LATER_END, how, name);
    return strstr(name, ANP_LATER_END) ? "" : request;
}

/* Where libpfm4 does not know an Intel CPU, it still has the few architectural events. */
static bool knows_model(const struct anp_libpfm_core *core)
{
    return core->name[0] && strcmp(core->name, "ix86arch") != 0;
}

/* libpfm4 also lacks many of the vendors' names, which have a dot, on the CPUs that it knows. */
static const char *pointer_to_import(const char *name, const struct anp_libpfm_core *core)
{
    if (!knows_model(core))
        return " libpfm4 does not know this CPU: \"anypapi import\" adds its vendor's names.";
    return strchr(name, '.') ? " \"anypapi import\" adds the vendor's names that libpfm4 lacks."
                             : "";
}

/* libpfm4 is built with the PMUs of one architecture, and may be older than a CPU. */
static bool is_of_another_architecture(const char *name)
{
    const size_t length = strcspn(name, ":");
    struct anp_guess pmu;

    if (!anp_starts_with(name + length, "::") || !anp_tables_know_pmu(name, length))
        return false;
    (void)guess_pmu(name, &pmu);
    return !pmu.best[0] || pmu.edits > 0;
}

static int fail_if_of_another_cpu(const char *name, const struct anp_libpfm_core *core)
{
    struct anp_text pmus = {0};
    suggestion_request request;
    int result = anp_libpfm_find_elsewhere(name, &pmus);

    /* Only the event is known elsewhere, so its mask may be a near miss of one that counts here. */
    if (result > 0 && pmus.failed)
        result = anp_fail_memory();
    else if (result > 0)
        result = anp_fail(ANYPAPI_EUNAVAILABLE,
                          "it is an event of %s, and this CPU is %s. %s\"anypapi list\" shows the "
                          "events that it has.%s",
                          pmus.data, knows_model(core) ? core->description : "another",
                          suggest_later(AS_SENTENCE, name, request), pointer_to_import(name, core));
    else if (result == 0 && is_of_another_architecture(name))
        result =
            anp_fail(ANYPAPI_EUNAVAILABLE, "its PMU is that of another CPU. "
                                           "\"anypapi list\" shows the events that this one has.");
    free(pmus.data);
    return result;
}

/* `name` has no terms. */
static int fail_if_known_elsewhere(const char *name, const struct anp_libpfm_core *core)
{
    anp_name_buffer base;

    (void)snprintf(base, sizeof base, "%.*s",
                   (int)anp_strip_modifiers(name, &(struct anp_lookup){0}), name);
    if (anp_time_of_run(base))
        return anp_fail(ANYPAPI_EUNAVAILABLE,
                        "it is no counter, and only \"anypapi stat\" measures it. Count task-clock "
                        "for the time on a CPU.");

    int result = anp_fail_if_defined_elsewhere(base);
    if (result == 0)
        result = anp_fail_if_optional(NULL, base);
    /* The first search among other CPUs' events takes milliseconds. */
    return result < 0 || anp_local.wants_no_cause ? result : fail_if_of_another_cpu(name, core);
}

int anp_fail_unknown_name(const char *name, const struct anp_lookup *lookup)
{
    const char *terms = anp_find_terms(name);
    struct anp_libpfm_core core;
    suggestion_request request;
    anp_name_buffer head;
    int result = anp_libpfm_core(&core);

    (void)snprintf(head, sizeof head, "%.*s", terms ? (int)(terms - name) : ANYPAPI_MAX_NAME, name);
    if (result == 0)
        result = fail_if_known_elsewhere(head, &core);
    if (result != 0)
        return result;
    /* Checking reads the file again, which would free a definition that is being resolved. */
    result = lookup->in_definition ? 0 : anp_user_events_check();
    if (anp_is_shortage(result))
        return result;
    return anp_fail(ANYPAPI_ENAME,
                    "no event has this name. %s\"anypapi list\" shows them all.%s%s%s",
                    suggest_later(AS_SENTENCE, name, request), pointer_to_import(head, &core),
                    result < 0 ? "\nYour definitions may be the cause: " : "",
                    result < 0 ? anypapi_last_error() : "");
}

int anp_add_suggestion(const char *name)
{
    const bool of_vendor = strchr(name, '.') && !strchr(name, '/');
    const bool has_pmu = anp_find_terms(name) == name + strcspn(name, ":./");
    struct anp_libpfm_core core;
    suggestion_request request;
    const int result = anp_libpfm_core(&core);

    if (result < 0)
        return result;

    /* A name between the cores' slashes was looked up alone, so its suggestion lacks the rest. */
    const char *cause = anp_unfinished_error();
    const char *partial = strstr(cause, ANP_LATER);
    const char *end = partial ? strstr(partial, ANP_LATER_END) : NULL;
    const enum suggestion how = !has_pmu ? AFTER_CAUSE : end ? OF_CORES : OF_PMU;
    return anp_fail(ANYPAPI_ENAME, "%.*s%s%s%s", end ? (int)(partial - cause) : INT_MAX, cause,
                    end ? end + 1 : "", suggest_later(how, name, request),
                    of_vendor ? pointer_to_import(name, &core) : "");
}
