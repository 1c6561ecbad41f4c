/* The events of the installed PAPI's components, which that PAPI names, lists and describes. */
#include "components.h"
#include "events.h"
#include <stdlib.h>

enum { ROOM_FOR_LATER_VERSIONS = 4, NO_STEP = -1 };

/* In the installed PAPI's own codes. */
struct question {
    const char *name; /* of the event to begin with, unless `code` is known */
    int code;
    int step; /* a modifier of PAPI_enum_cmp_event(), or NO_STEP */
    const char *component; /* in which to take the step; in the answer, the event's */
    PAPI_event_info_t *info; /* the answer, which the asker frees; NULL if there is no event */
};

static int their_step(int step, int version)
{
    enum { OLD_UMASKS = 15 };

    return step == PAPI_NTV_ENUM_UMASKS && version < ANPD_VERSION(7, 2) ? OLD_UMASKS : step;
}

/* An event that PAPI cannot describe has no name to go by, so a step goes on to the next. */
static bool find_info(const anypapi_papi_info *papi, struct question *question,
                      PAPI_event_info_t *info)
{
    if (!question->code &&
        ANPD_REAL(papi, PAPI_event_name_to_code)(question->name, &question->code) != PAPI_OK)
        return false;
    if (question->step == NO_STEP)
        return ANPD_REAL(papi, PAPI_get_event_info)(question->code, info) == PAPI_OK;

    const int component = ANPD_REAL(papi, PAPI_get_component_index)(question->component);
    for (int step = their_step(question->step, papi->version);
         ANPD_REAL(papi, PAPI_enum_cmp_event)(&question->code, step, component) == PAPI_OK;
         step = step == PAPI_ENUM_FIRST ? PAPI_ENUM_EVENTS : step)
        if (ANPD_REAL(papi, PAPI_get_event_info)(question->code, info) == PAPI_OK)
            return true;
    return false;
}

static int answer(const anypapi_papi_info *papi, void *data)
{
    struct question *question = data;
    const PAPI_component_info_t *component = NULL;
    PAPI_event_info_t *info = calloc(ROOM_FOR_LATER_VERSIONS, sizeof *info);

    if (!info)
        return ANYPAPI_ENOMEM;
    if (find_info(papi, question, info))
        component = ANPD_REAL(papi, PAPI_get_component_info)(
            ANPD_REAL(papi, PAPI_get_event_component)(question->code));
    if (!component) {
        free(info);
        return 0;
    }
    question->component = component->name;
    question->info = info;
    return 0;
}

static int ask(struct question *question)
{
    /* PAPI copies names into buffers of its own without checking. */
    if (!question->code && strlen(question->name) >= PAPI_HUGE_STR_LEN / 2)
        return PAPI_OK;

    const int result = anpd_with_papi(answer, question);
    return result == ANYPAPI_EBACKEND ? PAPI_OK : anpd_translate(result);
}

/* Gives the answer a code of ours. PAPI leaves the prefix off the events of a few components. */
static int enter_answer(const struct question *question, struct anpd_event **event)
{
    const char *symbol = question->info->symbol;
    const bool has_prefix = strstr(symbol, ":::");
    char name[PAPI_MAX_STR_LEN + sizeof ":::" + PAPI_HUGE_STR_LEN];

    (void)snprintf(name, sizeof name, "%s%s%s", has_prefix ? "" : question->component,
                   has_prefix ? "" : ":::", symbol);
    return anpd_event_enter(name, event);
}

bool anpd_component_lists_itself(int component)
{
    return component > 0 && !anpd_component_facts(component)->pmu_names[0];
}

int anpd_step_in_component(int *code, int modifier, int component)
{
    struct question question = {NULL, PAPI_NATIVE_MASK, modifier, anpd_component_name(component),
                                NULL};
    struct anpd_event *event = NULL;
    int result = modifier == PAPI_ENUM_FIRST ? PAPI_OK : anpd_event_by_code(*code, &event);

    if (result < 0)
        return result;
    if (event && anpd_component_of(event->name) != component)
        return PAPI_ENOEVNT;
    if (event) {
        question.name = event->name;
        question.code = atomic_load(&event->code_in_papi);
    }
    result = ask(&question);
    if (modifier == PAPI_ENUM_FIRST)
        anpd_components_notice_start();
    if (!question.info)
        return result < 0 ? result : PAPI_ENOEVNT;
    result = enter_answer(&question, &event);
    free(question.info);
    if (result < 0)
        return result;
    atomic_store(&event->code_in_papi, question.code);
    *code = event->code;
    return PAPI_OK;
}

int anpd_find_in_components(const char *name, struct anpd_event **event)
{
    struct question question = {.name = name, .step = NO_STEP};
    int result = strstr(name, ":::") ? PAPI_OK : ask(&question);

    *event = NULL;
    if (question.info && IS_NATIVE(question.code) &&
        strncmp(question.component, "perf_event", strlen("perf_event")) != 0)
        result = enter_answer(&question, event);
    free(question.info);
    return result;
}

int anpd_describe_in_component(struct anpd_event *event, PAPI_event_info_t *info, size_t size)
{
    struct question question = {
        .name = event->name, .code = atomic_load(&event->code_in_papi), .step = NO_STEP};
    const int result = ask(&question);

    if (!question.info)
        return result < 0 ? result : PAPI_ENOEVNT;
    question.info->event_code = info->event_code;
    question.info->component_index = info->component_index;
    ANPD_COPY(question.info->symbol, info->symbol);
    memcpy(info, question.info, size);
    free(question.info);
    return PAPI_OK;
}
