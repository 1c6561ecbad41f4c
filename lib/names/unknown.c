/* What to say about a name that nothing resolves. */
#include "lib/names/forms.h"
#include "lib/names/libpfm.h"
#include "lib/names/resolve.h"
#include "lib/names/user_events.h"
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

/* Each name is also tried without the prefix that people may leave out. */
static int consider(const anypapi_entry *entry, void *data)
{
    const char *name = without_pmu(entry->name);
    anp_name_buffer alias;

    anp_guess_try(data, name, name);
    if (entry->kind == ANYPAPI_KIND_PRESET)
        anp_guess_try(data, name + strlen("PAPI_"), name);
    if (entry->kind == ANYPAPI_KIND_SYSFS) {
        const char *start = name + strlen(entry->pmu) + 1;

        (void)snprintf(alias, sizeof alias, "%.*s", (int)strcspn(start, "/"), start);
        anp_guess_try(data, alias, name);
    }
    if (name != entry->name && anp_guess_may_begin(data, name))
        return anp_libpfm_list_masks(entry->name, consider_mask, data);
    return 0;
}

static int search(struct anp_guess *guess, const char *name, size_t length)
{
    const uint32_t tracepoints = ANYPAPI_KIND_TRACEPOINT;

    anp_guess_start(guess, name, length);

    const int result =
        anp_list_names(memchr(name, ':', length) ? UINT32_MAX : ~tracepoints, consider, guess);
    /* libpfm4 may list a table's event under another name than the vendor's. */
    return result == 0 && !guess->best[0] ? anp_list_all_table_events(consider, guess) : result;
}

/* Tries the whole name, and then ever less of it, as its end may be masks or terms. */
static int guess_name(const char *name, size_t most_dropped, struct anp_guess *guess)
{
    const char *event = without_pmu(name);
    size_t length = anp_strip_modifiers(event, &(struct anp_lookup){0});
    int result = search(guess, event, length);

    for (; result == 0 && !guess->best[0] && most_dropped > 0; most_dropped--) {
        while (length > 0 && !strchr(":./", event[--length]))
            continue;
        if (length == 0)
            break;
        result = search(guess, event, length);
    }
    return result;
}

/* The search goes through every name, so it waits until the message is read. A request is one of
 * these letters and the name. */
enum suggestion { FOR_ANY_PART = 'p', FOR_THE_WHOLE = 'w', IF_ANOTHER_EVENT = 'o' };

typedef char suggestion_request[sizeof ANP_LATER + sizeof(anp_name_buffer) + sizeof ANP_LATER_END];

static void write_suggestion(const char *request, struct anp_text *message)
{
    const char *name = request + 1;
    struct anp_guess guess;

    if (!request[0] || strlen(name) > ANYPAPI_MAX_NAME ||
        guess_name(name, request[0] == FOR_ANY_PART ? 3 : 0, &guess) != 0 || !guess.best[0])
        return;
    if (request[0] != IF_ANOTHER_EVENT)
        anp_text_add(message, "%s", anp_guess_question(&guess));
    else if (!anp_starts_with_letters(without_pmu(name), guess.best))
        anp_text_add(message, " Did you mean \"%s\"?", guess.best);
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
                          strstr(name, "::") ? "" : suggest_later(FOR_THE_WHOLE, name, request),
                          pointer_to_import(name, core));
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
                    suggest_later(FOR_ANY_PART, head, request), pointer_to_import(head, &core),
                    result < 0 ? "\nYour definitions may be the cause: " : "",
                    result < 0 ? anypapi_last_error() : "");
}

int anp_add_suggestion(const char *name)
{
    const bool of_vendor = strchr(name, '.') && !strchr(name, '/');
    struct anp_libpfm_core core;
    suggestion_request request;
    const int result = anp_libpfm_core(&core);

    if (result < 0)
        return result;
    return anp_fail(ANYPAPI_ENAME, "%s%s%s", anp_unfinished_error(),
                    suggest_later(IF_ANOTHER_EVENT, name, request),
                    of_vendor ? pointer_to_import(name, &core) : "");
}
