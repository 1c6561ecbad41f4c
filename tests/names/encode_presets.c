/*
 * Reads an event's name on each line, and prints "NAME config:config1*weight ...", or "NAME ! why"
 * if it does not encode. With --papi the name is followed by "TYPE,OPERAND,..." from PAPI's table,
 * and libpfm4 encodes that in place of our definition. With --libpfm4, only libpfm4 is asked.
 */
#include "lib/base/lock.h"
#include "lib/base/text.h"
#include "lib/names/forms.h"
#include "lib/names/libpfm.h"
#include "lib/names/resolve.h"
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>

static int by_encoding(const void *left, const void *right)
{
    const struct anp_term *a = left;
    const struct anp_term *b = right;

    if (a->config != b->config)
        return a->config < b->config ? -1 : 1;
    return a->config1 < b->config1 ? -1 : a->config1 > b->config1;
}

static void print_terms(struct anp_event *event)
{
    int64_t weight = 0;

    qsort(event->terms, event->term_count, sizeof *event->terms, by_encoding);
    for (size_t i = 0; i < event->term_count; i++) {
        const struct anp_term *term = &event->terms[i];

        weight += term->weight;
        if (i + 1 < event->term_count && by_encoding(term, term + 1) == 0)
            continue;
        /* The PMU of a kind of core has a type of its own, which is above PERF_TYPE_RAW. */
        printf(" %s%#" PRIx64 ":%#" PRIx64 "*%" PRId64, term->type < PERF_TYPE_RAW ? "generic" : "",
               term->config, term->config1, weight);
        weight = 0;
    }
    printf("%s", event->formula ? " nonlinear" : "");
}

/* Forcing a PMU hides Intel's architectural events, which PAPI's table uses. */
static const char *architectural(const char *name)
{
    const char *bare = anp_starts_with(name, "ix86arch::") ? name + strlen("ix86arch::") : name;

    return strcmp(bare, "LLC_MISSES") == 0       ? "r412e"
           : strcmp(bare, "LLC_REFERENCES") == 0 ? "r4f2e"
                                                 : name;
}

/* With its PMU in front, a name is libpfm4's to encode even if our table has it too. */
static const char *for_libpfm(const char *name, anp_name_buffer qualified)
{
    struct anp_libpfm_core core = {"", "", 0};
    struct anp_encoding unused;

    (void)anp_libpfm_core(&core);
    (void)snprintf(qualified, sizeof(anp_name_buffer), "%s::%s", core.name, name);
    return anp_libpfm_encode(qualified, ANYPAPI_USER, false, &unused) == 0 ? qualified : name;
}

static int formula_of_papi(char *fields, char **formula)
{
    const char *type = strsep(&fields, ",");
    const char *expression = anp_derived_has_expression(type) ? strsep(&fields, ",") : "";
    const char *operands[16];
    anp_name_buffer qualified[ANP_LENGTH(operands)];
    size_t count = 0;

    while (fields && count < ANP_LENGTH(operands)) {
        const char *field = anp_trim(strsep(&fields, ","));

        if (!field[0] || strstr("NOTE LDESC SDESC", field))
            break;
        operands[count] = for_libpfm(architectural(field), qualified[count]);
        count++;
    }
    return anp_derived_formula(type, expression, operands, count, formula);
}

int main(int argc, char **argv)
{
    const struct anp_lookup lookup = {.domain = ANYPAPI_USER};
    const bool of_papi = argc > 1 && strcmp(argv[1], "--papi") == 0;
    anp_resolver *const resolve =
        argc > 1 && strcmp(argv[1], "--libpfm4") == 0 ? anp_resolve_native : anp_resolve;
    char line[2048];

    anp_lock();
    while (fgets(line, sizeof line, stdin)) {
        char *rest = anp_trim(line);
        const char *preset = strsep(&rest, " ");
        struct anp_event *event = NULL;
        char *formula = NULL;
        int result = of_papi ? formula_of_papi(rest, &formula) : resolve(preset, &lookup, &event);

        if (result == 0 && of_papi)
            result = anp_resolve_formula(formula, ANYPAPI_KIND_PRESET, &lookup, &event);
        printf("%s", preset);
        if (result == 0)
            print_terms(event);
        else
            printf(" ! %.200s", result < 0 ? anypapi_last_error() : "unknown");
        printf("\n");
        anp_event_free(event);
        free(formula);
    }
    anp_unlock();
    return 0;
}
