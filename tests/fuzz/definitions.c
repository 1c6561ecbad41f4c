/* Files of the user's definitions. */
#include "lib/base/formula.h"
#include "lib/base/lock.h"
#include "lib/base/text.h"
#include "lib/names/user_events.h"
#include "tests/fuzz/fuzz.h"

static struct anp_user_events parse(const uint8_t *data, size_t size)
{
    struct anp_user_events events = {.path = strdup("input")};
    FILE *file = fmemopen((void *)data, size, "r");
    const struct anp_failure earlier = anp_enter();

    REQUIRE(file && anp_leave(earlier, anp_user_events_parse(file, &events)) == 0);
    (void)fclose(file);
    return events;
}

/* Returns the number of the first bad line, or 0. */
static size_t check_lines(const struct anp_user_events *events)
{
    size_t first_bad = 0;

    for (size_t i = 0; i < events->count; i++) {
        const struct anp_user_event *event = &events->all[i];
        struct anp_formula *formula = NULL;

        REQUIRE(event->line > (i ? event[-1].line : 0));
        REQUIRE(!event->name || anp_user_events_find(events, events->count, event->name,
                                                     event->section.kinds) >= event);
        if (event->formula)
            REQUIRE(event->name && anp_formula_compile(event->formula, &formula) == 0);
        else if (anp_is_bad_line(event))
            REQUIRE(event->note && event->note[0]);
        if (anp_is_bad_line(event) && !first_bad)
            first_bad = event->line;
        anp_formula_free(formula);
    }
    return first_bad;
}

static void check_with_crlf(const uint8_t *data, size_t size, const struct anp_user_events *events)
{
    uint8_t *converted = malloc(2 * size + 1);
    size_t length = 0;

    REQUIRE(converted);
    for (size_t i = 0; i < size; i++) {
        if (data[i] == '\n' && (i == 0 || data[i - 1] != '\r'))
            converted[length++] = '\r';
        converted[length++] = data[i];
    }

    struct anp_user_events same = parse(converted, length);
    REQUIRE(same.count == events->count);
    for (size_t i = 0; i < same.count; i++) {
        const struct anp_user_event *a = &same.all[i];
        const struct anp_user_event *b = &events->all[i];

        REQUIRE(a->line == b->line);
        REQUIRE(strcmp(anp_or_empty(a->formula), anp_or_empty(b->formula)) == 0);
        REQUIRE(strcmp(anp_or_empty(a->description), anp_or_empty(b->description)) == 0);
    }
    anp_user_events_free(&same);
    free(converted);
}

/* A bad file is refused by its line, and leaves the earlier definitions in force. */
static void check_loading(const uint8_t *data, size_t size, size_t first_bad)
{
    static const char earlier[] = "EVENT,EARLIER,NOT_DERIVED,page-faults";
    char place[32];

    REQUIRE(anypapi_load_definitions(fuzz_file((const uint8_t *)earlier, strlen(earlier))) == 0);

    const int result = anypapi_load_definitions(fuzz_file(data, size));
    REQUIRE((result == 0) == (first_bad == 0));
    if (result == 0)
        return;
    fuzz_require_refusal(result);
    (void)snprintf(place, sizeof place, ":%zu: ", first_bad);
    REQUIRE(strstr(anypapi_last_error(), place));

    anypapi_event *event = fuzz_resolve("EARLIER");
    REQUIRE(event && fuzz_describe(event).kind == ANYPAPI_KIND_USER);
    anypapi_event_free(event);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct anp_user_events events = parse(data, size);
    const size_t first_bad = check_lines(&events);

    check_with_crlf(data, size, &events);
    check_loading(data, size, first_bad);
    if (!first_bad && events.count > 0 && events.all[events.count - 1].section.kinds)
        anypapi_event_free(fuzz_resolve(events.all[events.count - 1].name));
    anp_user_events_free(&events);
    return 0;
}
