/* What a set gets unless it is told otherwise, and what this process is allowed to ask for. */
#include "defaults.h"
#include "components.h"
#include "lib/base/error.h"
#include "lib/base/terms.h"
#include <sched.h>
#include <unistd.h>

enum { DEFAULT_TIMER_NS = 10000000 };

/* 0 stands for the built-in value. */
static atomic_int domains[ANPD_MAX_COMPONENTS];
static atomic_int granularities[ANPD_MAX_COMPONENTS];
static atomic_int timer_ns;
static atomic_bool inherits;

static int value_or(atomic_int *setting, int built_in)
{
    const int value = atomic_load(setting);

    return value ? value : built_in;
}

int anpd_default_domain(int component)
{
    return value_or(&domains[component], PAPI_DOM_USER);
}

int anpd_default_granularity(int component)
{
    return value_or(&granularities[component], PAPI_GRN_THR);
}

bool anpd_default_inherit(void)
{
    return atomic_load(&inherits);
}

int anpd_set_default_inherit(bool inherit)
{
    const int result = anpd_require_init();

    if (result == PAPI_OK)
        atomic_store(&inherits, inherit);
    return result;
}

int anpd_timer_ns(void)
{
    return value_or(&timer_ns, DEFAULT_TIMER_NS);
}

int anpd_set_timer_ns(int ns)
{
    if (ns < 0)
        return anpd_fail(PAPI_EINVAL, "the timer's interval is %d ns. Use 0 for the default.", ns);
    atomic_store(&timer_ns, ns);
    return PAPI_OK;
}

void anpd_defaults_reset(void)
{
    for (size_t i = 0; i < ANPD_MAX_COMPONENTS; i++) {
        atomic_store(&domains[i], 0);
        atomic_store(&granularities[i], 0);
    }
    atomic_store(&timer_ns, 0);
    atomic_store(&inherits, false);
    anp_change_count++;
}

struct anpd_settings anpd_with_defaults(struct anpd_settings settings, int component)
{
    if (!settings.domain)
        settings.domain = anpd_default_domain(component);
    if (!settings.granularity)
        settings.granularity = anpd_default_granularity(component);
    return settings;
}

static void choose_target(const struct anpd_settings *settings, anypapi_options *options)
{
    if (settings->attachment == PAPI_ATTACHED && settings->target == 0)
        return;
    if (settings->attachment) {
        options->target =
            settings->attachment == PAPI_ATTACHED ? ANYPAPI_TARGET_THREAD : ANYPAPI_TARGET_CPU;
        options->target_id = settings->target;
    } else if (settings->granularity == PAPI_GRN_SYS) {
        options->target = ANYPAPI_TARGET_CPU;
        options->target_id = sched_getcpu();
    } else if (settings->granularity == PAPI_GRN_PROC) {
        options->target = ANYPAPI_TARGET_PROCESS;
        options->target_id = getpid();
    }
}

anypapi_options anpd_unified_options(const struct anpd_settings *settings)
{
    const struct anpd_settings full = anpd_with_defaults(*settings, 0);
    anypapi_options options = {
        .size = sizeof options,
        .domain = (full.domain & PAPI_DOM_USER ? ANYPAPI_USER : 0U) |
                  (full.domain & PAPI_DOM_KERNEL ? ANYPAPI_KERNEL : 0U) |
                  (full.domain & PAPI_DOM_SUPERVISOR ? ANYPAPI_HYPERVISOR : 0U),
        .flags = ANYPAPI_STRICT_DOMAIN | (full.inherit ? ANYPAPI_INHERIT : 0U) |
                 (full.multiplex ? ANYPAPI_MULTIPLEX : 0U),
    };

    choose_target(&full, &options);
    if (options.target == ANYPAPI_TARGET_CPU && (options.domain & ANYPAPI_KERNEL))
        options.domain |= ANYPAPI_IDLE;
    return options;
}

int anpd_available_domains(void)
{
    const anypapi_options on_perf = {.size = sizeof on_perf, .backend = ANYPAPI_BACKEND_PERF};
    anypapi_set *trial = anypapi_open("page-faults:k", &on_perf);
    const bool forbidden = !trial && anypapi_last_code() == ANYPAPI_EPERM;

    anypapi_close(trial);
    return PAPI_DOM_USER | PAPI_DOM_SUPERVISOR | (forbidden ? 0 : PAPI_DOM_KERNEL);
}

int anpd_check_domain(int domain)
{
    if (domain < PAPI_DOM_MIN || domain > PAPI_DOM_MAX || domain == PAPI_DOM_OTHER)
        return anpd_fail(PAPI_EINVAL,
                         "domain %#x is not PAPI_DOM_USER, _KERNEL, _SUPERVISOR or a sum of them.",
                         (unsigned)domain);
    if (!(domain & PAPI_DOM_KERNEL))
        return domain;

    const int available = anpd_available_domains();
    if (domain == PAPI_DOM_ALL)
        return available;
    /* The open that failed in anpd_available_domains() has left its explanation. */
    return available & PAPI_DOM_KERNEL ? domain
                                       : anpd_fail(PAPI_ENOSUPP, "%s", anypapi_last_error());
}

int anpd_check_granularity(int granularity)
{
    if (granularity <= 0 || (granularity & (granularity - 1)) ||
        !(granularity & ANPD_GRANULARITIES))
        return anpd_fail(PAPI_EINVAL, "granularity %#x is not PAPI_GRN_THR, _PROC or _SYS.",
                         (unsigned)granularity);
    return granularity;
}

static int set_default(atomic_int *defaults, int (*check)(int), int value, int component)
{
    int result = anpd_require_init();

    if (result == PAPI_OK)
        result = anpd_require_component(component);
    if (result == PAPI_OK)
        result = check(value);
    if (result < 0)
        return result;
    if (atomic_exchange(&defaults[component], result) == result)
        return PAPI_OK;
    anp_change_count++;
    anpd_components_refresh();
    return PAPI_OK;
}

int PAPI_set_cmp_domain(int domain, int component)
{
    return set_default(domains, anpd_check_domain, domain, component);
}

int PAPI_set_domain(int domain)
{
    return PAPI_set_cmp_domain(domain, 0);
}

int PAPI_set_cmp_granularity(int granularity, int component)
{
    return set_default(granularities, anpd_check_granularity, granularity, component);
}

int PAPI_set_granularity(int granularity)
{
    return PAPI_set_cmp_granularity(granularity, 0);
}

/* The modes that an event counts, where its name has u=, k= or h=. */

int anpd_add_in_domain(anypapi_set *set, const char *name)
{
    anypapi_options options = {.size = sizeof options};
    const int result = anypapi_get_options(set, &options);
    anp_name_with_modes full;

    return result < 0 ? result
                      : anypapi_add_event(set, anp_spell_out_modes(name, options.domain, full));
}

anypapi_event *anpd_resolve(const char *name)
{
    const anypapi_options options = anpd_unified_options(&(struct anpd_settings){0});
    anp_name_with_modes full;

    return anypapi_resolve(anp_spell_out_modes(name, ANYPAPI_USER | ANYPAPI_KERNEL, full),
                           &options);
}
