/* anypapi_describe_machine(): what can be counted here, found by trying it. */
#include "lib/base/cpu.h"
#include "lib/base/lock.h"
#include "lib/base/platform.h"
#include "lib/base/pmus.h"
#include "lib/base/sized.h"
#include "lib/names/libpfm.h"
#include "lib/names/tables.h"
#include "lib/set/set.h"
#include <limits.h>
#include <stdio.h>

enum { MOST_COUNTERS = 64 };

static anypapi_set *open_on_perf(const char *event)
{
    const anypapi_options options = {sizeof options, ANYPAPI_BACKEND_PERF,
                                     .flags = ANYPAPI_NO_PARK};

    return anypapi_open(event, &options);
}

static int32_t try_event(const char *event)
{
    anypapi_set *set = open_on_perf(event);
    const int result = set ? anypapi_start(set) : anypapi_last_code();

    anypapi_close(set);
    return result;
}

/* Cycles have a fixed counter on most CPUs, and instructions on Intel's, which has the misses. */
static int32_t count_general_counters(void)
{
    const char *event = try_event("branch-misses") == 0 ? "branch-misses" : "instructions";
    anypapi_set *set = open_on_perf(event);

    while (set && anypapi_size(set) < MOST_COUNTERS && anypapi_add(set, event) == 0)
        continue;

    const int32_t count = set ? (int32_t)anypapi_size(set) : ANYPAPI_UNKNOWN;
    anypapi_close(set);
    return count;
}

static int32_t try_user_read(void)
{
    anypapi_set *set = open_on_perf("cycles");
    const bool works = set && anypapi_start(set) == 0 &&
                       set->binding.backend->reads_in_user_space(set->binding.counters);

    anypapi_close(set);
    return works;
}

static int32_t user_access_setting(const struct anp_pmus *cores)
{
    char path[PATH_MAX];
    const int32_t on_arm = anp_read_number("/proc/sys/kernel/perf_user_access");

    if (on_arm != ANYPAPI_UNKNOWN || cores->count == 0)
        return on_arm;
    (void)snprintf(path, sizeof path, ANP_PMU_ROOT "/%s/rdpmc", cores->all[0].name);
    return anp_read_number(path);
}

static void add_trials(anypapi_machine_info *info)
{
    info->software_error = try_event("page-faults");
    info->kernel_error = try_event("page-faults:k");
    info->hardware_error = try_event("cycles");
    info->counters = info->core_pmus ? ANYPAPI_UNKNOWN : 0;
    if (info->hardware_error == 0) {
        info->counters = count_general_counters();
        info->user_reads = try_user_read();
    }
}

static int describe(anypapi_machine_info *info, const char *libpfm_path)
{
    const struct anp_pmus *cores = NULL;
    struct anp_libpfm_core core = {"", "", 0};
    char families[sizeof info->preset_table];
    int result = anp_core_pmus(&cores);

    if (result == 0)
        result = anp_libpfm_core(&core);
    if (result == 0)
        result = anp_table_families(families, sizeof families);
    if (result != 0)
        return result;
    *info = (anypapi_machine_info){
        .core_pmus = (int32_t)cores->count,
        .virtual_machine = anp_in_virtual_machine(),
        .container = anp_in_container(),
        .paranoid = anp_paranoid_level(),
        .watchdog = anp_watchdog_setting(),
        .user_access = user_access_setting(cores),
        .libpfm_counters = core.name[0] ? core.counters : ANYPAPI_UNKNOWN,
    };
    anp_cpuinfo_field("model name", info->cpu, sizeof info->cpu);
    if (!info->cpu[0])
        (void)snprintf(info->cpu, sizeof info->cpu, "%s", core.description);
    for (size_t i = 0; i < cores->count; i++) {
        const size_t used = strlen(info->kernel_pmus);

        (void)snprintf(info->kernel_pmus + used, sizeof info->kernel_pmus - used, "%s%s",
                       i ? "," : "", cores->all[i].name);
    }
    (void)snprintf(info->libpfm_pmu, sizeof info->libpfm_pmu, "%s", core.name);
    (void)snprintf(info->libpfm_path, sizeof info->libpfm_path, "%s", libpfm_path);
    (void)snprintf(info->preset_table, sizeof info->preset_table, "%s", families);
    add_trials(info);
    return 0;
}

int anypapi_describe_machine(anypapi_machine_info *info)
{
    const char *libpfm_path = anp_libpfm_path(); /* asks the loader, so not under the lock */
    const struct anp_failure earlier = anp_enter();
    anypapi_machine_info ours;
    int result = describe(&ours, libpfm_path);

    if (result == 0)
        result = anp_sized_export(info, &ours, sizeof ours, "anypapi_machine_info");
    return anp_leave(earlier, result);
}
