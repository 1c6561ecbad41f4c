/* Which facts about a machine are problems, and what mends each. */
#include "tools/cli.h"
#include "tools/doctor/doctor.h"
#include "tools/sim/simulation.h"
#include "tools/validate/workloads.h"
#include <string.h>

/* Takes over `text`. Returns the finding, for a remedy to be added. */
static struct finding *add(struct diagnosis *diagnosis, const char *id, const char *title,
                           char *text)
{
    struct finding *finding =
        cli_need(anp_append(&diagnosis->findings, &diagnosis->count, sizeof *finding));

    *finding = (struct finding){id, title, text, NULL};
    return finding;
}

static char *copy(const char *text)
{
    return cli_need(strdup(text));
}

static char *number_text(int32_t number)
{
    return number == ANYPAPI_UNKNOWN ? copy("unknown") : cli_format("%d", number);
}

/* The library's explanation of a refusal has the remedy in it. */
static void add_trial(struct diagnosis *diagnosis, const char *id, const char *title,
                      const char *event)
{
    const struct trial trial = trial_run(event, ANYPAPI_BACKEND_PERF);
    struct finding *finding =
        add(diagnosis, id, title, copy(trial.error ? "cannot be counted" : "can be counted"));

    /* Of a name that cannot be looked up, the library says only what it may be. */
    const char *after_doubt = strstr(trial.reason, "a tracepoint, but ");
    if (trial.error)
        finding->remedy =
            copy(after_doubt ? after_doubt + strlen("a tracepoint, but ") : trial.reason);
    free(trial.reason);
}

static void check_host(struct diagnosis *diagnosis)
{
    const anypapi_machine_info *machine = &diagnosis->machine;

    add(diagnosis, "cpu", "CPU", copy(machine->cpu[0] ? machine->cpu : "unknown"));
    add(diagnosis, "virtual_machine", "virtual machine",
        copy(machine->virtual_machine ? "yes" : "no"));
    add(diagnosis, "container", "container", copy(machine->container ? "yes" : "no"));
}

static void check_pmu(struct diagnosis *diagnosis)
{
    const anypapi_machine_info *machine = &diagnosis->machine;
    struct finding *pmu =
        add(diagnosis, "pmu", "PMU",
            copy(machine->core_pmus ? machine->kernel_pmus : "none, so no hardware events"));

    if (!machine->core_pmus)
        pmu->remedy =
            copy(machine->virtual_machine
                     ? "Have the hypervisor expose the counters (\"-cpu host\" in QEMU and KVM, "
                       "\"vpmc.enable = TRUE\" in VMware), or use a bare-metal instance."
                     : "The kernel has no driver for this CPU's counters. Use a newer kernel; "
                       "\"sudo dmesg | grep -iE 'pmu|performance events'\" shows what it found.");
    if (pmu->remedy)
        cli_append(&pmu->remedy, " ", "Or simulate: \"anypapi run -b sim -- PROGRAM\".");
    add(diagnosis, "hybrid", "hybrid CPU",
        copy(machine->core_pmus > 1 ? "yes: events are summed over the kinds of core" : "no"));
    add(diagnosis, "counters", "general counters", number_text(machine->counters));
    add_trial(diagnosis, "software_events", "software events", "page-faults");
    if (machine->core_pmus)
        add_trial(diagnosis, "hardware_events", "hardware events", "cycles");
    add_trial(diagnosis, "tracepoints", "tracepoints", "sched:sched_switch");
}

/* Where nothing else counts hardware events, this is the way out. */
static void check_simulator(struct diagnosis *diagnosis)
{
    char *problem;
    char *valgrind = sim_find_valgrind(&problem);
    struct finding *finding = add(
        diagnosis, "simulator", "simulator",
        valgrind
            ? cli_format("%s: \"anypapi run -b sim\" and \"anypapi stat -b sim\" simulate a CPU",
                         valgrind)
            : cli_format("none: %s", problem));

    if (!valgrind && diagnosis->machine.hardware_error)
        finding->remedy = copy("Install Valgrind, and then build anypapi again.");
    free(problem);
    free(valgrind);
}

static void check_paranoid(struct diagnosis *diagnosis)
{
    const anypapi_machine_info *machine = &diagnosis->machine;
    const bool forbids_all = machine->software_error == ANYPAPI_EPERM && machine->paranoid > 2;
    const bool forbids_kernel = machine->kernel_error == ANYPAPI_EPERM && machine->paranoid > 1;
    struct finding *finding =
        add(diagnosis, "paranoid", "paranoid level", number_text(machine->paranoid));

    if (forbids_all) {
        cli_append(&finding->text, ": ", "this user may count nothing");
        finding->remedy = copy("sudo sysctl kernel.perf_event_paranoid=2 (1 adds kernel mode)");
    } else if (forbids_kernel) {
        cli_append(&finding->text, ": ", "this user may not count kernel mode");
        finding->remedy = copy("sudo sysctl kernel.perf_event_paranoid=1");
    }
}

static void check_watchdog(struct diagnosis *diagnosis)
{
    const anypapi_machine_info *machine = &diagnosis->machine;
    const char *state = machine->watchdog == ANYPAPI_UNKNOWN ? "none" : "off";
    struct finding *finding =
        add(diagnosis, "watchdog", "NMI watchdog", copy(machine->watchdog > 0 ? "on" : state));

    if (machine->watchdog > 0 && machine->core_pmus) {
        cli_append(&finding->text, ": ", "it holds one counter");
        finding->remedy = copy("sudo sysctl kernel.nmi_watchdog=0");
    }
}

static void check_user_reads(struct diagnosis *diagnosis)
{
    const anypapi_machine_info *machine = &diagnosis->machine;
    struct finding *finding =
        add(diagnosis, "user_reads", "user-space reads", copy(machine->user_reads ? "yes" : "no"));

    if (machine->user_reads)
        return;
    cli_append(&finding->text, ": ",
               machine->hardware_error ? "they need hardware events"
                                       : "each read is a system call");
    if (!machine->core_pmus || machine->user_access != 0)
        return;
#ifdef __aarch64__
    finding->remedy = copy("sudo sysctl kernel.perf_user_access=1");
#else
    finding->remedy = copy("echo 1 | sudo tee /sys/bus/event_source/devices/cpu*/rdpmc");
#endif
}

static int stop_at_first(const anypapi_entry *entry, void *data)
{
    (void)entry;
    (void)data;
    return 1;
}

static void check_libpfm(struct diagnosis *diagnosis)
{
    const anypapi_machine_info *machine = &diagnosis->machine;
    const char *path = machine->libpfm_path[0] ? machine->libpfm_path : "linked in";
    /* On an Intel CPU that it does not know, it still has the few architectural events. */
    const bool known = machine->libpfm_pmu[0] && strcmp(machine->libpfm_pmu, "ix86arch") != 0;
    struct finding *finding =
        add(diagnosis, "libpfm", "libpfm4",
            known ? cli_format("%s, which knows this CPU as %s", path, machine->libpfm_pmu)
                  : cli_format("%s, which does not know this CPU", path));

    if (!known && (getenv("LIBPFM_DISABLED_PMUS") || getenv("LIBPFM_FORCE_PMU")))
        finding->remedy = copy("unset LIBPFM_DISABLED_PMUS LIBPFM_FORCE_PMU");
    else if (!known && anypapi_list(ANYPAPI_KIND_USER, stop_at_first, NULL) == 0)
        finding->remedy =
            copy("For the vendor's event names, run \"anypapi import\" on its tables, "
                 "or install a newer libpfm4. Presets and generic, raw and sysfs "
                 "events need neither.");
    add(diagnosis, "presets", "preset table",
        copy(machine->preset_table[0] ? machine->preset_table : "generic events only"));
}

static int remember_papi(const anypapi_papi_info *papi, void *data)
{
    struct diagnosis *diagnosis = data;

    diagnosis->papi_version = papi->version;
    diagnosis->papi_path = copy(papi->path);
    diagnosis->papi_own_libpfm = copy(papi->own_libpfm);
    return 0;
}

/* PAPI is optional, so its absence is a problem only for those who have asked for it. */
static void check_papi(struct diagnosis *diagnosis)
{
    if (anypapi_with_papi(remember_papi, diagnosis) < 0) {
        struct finding *absent =
            add(diagnosis, "papi", "PAPI", cli_format("none: %s", anypapi_last_error()));

        if (getenv("ANYPAPI_PAPI_LIBRARY"))
            absent->remedy = copy("unset ANYPAPI_PAPI_LIBRARY, or set it to a libpapi.so");
        return;
    }
    add(diagnosis, "papi", "PAPI",
        cli_format("%d.%d, %s", diagnosis->papi_version >> 24,
                   (diagnosis->papi_version >> 16) & 0xff, diagnosis->papi_path));

    const struct trial trial = trial_run("PAPI_TOT_INS", ANYPAPI_BACKEND_PAPI);
    add(diagnosis, "papi_presets", "PAPI's presets",
        copy(trial.error ? "do not count here, so presets go to the perf backend" : "count"));
    free(trial.reason);
    if (diagnosis->papi_own_libpfm[0])
        add(diagnosis, "papi_libpfm", "PAPI's libpfm4",
            copy("not the one in use, which may cost PAPI events and presets"))
            ->remedy = cli_format("export LD_PRELOAD=%s", diagnosis->papi_own_libpfm);
}

static void check_settings(struct diagnosis *diagnosis)
{
    const char *backend = getenv("ANYPAPI_BACKEND");
    const char *definitions = getenv("PAPI_USER_EVENTS_FILE");

    if (backend && backend[0]) {
        const struct trial trial = trial_run("page-faults", ANYPAPI_BACKEND_DEFAULT);
        struct finding *finding = add(diagnosis, "backend", "ANYPAPI_BACKEND", copy(backend));

        if (trial.error && !diagnosis->machine.software_error) {
            cli_append(&finding->text, ": ", trial.reason);
            finding->remedy = copy("unset ANYPAPI_BACKEND");
        }
        free(trial.reason);
    }
    if (definitions && definitions[0]) {
        const bool loaded = anypapi_load_definitions(NULL) == 0;

        add(diagnosis, "definitions", "your definitions",
            copy(loaded ? definitions : anypapi_last_error()))
            ->remedy = loaded ? NULL : copy("Correct the file, or unset PAPI_USER_EVENTS_FILE.");
    }
}

struct search_for_zeros {
    struct workloads workloads;
    char *found;
};

static int try_on_known_work(const anypapi_entry *entry, void *data)
{
    struct search_for_zeros *search = data;

    if (check_reads_zero(entry->name, &search->workloads))
        cli_append(&search->found, ", ", entry->name);
    return 0;
}

/* A hypervisor can filter an event without any error, and then it reads 0. This keeps the thread on
 * one CPU for good, so it comes last. */
static void check_silent_events(struct diagnosis *diagnosis)
{
    struct machine machine;

    if (!HAVE_LOOPS || diagnosis->machine.hardware_error ||
        !machine_set_up(&machine, ANYPAPI_BACKEND_PERF))
        return;

    struct search_for_zeros search = {workloads_create(&machine), NULL};
    (void)anypapi_list(ANYPAPI_KIND_PRESET | ANYPAPI_KIND_GENERIC, try_on_known_work, &search);
    workloads_free(&search.workloads);

    struct finding *finding = add(diagnosis, "silent_events", "events that read 0",
                                  search.found ? search.found : copy("none, on known work"));
    if (search.found)
        finding->remedy = copy("Do not trust these: they count nothing in work that causes them. "
                               "In a virtual machine, have the host stop filtering them.");
}

bool doctor_examine(struct diagnosis *diagnosis)
{
    *diagnosis = (struct diagnosis){.machine.size = sizeof diagnosis->machine};
    if (anypapi_describe_machine(&diagnosis->machine) < 0)
        return cli_fail_library();
    check_host(diagnosis);
    check_pmu(diagnosis);
    check_simulator(diagnosis);
    check_paranoid(diagnosis);
    check_watchdog(diagnosis);
    check_user_reads(diagnosis);
    check_libpfm(diagnosis);
    check_papi(diagnosis);
    check_settings(diagnosis);
    check_silent_events(diagnosis);
    return true;
}

void doctor_free(struct diagnosis *diagnosis)
{
    for (size_t i = 0; i < diagnosis->count; i++) {
        free(diagnosis->findings[i].text);
        free(diagnosis->findings[i].remedy);
    }
    free(diagnosis->findings);
    free(diagnosis->papi_path);
    free(diagnosis->papi_own_libpfm);
}
