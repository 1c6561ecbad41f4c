/* What to say about a name that nothing resolves. */
#include "lib/names/forms.h"
#include "lib/names/libpfm.h"
#include "lib/names/user_events.h"
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_COMPARED = 96, MOST_EDITS = 3 };

struct guess {
    char wanted[LONGEST_COMPARED];
    char best[ANYPAPI_MAX_NAME + 1];
    size_t edits;
};

static char folded(char letter)
{
    return (char)(letter == '-' ? '_' : anp_upper(letter));
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, substitutions, and swaps of neighbours. */
static size_t edits_between(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t rows[3][LONGEST_COMPARED + 1] = {{0}};

    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];

        for (size_t k = 0; k <= b_length; k++) {
            if (i == 0 || k == 0) {
                row[k] = i + k;
                continue;
            }
            row[k] = smaller(smaller(above[k], row[k - 1]) + 1,
                             above[k - 1] + (folded(a[i - 1]) != folded(b[k - 1])));
            if (i > 1 && k > 1 && folded(a[i - 1]) == folded(b[k - 2]) &&
                folded(a[i - 2]) == folded(b[k - 1]))
                row[k] = smaller(row[k], two_above[k - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

static void compare(struct guess *guess, const char *candidate, size_t length, const char *name)
{
    const size_t wanted = strlen(guess->wanted);

    if (length > LONGEST_COMPARED || length > wanted + MOST_EDITS || wanted > length + MOST_EDITS)
        return;

    const size_t edits = edits_between(guess->wanted, wanted, candidate, length);
    if (edits < guess->edits) {
        guess->edits = edits;
        (void)snprintf(guess->best, sizeof guess->best, "%s", name);
    }
}

/* Each name is also tried without the prefix that people may leave out. */
static int consider(const anypapi_entry *entry, void *data)
{
    const char *name = entry->name;
    const char *colons = strstr(name, "::");

    if (colons) {
        compare(data, colons + 2, strlen(colons + 2), colons + 2);
        return 0;
    }
    compare(data, name, strlen(name), name);
    if (entry->kind == ANYPAPI_KIND_PRESET)
        compare(data, name + strlen("PAPI_"), strlen(name) - strlen("PAPI_"), name);
    if (entry->kind == ANYPAPI_KIND_SYSFS)
        compare(data, name + strlen(entry->pmu) + 1, strlen(name) - strlen(entry->pmu) - 2, name);
    return 0;
}

static int search(struct guess *guess, const char *name, size_t length, uint32_t kinds)
{
    if (length >= sizeof guess->wanted)
        return 0;
    (void)snprintf(guess->wanted, sizeof guess->wanted, "%.*s", (int)length, name);
    guess->edits = smaller(MOST_EDITS, length / 4 + (length > 2)) + 1;
    return anp_list_names(kinds, consider, guess);
}

static int guess_name(const char *name, char *best, size_t size)
{
    struct guess guess = {.best = ""};
    struct anp_lookup unused = {0};
    const char *colons = strstr(name, "::");
    const char *event = colons ? colons + 2 : name;
    const size_t length = anp_strip_modifiers(event, &unused);
    int result = 0;

    if (memchr(event, ':', length))
        result = search(&guess, event, length, ANYPAPI_KIND_TRACEPOINT);
    if (result == 0 && !guess.best[0])
        result = search(&guess, event, strchr(event, '/') ? length : strcspn(event, ":."),
                        ~(uint32_t)ANYPAPI_KIND_TRACEPOINT);
    (void)snprintf(best, size, "%s", guess.best);
    return result;
}

static int fail_if_of_another_cpu(const char *name)
{
    struct anp_text pmus = {0};
    struct anp_libpfm_core core;
    int result = anp_libpfm_core(&core);

    if (result == 0 && anp_libpfm_find_elsewhere(name, &pmus) > 0)
        result = pmus.failed
                     ? anp_fail_memory()
                     : anp_fail(ANYPAPI_EUNAVAILABLE,
                                "it is an event of %s, and this CPU is %s. \"anypapi list\" "
                                "shows the events that it has.",
                                pmus.data, core.name[0] ? core.description : "unknown to libpfm4");
    free(pmus.data);
    return result;
}

int anp_fail_unknown_name(const char *name, const struct anp_lookup *lookup)
{
    char best[ANYPAPI_MAX_NAME + 1] = "";
    int result = fail_if_of_another_cpu(name);

    if (result == 0)
        result = guess_name(name, best, sizeof best);
    if (result < 0)
        return result;
    /* Checking reads the file again, which would free a definition that is being resolved. */
    result = lookup->in_definition ? 0 : anp_user_events_check();
    if (anp_is_shortage(result))
        return result;
    return anp_fail(ANYPAPI_ENAME,
                    "no event has this name. %s%s%s\"anypapi list\" shows them all.%s%s",
                    best[0] ? "Did you mean \"" : "", best, best[0] ? "\"? " : "",
                    result < 0 ? "\nYour definitions may be the cause: " : "",
                    result < 0 ? anypapi_last_error() : "");
}
