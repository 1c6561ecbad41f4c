#include "backends/perf/attr.h"
#include "backends/perf/counters.h"
#include "backends/perf/syscalls.h"
#include "lib/base/error.h"
#include "lib/base/platform.h"
#include "lib/base/pmus.h"
#include <errno.h>
#include <string.h>

#define SOFTWARE_WORKS                                                                             \
    " Software events such as task-clock and page-faults work; see \"anypapi doctor\"."
#define SIMULATION_WORKS                                                                           \
    " \"anypapi run -b sim\" and \"anypapi stat -b sim\" simulate caches and branches."

/* Linux 5.8 split CAP_PERFMON, the capability with this number, off from CAP_SYS_ADMIN. */
enum { PERFMON_CAPABILITY = 38 };

static bool kernel_has_cap_perfmon(void)
{
    const int32_t last = anp_read_number("/proc/sys/kernel/cap_last_cap");

    return last == ANYPAPI_UNKNOWN || last >= PERFMON_CAPABILITY;
}

static const char *capability(void)
{
    return kernel_has_cap_perfmon() ? "PERFMON" : "SYS_ADMIN";
}

/* Above level 2, Debian's and Ubuntu's kernels forbid everything, and others no more than at 2. */
static bool refuses_user_mode(void)
{
    const struct perf_event_attr attr = anp_user_faults_attr();
    const int fd = anp_sys_open(&attr, 0, -1, -1, ANP_CLOSED_AT_ONCE);

    if (fd >= 0)
        anp_sys_close(fd);
    return fd == -EACCES;
}

static int fail_paranoid(int32_t level, const char *what, int needed, const char *capability_name)
{
    return anp_fail(ANYPAPI_EPERM,
                    "kernel.perf_event_paranoid is %d, which forbids %s without privileges. Run "
                    "\"sudo sysctl kernel.perf_event_paranoid=%d\", or grant CAP_%s.",
                    level, what, needed, capability_name);
}

static int highest_level_for(const struct perf_event_attr *attr, const struct anp_group *group)
{
    if (group->thread < 0)
        return 0;
    return attr->exclude_kernel ? 2 : 1;
}

static int explain_permission(const struct perf_event_attr *attr, const struct anp_group *group)
{
    const int32_t level = anp_paranoid_level();
    const int needed = highest_level_for(attr, group);
    const bool refuses_all = refuses_user_mode();

    /* The check that those kernels add does not accept CAP_PERFMON. */
    if (level > 2 && refuses_all)
        return fail_paranoid(level, "all counting", needed, "SYS_ADMIN");
    if (needed == 0 && level > needed)
        return fail_paranoid(level, "counting whole CPUs", needed, capability());
    if (needed == 1 && level > needed)
        return fail_paranoid(level, "counting in kernel mode", needed, capability());
    if (group->thread > 0 && !refuses_all)
        return anp_fail(ANYPAPI_EPERM,
                        "this process may not observe thread %d. Run as its user, or grant "
                        "CAP_SYS_PTRACE.",
                        group->thread);
    return anp_fail(ANYPAPI_EPERM,
                    "a security module or a missing capability forbids it. Grant CAP_%s, or check "
                    "the SELinux or AppArmor policy.",
                    capability());
}

static int explain_filter(int error)
{
    if (anp_in_container())
        return anp_fail(ANYPAPI_EPERM,
                        "this container forbids perf_event_open. Start it with \"--cap-add %s\", "
                        "or with a seccomp profile that allows the call." SIMULATION_WORKS,
                        anp_paranoid_level() > 2 ? "SYS_ADMIN" : capability());
    if (error == ENOSYS)
        return anp_fail(ANYPAPI_EUNAVAILABLE,
                        "this kernel or sandbox has no perf_event_open. Use a kernel with "
                        "CONFIG_PERF_EVENTS, and no seccomp filter on the call." SIMULATION_WORKS);
    return anp_fail(ANYPAPI_EPERM,
                    "the kernel does not permit it. Grant CAP_%s, or allow perf_event_open in the "
                    "seccomp filter." SIMULATION_WORKS,
                    capability());
}

static int explain_unsupported(int error, const struct anp_term *term,
                               const struct perf_event_attr *attr, const struct anp_group *group)
{
    const struct anp_pmus *cores = NULL;

    if (term->source == ANP_CORE && anp_core_pmus(&cores) == 0 && cores->count == 0)
        return anp_fail(ANYPAPI_EUNAVAILABLE, "%s" SOFTWARE_WORKS SIMULATION_WORKS,
                        anp_in_virtual_machine()
                            ? "this virtual machine exposes no CPU counters."
                            : "the kernel has no driver for this CPU's counters.");
    if (attr->sample_period && error != ENOENT)
        return anp_fail(ANYPAPI_ENOTSUP, "its counter cannot interrupt at this period. Drive the "
                                         "overflow callback by a timer.");
    if (attr->exclude_idle && error == EOPNOTSUPP)
        return anp_fail(ANYPAPI_ENOTSUP, "this PMU cannot leave out the idle task. Add "
                                         "ANYPAPI_IDLE to the domain.");
    if (term->type == PERF_TYPE_BREAKPOINT)
        return anp_fail(ANYPAPI_EUNAVAILABLE,
                        "this CPU has no such breakpoint. Align the address to the length, and on "
                        "x86 use :w or :rw in place of :r.");
    if (term->type == PERF_TYPE_HARDWARE || term->type == PERF_TYPE_HW_CACHE)
        return anp_fail(ANYPAPI_EUNAVAILABLE,
                        "the kernel maps no event of %s to %s. \"anypapi list\" shows the native "
                        "events that it has.",
                        group->core_type ? "one kind of this CPU's cores" : "this CPU", term->name);
    if (!term->unfiltered && (term->source == ANP_DEVICE || term->source == ANP_PACKAGE))
        return anp_fail(ANYPAPI_EUNAVAILABLE,
                        "its PMU refuses it (%s), and may not tell user from kernel mode. Leave "
                        "out the modifiers.",
                        strerror(error));
    return anp_fail(ANYPAPI_EUNAVAILABLE,
                    "the kernel refuses type %u, config %#llx (%s). \"anypapi list\" shows what "
                    "can be counted here.",
                    attr->type, (unsigned long long)attr->config, strerror(error));
}

int anp_explain_refusal(int error, const struct anp_term *term, const struct perf_event_attr *attr,
                        const struct anp_group *group)
{
    switch (error) {
    case EACCES:
        return explain_permission(attr, group);
    case EPERM:
    case ENOSYS:
        return explain_filter(error);
    case ESRCH:
        return anp_fail(ANYPAPI_ETARGET,
                        "thread %d has exited. Attach to it while it is still running.",
                        group->thread);
    case ENOSPC:
        return anp_fail(ANYPAPI_ECONFLICT, "all the CPU's breakpoint registers are taken. Close a "
                                           "set that has one, or detach the debugger.");
    case EBUSY:
        return anp_fail(ANYPAPI_ECONFLICT, "another program holds this PMU for itself. Stop it.");
    case ENOENT:
    case ENODEV:
    case ENXIO:
    case EINVAL:
    case EOPNOTSUPP:
    case E2BIG:
        return explain_unsupported(error, term, attr, group);
    default:
        return anp_fail_system(error, "open", "a counter");
    }
}

int anp_explain_full_group(uint32_t others, bool in_braces)
{
    return anp_fail(ANYPAPI_ECONFLICT, "it does not fit the counters beside the %u before it. %s",
                    others,
                    in_braces ? "Take it out of the braces."
                              : "Count fewer events, or turn on multiplexing (ANYPAPI_MULTIPLEX).");
}

int anp_explain_idle_group(uint32_t others)
{
    return anp_fail(ANYPAPI_ECONFLICT,
                    "it does not fit the counters beside the %u before it: %s. Count fewer "
                    "events, or turn on multiplexing (ANYPAPI_MULTIPLEX).",
                    others,
                    anp_watchdog_setting() > 0
                        ? "the NMI watchdog holds one (\"sudo sysctl kernel.nmi_watchdog=0\")"
                        : "the CPU has no more, or something else is using some");
}
