/* The description of component 0, "perf_event", which the drop-in provides itself. */
#include "components.h"
#include "defaults.h"
#include "lib/base/simulator.h"
#include <sys/utsname.h>

static int count_available_preset(const anypapi_entry *entry, void *data)
{
    PAPI_component_info_t *info = data;
    anypapi_options used;

    info->num_preset_events += anpd_try_event(entry->name, &used) == 0;
    return 0;
}

/* A PMU's events are listed together. */
static int count_native(const anypapi_entry *entry, void *data)
{
    PAPI_component_info_t *info = data;
    size_t at = 0;

    if (anpd_component_of_pmu(entry->pmu, strlen(entry->pmu)) != 0)
        return 0;
    info->num_native_events++;
    while (at < PAPI_PMU_MAX && info->pmu_names[at] && strcmp(info->pmu_names[at], entry->pmu) != 0)
        at++;
    if (at < PAPI_PMU_MAX && !info->pmu_names[at])
        info->pmu_names[at] = strdup(entry->pmu);
    return 0;
}

static void add_machine(PAPI_component_info_t *info)
{
    anypapi_machine_info machine = {.size = sizeof machine};
    anypapi_options used;

    if (anypapi_describe_machine(&machine) < 0 ||
        (machine.software_error && anpd_try_event("page-faults", &used) < 0)) {
        info->disabled = PAPI_ECMP;
        ANPD_COPY(info->disabled_reason, anypapi_last_error());
    }
    info->num_cntrs = machine.counters > 0 ? machine.counters : 0;
    info->fast_counter_read = machine.user_reads == 1;
}

static void add_simulator(PAPI_component_info_t *info)
{
    anypapi_options used;

    ANPD_COPY(info->description, "Simulated counters, through anypapi");
    info->hardware_intr = info->cpu = info->inherit = 0;
    if (anpd_try_event("instructions", &used) < 0) {
        info->disabled = PAPI_ECMP;
        ANPD_COPY(info->disabled_reason, anypapi_last_error());
    } else {
        info->num_cntrs = ANP_SIM_COSTS;
    }
}

void anpd_describe_perf_event(PAPI_component_info_t *info)
{
    struct utsname system;

    ANPD_COPY(info->short_name, "perf");
    ANPD_COPY(info->description, "Linux perf_event counters, through anypapi");
    ANPD_COPY(info->version, anypapi_version());
    if (uname(&system) == 0)
        ANPD_COPY(info->kernel_version, system.release);
    info->initialized = 1;
    info->num_mpx_cntrs = ANYPAPI_MAX_EVENTS;
    info->available_domains = anpd_available_domains();
    info->available_granularities = ANPD_GRANULARITIES;
    info->hardware_intr_sig = SIGURG;
    info->hardware_intr = info->posix1b_timers = info->kernel_multiplex = 1;
    info->fast_real_timer = 1;
    info->attach = info->cpu = info->inherit = info->cntr_umasks = 1;
    /* Attaching takes the right to trace, and PAPI's own tests hang unless they are told so. */
    info->attach_must_ptrace = 1;
    /* The simulator does not depend on what the kernel can count. */
    if (anypapi_backend_named(NULL) == ANYPAPI_BACKEND_SIM)
        add_simulator(info);
    else
        add_machine(info);
    (void)anypapi_list(ANYPAPI_KIND_NATIVE, count_native, info);
    (void)anypapi_list(ANYPAPI_KIND_PRESET, count_available_preset, info);
}
