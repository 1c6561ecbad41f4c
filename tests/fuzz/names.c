/* Lists of events, and each form of name. */
#include "tests/fuzz/fuzz.h"
#include <linux/perf_event.h>

enum { NAMES_TO_RESOLVE = 3 };

struct names {
    char *first[NAMES_TO_RESOLVE];
    size_t count;
};

static int keep(const anypapi_entry *entry, void *data)
{
    struct names *names = data;

    REQUIRE(entry->name[0] && strlen(entry->name) <= ANYPAPI_MAX_NAME);
    REQUIRE(!strpbrk(entry->name, "{}\n"));
    if (names->count < NAMES_TO_RESOLVE)
        names->first[names->count] = strdup(entry->name);
    names->count++;
    return 0;
}

/* What is shown for "perf stat -e" is also a name of ours, and must mean the same counter. */
static void check_perf_spelling(const anypapi_term_info *term)
{
    anypapi_event *again = fuzz_resolve(term->perf);

    if (again) {
        const struct perf_event_attr *ours = term->attr;
        const struct perf_event_attr *theirs = fuzz_term(again, 0).attr;

        REQUIRE(ours->config == theirs->config && ours->config1 == theirs->config1);
        REQUIRE(ours->config2 == theirs->config2 && ours->bp_type == theirs->bp_type);
        REQUIRE(ours->exclude_user == theirs->exclude_user);
        REQUIRE(ours->exclude_kernel == theirs->exclude_kernel);
    }
    anypapi_event_free(again);
}

static void check_name(const char *name)
{
    anypapi_event *event = fuzz_resolve(name);

    if (!event)
        return;

    /* Nothing may be left over from the first lookup, or from an earlier input. */
    anypapi_event *again = fuzz_resolve(name);
    REQUIRE(again && fuzz_describe(again).terms == fuzz_describe(event).terms);
    for (size_t i = 0; i < fuzz_describe(event).terms; i++) {
        const anypapi_term_info term = fuzz_term(event, i);

        REQUIRE(memcmp((const char *)term.attr, fuzz_term(again, i).attr, sizeof *term.attr) == 0);
        check_perf_spelling(&term);
    }
    anypapi_event_free(again);
    anypapi_event_free(event);
}

/* This lets libpfm4 encode the events of every CPU that it knows, named as in skx::L2_RQSTS. */
__attribute__((constructor)) static void enable_all_pmus(void)
{
    REQUIRE(setenv("LIBPFM_ENCODE_INACTIVE", "1", 1) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *list = fuzz_text(data, size);
    struct names names = {0};
    const int result = anypapi_split(list, keep, &names);

    if (result != 0)
        fuzz_require_refusal(result);
    REQUIRE(result != 0 || names.count > 0);
    if (result != 0 || names.count > 1)
        REQUIRE(!fuzz_resolve(list));
    for (size_t i = 0; i < names.count && i < NAMES_TO_RESOLVE; i++) {
        check_name(names.first[i]);
        free(names.first[i]);
    }
    free(list);
    return 0;
}
