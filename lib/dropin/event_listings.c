/* Enumerating events. The unified API's listings are kept as chains, so a code leads to the next.
 */
#include "components.h"
#include "defaults.h"
#include "events.h"
#include <stdlib.h>

struct listing {
    bool is_made;
    struct anpd_event *first;
};

static struct listing natives;
static struct listing user_events;

/* The lock is not held while entries are listed, so each is copied as a line of a draft. */
struct line {
    struct line *earlier;
    char *description;
    char name[];
};

struct draft {
    struct line *latest;
};

static int copy_line(const anypapi_entry *entry, void *data)
{
    struct draft *draft = data;
    const size_t size = strlen(entry->name) + 1;
    struct line *line = malloc(sizeof *line + size);
    if (!line)
        return ANYPAPI_ENOMEM;
    line->earlier = draft->latest;
    line->description = strdup(entry->description);
    memcpy(line->name, entry->name, size);
    draft->latest = line;
    return line->description ? 0 : ANYPAPI_ENOMEM;
}

static bool is_in_chain(const struct anpd_event *event, const struct anpd_event *chain)
{
    while (chain && chain != event)
        chain = chain->next;
    return chain != NULL;
}

/* Links the events of the lines, from the last to the first. Needs the lock. */
static int chain_lines(struct line *line, int code_mask, struct anpd_event *parent,
                       struct anpd_event **first)
{
    for (*first = NULL; line; line = line->earlier) {
        struct anpd_event *event = anpd_event_intern(line->name, code_mask);

        if (!event)
            return ANYPAPI_ENOMEM;
        /* A name that is listed twice would close the chain into a loop. */
        if (event->description && is_in_chain(event, *first))
            continue;
        if (!event->description) {
            event->description = line->description;
            line->description = NULL;
        }
        event->parent = event->parent ? event->parent : parent;
        event->next = *first;
        *first = event;
    }
    return 0;
}

/* Makes the draft the listing if anypapi_list()'s `result` is 0, and frees the draft. */
static int keep_draft(struct draft *draft, int result, int code_mask, struct anpd_event *parent,
                      struct listing *listing)
{
    anp_lock();
    if (result == 0)
        result = chain_lines(draft->latest, code_mask, parent, &listing->first);
    listing->is_made = result == 0;
    anp_unlock();
    for (struct line *line = draft->latest, *earlier; line; line = earlier) {
        earlier = line->earlier;
        free(line->description);
        free(line);
    }
    return result;
}

static bool recall(const struct listing *listing, struct anpd_event **first)
{
    anp_lock();

    const bool is_made = listing->is_made;
    *first = is_made ? listing->first : NULL;
    anp_unlock();
    return is_made;
}

static int first_of(struct listing *listing, uint32_t kind, struct anpd_event **first)
{
    struct draft draft = {NULL};

    if (recall(listing, first))
        return PAPI_OK;

    const int result =
        keep_draft(&draft, anypapi_list(kind, copy_line, &draft),
                   kind == ANYPAPI_KIND_USER ? PAPI_UE_MASK : PAPI_NATIVE_MASK, NULL, listing);
    (void)recall(listing, first);
    return anpd_translate(result);
}

/* Components whose events come from libpfm4 share one listing, and each skips the others'. */
static int first_native(struct anpd_event **first)
{
    return first_of(&natives, ANYPAPI_KIND_NATIVE, first);
}

int anpd_first_user_event(struct anpd_event **first)
{
    return first_of(&user_events, ANYPAPI_KIND_USER, first);
}

void anpd_forget_user_events(void)
{
    anp_lock();
    user_events.is_made = false;
    anp_unlock();
}

static int first_mask(struct anpd_event *event, struct anpd_event **first)
{
    struct draft draft = {NULL};
    int result = 0;

    anp_lock();

    struct listing masks = {event->masks_are_listed, event->first_mask};
    anp_unlock();
    if (!masks.is_made) {
        result = keep_draft(&draft, anypapi_list_masks(event->name, copy_line, &draft),
                            PAPI_NATIVE_MASK, event, &masks);
        anp_lock();
        event->masks_are_listed = masks.is_made;
        event->first_mask = masks.first;
        anp_unlock();
    }
    *first = masks.first;
    return anpd_translate(result);
}

/* Stepping from one event's code to the next. The end of a listing is no failure to report. */

/* 7.2 put new modifiers among the old ones. */
static int current_modifier(int modifier)
{
    enum { OLD_AVAIL = 2, OLD_UMASKS = 15 };

    if (!anpd_caller_is_before(7, 2) || modifier < OLD_AVAIL)
        return modifier;
    return modifier < OLD_UMASKS ? modifier - OLD_AVAIL + PAPI_PRESET_ENUM_AVAIL
                                 : (modifier & 0xffff) - OLD_UMASKS + PAPI_NTV_ENUM_UMASKS;
}

static bool asks_for_available(int modifier)
{
    return modifier == PAPI_PRESET_ENUM_AVAIL || modifier == PAPI_PRESET_ENUM_CPU_AVAIL;
}

static bool may_select(int modifier)
{
    return !asks_for_available(modifier) || (PAPI_is_initialized() && anpd_component_is_enabled(0));
}

static bool is_selected(struct anpd_event *event, int modifier, uint64_t circumstances)
{
    if (asks_for_available(modifier))
        return anpd_backend_for(event, circumstances) >= 0;
    if (modifier >= PAPI_PRESET_ENUM_MSC && modifier <= PAPI_PRESET_ENUM_FP)
        return event->categories & 1U << modifier;
    return true;
}

static int step_preset(int *code, int modifier)
{
    /* Only PAPI's GPU components have presets of their own, and they have no codes here. */
    if (modifier == PAPI_PRESET_ENUM_FIRST_COMP)
        return PAPI_ENOEVNT;

    const uint64_t circumstances = asks_for_available(modifier) ? anpd_circumstances() : 0;
    const int count = may_select(modifier) ? anpd_preset_count() : 0;
    for (int index = modifier == PAPI_ENUM_FIRST ? 0 : (*code & PAPI_UE_AND_MASK) + 1;
         index < count; index++) {
        struct anpd_event *event = anpd_presets[index];
        const int result = event ? PAPI_OK : anpd_event_by_code(PAPI_PRESET_MASK | index, &event);

        if (result < 0)
            return result;
        if (is_selected(event, modifier, circumstances)) {
            *code = event->code;
            return PAPI_OK;
        }
    }
    return PAPI_ENOEVNT;
}

static int first_like(int code, struct anpd_event **first)
{
    return IS_USER_DEFINED(code) ? anpd_first_user_event(first) : first_native(first);
}

static int follow(int code, int modifier, struct anpd_event **next)
{
    const bool masks = modifier == PAPI_NTV_ENUM_UMASKS;
    struct anpd_event *event;
    int result = masks ? PAPI_OK : first_like(code, next);

    if (result < 0 || modifier == PAPI_ENUM_FIRST)
        return result;
    result = anpd_event_by_code(code, &event);
    if (result < 0)
        return result;
    anp_lock();

    const struct anpd_event *parent = event->parent;
    *next = parent && !masks ? parent->next : event->next;
    anp_unlock();
    return masks && !parent ? first_mask(event, next) : PAPI_OK;
}

static int step_listed(int *code, int modifier, int component)
{
    struct anpd_event *next = NULL;
    int result = PAPI_OK;

    if (!anpd_component_is_enabled(component))
        return PAPI_ENOCMP;
    /* PAPI's tools try these for each event, so it is not reported either. */
    if (modifier > PAPI_NTV_ENUM_UMASKS)
        return PAPI_ENOIMPL;
    if (IS_NATIVE(*code) && anpd_component_lists_itself(component))
        return anpd_step_in_component(code, modifier, component);
    (void)PAPI_num_components(); /* to learn which PMUs are another component's */
    for (int at = *code; (result = follow(at, modifier, &next)) == PAPI_OK && next;
         at = next->code) {
        if (IS_USER_DEFINED(at)
                ? may_select(modifier) && is_selected(next, modifier, anpd_circumstances())
                : modifier == PAPI_NTV_ENUM_UMASKS || anpd_component_of(next->name) == component) {
            *code = next->code;
            return PAPI_OK;
        }
        if (modifier == PAPI_ENUM_FIRST)
            modifier = PAPI_ENUM_EVENTS;
    }
    return result < 0 ? result : PAPI_ENOEVNT;
}

int PAPI_enum_cmp_event(int *code, int modifier, int component)
{
    if (!code)
        return anpd_fail_null("the pointer to the code");

    int result = IS_PRESET(*code) ? PAPI_OK : anpd_require_init();
    if (result == PAPI_OK && component != 0)
        result = anpd_require_component(component);
    if (result < 0)
        return result;
    if (!(*code & PAPI_UE_MASK) || modifier < 0)
        return anpd_fail(PAPI_EINVAL,
                         "cannot enumerate from %#x with modifier %d. Begin with PAPI_PRESET_MASK "
                         "or PAPI_NATIVE_MASK, and PAPI_ENUM_FIRST.",
                         (unsigned)*code, modifier);
    modifier = current_modifier(modifier);
    if (IS_PRESET(*code))
        return component == 0 ? step_preset(code, modifier) : PAPI_ENOEVNT;
    return step_listed(code, modifier, component);
}

int PAPI_enum_event(int *code, int modifier)
{
    const bool continues = code && IS_NATIVE(*code) && modifier != PAPI_ENUM_FIRST;
    const int component = continues ? PAPI_get_event_component(*code) : 0;

    return component < 0 ? component : PAPI_enum_cmp_event(code, modifier, component);
}
