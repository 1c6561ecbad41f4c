/* anypapi_on_overflow(): giving an event of a stopped set its callback. */
#include "lib/base/error.h"
#include "lib/base/lock.h"
#include "lib/set/overflow.h"
#include "lib/set/owner.h"
#include <stdlib.h>

/* Takes `watch`, which may be NULL. A counter's period is fixed when it is opened. */
static int replace_watch(anypapi_set *set, size_t index, struct anp_watch *watch)
{
    struct anp_watch *unused = set->slots[index].watch;
    struct anp_binding binding;

    set->slots[index].watch = watch;
    anp_unpark_others(NULL);

    const struct anp_plan plan = anp_set_plan(set);
    const int result = anp_set_choose(set, &plan, NULL, &binding);
    if (result < 0) {
        set->slots[index].watch = unused;
        unused = watch;
    } else {
        anp_set_rebind(set, &binding);
        if (watch)
            watch->due += set->slots[index].offset;
    }
    free(unused);
    return result;
}

static int add_watch(anypapi_set *set, size_t index, struct anp_watch wanted)
{
    if (wanted.period <= 0 || wanted.period > INT64_MAX / 4 || wanted.timer_ns < 0)
        return anp_fail(ANYPAPI_EINVAL,
                        "the overflow period of \"%s\" must be from 1 to 2^61, and its timer not "
                        "negative.",
                        set->slots[index].name);

    const int result = anp_overflow_check_options(&set->options);
    if (result < 0)
        return result;
    if (!set->watcher)
        set->watcher = calloc(1, sizeof *set->watcher);

    struct anp_watch *watch = set->watcher ? malloc(sizeof *watch) : NULL;
    if (!watch)
        return anp_fail_memory();
    *watch = wanted;
    return replace_watch(set, index, watch);
}

int anypapi_on_overflow(anypapi_set *set, size_t index, int64_t period, int64_t timer_ns,
                        anypapi_overflow_handler handler, void *data)
{
    if (!set)
        return anp_fail_null("the set");

    const struct anp_failure earlier = anp_enter();
    int result = anp_set_require_index(set, index);
    if (result == 0)
        result = anp_set_require_stopped(set);
    if (result == 0 && handler)
        result = add_watch(set, index, (struct anp_watch){handler, data, period, timer_ns, period});
    else if (result == 0 && set->slots[index].watch)
        result = replace_watch(set, index, NULL);
    anp_overflow_tidy(set);
    return anp_leave(earlier, result);
}
