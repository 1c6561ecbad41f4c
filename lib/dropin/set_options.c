/* The options of one set: domain, granularity, target, inheritance and multiplexing. */
#include "defaults.h"
#include "events.h"
#include "lib/base/terms.h"
#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

atomic_bool anpd_counts_processes;

static const char *name_of(const struct anpd_member *member)
{
    struct anpd_event *event;

    return anpd_event_by_code(member->code, &event) == PAPI_OK ? event->name : "";
}

static bool names_depend_on_domain(const struct anpd_set *set)
{
    for (int i = 0; i < set->count; i++)
        if (anp_name_depends_on_domain(name_of(&set->members[i])))
            return true;
    return false;
}

/* Such names were spelled out for the old domain, so the set gets new counters. */
static int add_all_again(struct anpd_set *set, const anypapi_options *options)
{
    anypapi_set *const old = set->counters;
    int64_t counts[set->count];

    set->counters = anypapi_create(options);

    int result = set->counters ? 0 : anypapi_last_code();
    for (int i = 0; result == 0 && i < set->count; i++) {
        const struct anpd_member *member = &set->members[i];

        result = anpd_add_in_domain(set->counters, name_of(member));
        if (result == 0 && member->threshold)
            result = anpd_arm_overflow(set, (size_t)i, member->threshold, member->on_timer);
    }
    if (result == 0 && anypapi_read(old, counts) == 0)
        result = anypapi_write(set->counters, counts);

    anypapi_set *const unused = result == 0 ? old : set->counters;
    if (result < 0)
        set->counters = old;
    anpd_set_publish(set);
    anypapi_close(unused);
    return result;
}

/* Gives the set these settings, or leaves it as it was. */
static int set_configure(struct anpd_set *set, struct anpd_settings settings)
{
    const anypapi_options options = anpd_unified_options(&settings);
    int result;

    /* anypapi_create() does not check that the target exists, but anypapi_set_options() does. */
    if (!set->counters) {
        set->counters = anypapi_create(&options);
        result = set->counters ? 0 : anypapi_last_code();
        if (result == 0 && settings.attachment)
            result = anypapi_set_options(set->counters, &options);
    } else if (settings.domain != set->settings.domain && names_depend_on_domain(set)) {
        result = add_all_again(set, &options);
    } else {
        result = anypapi_set_options(set->counters, &options);
    }
    if (result == 0)
        set->settings = settings;
    if (options.target == ANYPAPI_TARGET_PROCESS)
        atomic_store(&anpd_counts_processes, true);
    if (result == ANYPAPI_ETARGET && options.target == ANYPAPI_TARGET_CPU)
        result = ANYPAPI_EINVAL;
    return anpd_translate(result);
}

int anpd_set_follow_fork(struct anpd_set *set)
{
    anypapi_options options = {.size = sizeof options};

    if (set->settings.granularity != PAPI_GRN_PROC ||
        anypapi_get_options(set->counters, &options) < 0 ||
        options.target != ANYPAPI_TARGET_PROCESS || options.target_id == getpid())
        return PAPI_OK;
    return set_configure(set, set->settings);
}

int anpd_set_assign(struct anpd_set *set, int component)
{
    struct anpd_settings settings = anpd_with_defaults(set->settings, component);

    settings.inherit = settings.inherit || anpd_default_inherit();

    const int result = set_configure(set, settings);
    if (result == PAPI_OK)
        set->component = component;
    return result;
}

static int attach(struct anpd_settings *settings, int attachment, unsigned long target)
{
    if (target > INT_MAX && attachment == PAPI_CPU_ATTACHED)
        return anpd_fail(PAPI_EINVAL, "no CPU has the number %lu.", target);
    if (target > INT_MAX) {
        errno = ESRCH;
        return anpd_fail(PAPI_ESYS, "no thread has the kernel's id %lu. Use what gettid(2) gives.",
                         target);
    }
    if (settings->attachment && settings->attachment != attachment)
        return anpd_fail(PAPI_EINVAL, "a set counts a thread or a CPU, not both. Detach it first.");
    settings->attachment = attachment;
    settings->target = (int)target;
    return PAPI_OK;
}

/* Programs also pass their own pthread_self(), which is what PAPI_thread_id() usually gives. */
static unsigned long kernel_id(unsigned long thread)
{
    return thread == (unsigned long)pthread_self() ? (unsigned long)syscall(SYS_gettid) : thread;
}

static int detach(struct anpd_settings *settings)
{
    if (!settings->attachment)
        return anpd_fail(PAPI_EINVAL, "the event set is not attached.");
    settings->attachment = settings->target = 0;
    return PAPI_OK;
}

static int edit(struct anpd_settings *settings, int option, const PAPI_option_t *value)
{
    switch (option) {
    case PAPI_DOMAIN:
        return settings->domain = anpd_check_domain(value->domain.domain);
    case PAPI_GRANUL:
        return settings->granularity = anpd_check_granularity(value->granularity.granularity);
    case PAPI_ATTACH:
        return attach(settings, PAPI_ATTACHED, kernel_id(value->attach.tid));
    case PAPI_CPU_ATTACH:
        return attach(settings, PAPI_CPU_ATTACHED, value->cpu.cpu_num);
    case PAPI_DETACH:
        return detach(settings);
    case PAPI_INHERIT:
        settings->inherit = value->inherit.inherit != PAPI_INHERIT_NONE;
        return PAPI_OK;
    default:
        if (settings->multiplex)
            return anpd_fail(PAPI_EINVAL, "the event set is already multiplexed.");
        settings->multiplex = true;
        return PAPI_OK;
    }
}

static int handle_in(int option, const PAPI_option_t *value)
{
    /* The other options' structs all begin with the handle, as `attach` does. */
    return option == PAPI_DOMAIN || option == PAPI_GRANUL ? value->domain.eventset
                                                          : value->attach.eventset;
}

int anpd_change_set_option(int option, const PAPI_option_t *value)
{
    struct anpd_set *set;
    int result = anpd_set_find_stopped(handle_in(option, value), &set);

    if (result < 0)
        return result;

    struct anpd_settings settings = set->settings;
    result = edit(&settings, option, value);
    return result < 0 ? result : set_configure(set, settings);
}

int anpd_get_set_option(int option, PAPI_option_t *value)
{
    struct anpd_set *set;
    const int result = anpd_set_find(handle_in(option, value), &set);

    if (result < 0)
        return result;

    const struct anpd_settings settings = anpd_with_defaults(set->settings, 0);
    const bool on_thread = settings.attachment == PAPI_ATTACHED;
    const bool on_cpu = settings.attachment == PAPI_CPU_ATTACHED;
    switch (option) {
    case PAPI_DOMAIN:
        value->domain.domain = settings.domain;
        return PAPI_OK;
    case PAPI_GRANUL:
        value->granularity.granularity = settings.granularity;
        return PAPI_OK;
    case PAPI_ATTACH:
    case PAPI_DETACH:
        value->attach.tid = on_thread ? (unsigned long)settings.target : 0;
        return on_thread == (option == PAPI_ATTACH);
    case PAPI_CPU_ATTACH:
        value->cpu.cpu_num = on_cpu ? (unsigned)settings.target : 0;
        return on_cpu;
    case PAPI_INHERIT:
        value->inherit.inherit = settings.inherit;
        return PAPI_OK;
    default:
        value->multiplex.ns = value->multiplex.flags = 0;
        return settings.multiplex;
    }
}

int PAPI_attach(int set, unsigned long thread)
{
    return PAPI_set_opt(PAPI_ATTACH, &(PAPI_option_t){.attach = {set, thread}});
}

int PAPI_detach(int set)
{
    return PAPI_set_opt(PAPI_DETACH, &(PAPI_option_t){.attach = {set, 0}});
}

/* The kernel does the multiplexing, so there is nothing to set up. */
int PAPI_multiplex_init(void)
{
    return PAPI_OK;
}

int PAPI_set_multiplex(int set)
{
    return anpd_change_set_option(PAPI_MULTIPLEX, &(PAPI_option_t){.multiplex = {set, 0, 0}});
}

int PAPI_get_multiplex(int set)
{
    if (!PAPI_is_initialized())
        return false;
    return anpd_get_set_option(PAPI_MULTIPLEX, &(PAPI_option_t){.multiplex = {set, 0, 0}});
}
