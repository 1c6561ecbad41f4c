/* Making, changing and closing sets. */
#include "lib/set/set.h"
#include "lib/base/array.h"
#include "lib/base/error.h"
#include "lib/base/lock.h"
#include "lib/base/sized.h"
#include "lib/base/text.h"
#include "lib/names/resolve.h"
#include "lib/set/binding.h"
#include "lib/set/options.h"
#include <errno.h>
#include <stdlib.h>

struct anp_plan anp_set_plan(const anypapi_set *set)
{
    return (struct anp_plan){set->slots, set->count, &set->options, anp_other_sets_run(set),
                             set->started_count > 0};
}

static void adopt(anypapi_set *set, const struct anp_binding *binding)
{
    anp_set_owner(set, NULL);
    anp_binding_destroy(&set->binding);
    set->binding = *binding;
    for (size_t i = 0; i < set->count; i++) {
        anp_event_free(set->slots[i].definition);
        set->slots[i].definition = NULL;
    }
    anp_set_owner(set, binding->counts_caller ? anp_local.thread : NULL);
}

void anp_set_rebind(anypapi_set *set, const struct anp_binding *binding)
{
    anp_tally_fold(set);
    adopt(set, binding);
}

/* Before any change. Also waits out a callback that stopped the set. */
static int require_stopped(anypapi_set *set)
{
    if (anp_set_runs(set))
        return anp_fail(ANYPAPI_ERUNNING, "the set of \"%s\" is running. Stop it first.",
                        set->slots[0].name);
    anp_overflow_disarm(set);
    anp_set_release_pin(set);
    return 0;
}

int anp_set_require_index(const anypapi_set *set, size_t index)
{
    if (index >= set->count)
        return anp_fail(ANYPAPI_EINVAL, "there is no event %zu in a set of %u. Indexes start at 0.",
                        index, set->count);
    return 0;
}

static int require_stopped_with(anypapi_set *set, size_t index)
{
    const int result = anp_set_require_index(set, index);

    return result < 0 ? result : require_stopped(set);
}

static void free_slot(struct anp_slot *slot)
{
    free(slot->name);
    free(slot->callback);
    anp_event_free(slot->definition);
}

anypapi_set *anypapi_create(const anypapi_options *options)
{
    anypapi_options checked;

    if (anp_options_import(options, &checked) < 0)
        return NULL;

    anypapi_set *set = calloc(1, sizeof *set);
    if (!set) {
        (void)anp_fail_memory();
        return NULL;
    }
    set->options = checked;
    anp_set_choose_path(set);
    anp_lock_briefly();
    anp_track_set(set);
    anp_unlock();
    return set;
}

void anypapi_close(anypapi_set *set)
{
    if (!set)
        return;

    const struct anp_failure earlier = anp_enter();
    anp_set_discard_run(set);
    anp_set_owner(set, NULL);
    anp_untrack_set(set);
    free(set->delivery);
    anp_binding_destroy(&set->binding);
    (void)anp_leave(earlier, 0);
    for (size_t i = 0; i < set->count; i++)
        free_slot(&set->slots[i]);
    free(set->slots);
    free(set);
}

anypapi_set *anypapi_open(const char *events, const anypapi_options *options)
{
    anypapi_set *set = anypapi_create(options);

    if (set && anypapi_add(set, events) < 0) {
        const int system_error = errno;

        anypapi_close(set);
        errno = system_error;
        return NULL;
    }
    return set;
}

/* New slots wait behind the set's own until a backend has taken them. */
struct addition {
    anypapi_set *set;
    size_t count;
    uint16_t braces_before;
};

static int append_slot(const char *name, unsigned braces, void *data)
{
    struct addition *addition = data;
    anypapi_set *set = addition->set;

    if (addition->count >= ANYPAPI_MAX_EVENTS)
        return anp_fail(ANYPAPI_ELIMIT,
                        "cannot count \"%s\": the set is at the limit of %d events. Use a second "
                        "set.",
                        name, ANYPAPI_MAX_EVENTS);
    if (anp_grow(&set->slots, addition->count, sizeof *set->slots) < 0)
        return ANYPAPI_ENOMEM;
    for (size_t i = 0; braces == 1 && i < set->count; i++)
        if (set->slots[i].braces > addition->braces_before)
            addition->braces_before = set->slots[i].braces;

    struct anp_slot *slot = &set->slots[addition->count++];
    *slot = (struct anp_slot){.braces = (uint16_t)(braces ? addition->braces_before + braces : 0)};
    return anp_copy_string(&slot->name, name);
}

static int bind_addition(anypapi_set *set, size_t count)
{
    struct anp_plan plan = anp_set_plan(set);
    struct anp_binding binding;
    bool done = false;
    int result = 0;

    plan.count = count;
    anp_unpark_others(NULL);
    /* Counters that belong to another thread are reopened here, where they can be tried. */
    if (!set->binding.counts_caller || anp_set_is_mine(set))
        result = anp_choose_to_extend(&set->binding, &plan, &done);
    if (done && (result == 0 || anp_binding_is_intact(&set->binding))) {
        /* A new event may share a counter, but not what that has counted so far. */
        if (result == 0 && !set->binding.is_one_to_one)
            anp_tally_fold(set);
        anp_set_owner(set, atomic_load(&set->owner));
        return result;
    }
    result = anp_set_choose(set, &plan, NULL, &binding);
    if (result == 0)
        anp_set_rebind(set, &binding);
    return result;
}

static int add_names(anypapi_set *set, const char *text,
                     int (*parse)(const char *, anp_name_visitor, void *))
{
    const struct anp_failure earlier = anp_enter();
    struct addition addition = {set, set->count, 0};
    int result = require_stopped(set);

    if (result == 0)
        result = parse(text, append_slot, &addition);
    if (result == 0)
        result = bind_addition(set, addition.count);
    if (result == 0)
        set->count = (uint32_t)addition.count;
    while (addition.count > set->count)
        free_slot(&set->slots[--addition.count]);
    anp_set_choose_path(set);
    return anp_leave(earlier, result);
}

int anypapi_add(anypapi_set *set, const char *events)
{
    if (!set || !events)
        return anp_fail_null("the set and the list of events");
    return add_names(set, events, anp_split_list);
}

int anypapi_add_event(anypapi_set *set, const char *name)
{
    if (!set || !name)
        return anp_fail_null("the set and the event's name");
    return add_names(set, name, anp_take_one_name);
}

static void close_gap(struct anp_slot *slots, size_t count, size_t index)
{
    memmove(&slots[index], &slots[index + 1], (count - index - 1) * sizeof *slots);
}

static int remove_slot(anypapi_set *set, size_t index)
{
    struct anp_plan plan = anp_set_plan(set);
    struct anp_binding binding;
    struct anp_slot *remaining = malloc(set->count * sizeof *remaining);

    if (!remaining)
        return anp_fail_memory();
    memcpy(remaining, set->slots, set->count * sizeof *remaining);
    close_gap(remaining, set->count, index);
    plan.slots = remaining;
    plan.count--;
    anp_unpark_others(NULL);

    const int result = anp_set_choose(set, &plan, NULL, &binding);
    free(remaining);
    if (result < 0)
        return result;
    anp_tally_fold(set);
    free_slot(&set->slots[index]);
    close_gap(set->slots, set->count--, index);
    if (index < set->started_count)
        set->started_count--;
    adopt(set, &binding);
    anp_overflow_tidy(set);
    return 0;
}

/* Children and an awaited exec are tied to the counters that are open. */
static bool can_reopen_as_it_was(const anypapi_set *set)
{
    return set->binding.counters && set->options.target != ANYPAPI_TARGET_PROCESS &&
           !(set->options.flags & (ANYPAPI_INHERIT | ANYPAPI_START_ON_EXEC));
}

int anp_set_choose(anypapi_set *set, const struct anp_plan *plan, const struct anp_backend *current,
                   struct anp_binding *binding)
{
    int result = anp_choose(binding, plan, current);

    /* The old counters may hold the last breakpoint registers or descriptors. A stopped set
     * without counters reopens them at its next start. */
    if ((result == ANYPAPI_ECONFLICT || result == ANYPAPI_ESYS ||
         (result == 0 && binding->skipped > set->binding.skipped)) &&
        can_reopen_as_it_was(set)) {
        anp_binding_destroy(binding);
        anp_set_owner(set, NULL);
        anp_binding_close_counters(&set->binding);
        result = anp_choose(binding, plan, current);
    }
    return result;
}

int anypapi_remove(anypapi_set *set, size_t index)
{
    if (!set)
        return anp_fail_null("the set");

    const struct anp_failure earlier = anp_enter();
    int result = require_stopped_with(set, index);
    if (result == 0)
        result = remove_slot(set, index);
    return anp_leave(earlier, result);
}

static int apply_options(anypapi_set *set, const anypapi_options *options)
{
    struct anp_plan plan = anp_set_plan(set);
    struct anp_binding binding;
    int result = set->count ? 0 : anp_check_target(options, NULL, &(uint64_t){0});

    plan.options = options;
    /* Only an exec that the same target has been through already is not awaited again. */
    if (options->target_id != set->options.target_id ||
        !(set->options.flags & ANYPAPI_START_ON_EXEC))
        plan.has_started = false;
    if (result == 0 && set->delivery)
        result = anp_overflow_check_options(options);
    if (result < 0)
        return result;
    anp_unpark_others(NULL);
    result = anp_set_choose(set, &plan, NULL, &binding);
    if (result < 0)
        return result;
    anp_tally_fold(set);
    set->options = *options;
    adopt(set, &binding);
    return 0;
}

int anypapi_set_options(anypapi_set *set, const anypapi_options *options)
{
    anypapi_options checked;

    if (!set)
        return anp_fail_null("the set");

    const struct anp_failure earlier = anp_enter();
    int result = anp_options_import(options, &checked);
    if (result == 0)
        result = require_stopped(set);
    if (result == 0)
        result = apply_options(set, &checked);
    return anp_leave(earlier, result);
}

int anypapi_get_options(const anypapi_set *set, anypapi_options *options)
{
    if (!set)
        return anp_fail_null("the set");
    return anp_sized_export(options, &set->options, sizeof set->options, "anypapi_options");
}

size_t anypapi_size(const anypapi_set *set)
{
    return set ? set->count : 0;
}

int anypapi_find(const anypapi_set *set, const char *name)
{
    if (!set || !name)
        return anp_fail_null("the set and the event's name");
    for (size_t i = 0; i < set->count; i++)
        if (strcmp(set->slots[i].name, name) == 0)
            return (int)i;
    for (size_t i = 0; i < set->count; i++)
        if (anp_same_letters(set->slots[i].name, name))
            return (int)i;
    return anp_fail(ANYPAPI_ENAME, "\"%.*s\" is not in the set. Spell it as it was added.",
                    ANYPAPI_MAX_NAME, name);
}

int anypapi_is_running(const anypapi_set *set)
{
    anp_notice_fork();
    return set && anp_set_runs(set);
}

int anypapi_backend_of(const anypapi_set *set)
{
    if (!set)
        return anp_fail_null("the set");
    return set->binding.backend ? set->binding.backend->id : ANYPAPI_BACKEND_DEFAULT;
}

/* anypapi_on_overflow(): giving an event of a stopped set its callback. */

/* Takes `callback`, which may be NULL. A counter's period is fixed when it is opened. */
static int replace_callback(anypapi_set *set, size_t index, struct anp_callback *callback)
{
    struct anp_callback *unused = set->slots[index].callback;
    struct anp_binding binding;

    set->slots[index].callback = callback;
    anp_unpark_others(NULL);

    const struct anp_plan plan = anp_set_plan(set);
    const int result = anp_set_choose(set, &plan, NULL, &binding);
    if (result < 0) {
        set->slots[index].callback = unused;
        unused = callback;
    } else {
        anp_set_rebind(set, &binding);
        if (callback)
            callback->due += set->slots[index].offset;
    }
    free(unused);
    return result;
}

static int add_callback(anypapi_set *set, size_t index, struct anp_callback wanted)
{
    if (wanted.period <= 0 || wanted.period > INT64_MAX / 4 || wanted.timer_ns < 0)
        return anp_fail(
            ANYPAPI_EINVAL,
            "the overflow period of \"%s\" must be from 1 to 2^61 - 1, and its timer not "
            "negative.",
            set->slots[index].name);

    const int result = anp_overflow_check_options(&set->options);
    if (result < 0)
        return result;
    if (!set->delivery)
        set->delivery = calloc(1, sizeof *set->delivery);

    struct anp_callback *callback = set->delivery ? malloc(sizeof *callback) : NULL;
    if (!callback)
        return anp_fail_memory();
    *callback = wanted;
    return replace_callback(set, index, callback);
}

int anypapi_on_overflow(anypapi_set *set, size_t index, int64_t period, int64_t timer_ns,
                        anypapi_overflow_handler handler, void *data)
{
    if (!set)
        return anp_fail_null("the set");

    const struct anp_failure earlier = anp_enter();
    int result = require_stopped_with(set, index);
    if (result == 0 && handler)
        result = add_callback(set, index,
                              (struct anp_callback){handler, data, period, timer_ns, period});
    else if (result == 0 && set->slots[index].callback)
        result = replace_callback(set, index, NULL);
    anp_overflow_tidy(set);
    return anp_leave(earlier, result);
}
