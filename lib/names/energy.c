/* The energy events of PAPI's rapl component, counted by the kernel's power PMU in nanojoules. */
#include "lib/base/cpu.h"
#include "lib/base/formula.h"
#include "lib/base/sysfile.h"
#include "lib/names/forms.h"
#include <stdio.h>
#include <stdlib.h>

static const struct energy {
    const char *prefix; /* of PAPI's name, which ends in the package's number */
    const char *event;
    const char *otherwise; /* AMD counts each core's energy in a PMU of its own */
    const char *description;
} energies[] = {
    {"rapl:::PACKAGE_ENERGY:PACKAGE", "power/energy-pkg/", NULL, "Energy that the package used"},
    {"rapl:::DRAM_ENERGY:PACKAGE", "power/energy-ram/", NULL,
     "Energy that the package's memory used"},
    {"rapl:::PP0_ENERGY:PACKAGE", "power/energy-cores/", "power_core/energy-core/",
     "Energy that the package's cores used"},
    {"rapl:::PP1_ENERGY:PACKAGE", "power/energy-gpu/", NULL, "Energy that the package's GPU used"},
    {"rapl:::PSYS_ENERGY:PACKAGE", "power/energy-psys/", NULL, "Energy that the platform used"},
};

static bool is_in_package(int cpu, uint64_t package)
{
    char path[96];
    char text[32];
    uint64_t number = 0;

    (void)snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/topology/physical_package_id",
                   cpu);
    return anp_read_text(path, text, sizeof text) == 0 && anp_parse_unsigned(text, 10, &number) &&
           number == package;
}

/* The PMU names a CPU for each package, or for each of a package's dies or cores. */
static int keep_to_package(struct anp_term *term, uint64_t package, const struct anp_lookup *lookup)
{
    const char *all = anp_or_empty(term->cpus);
    struct anp_text kept = {0};
    char *cpus = NULL;

    for (int cpu = -1; (cpu = anp_next_cpu(all, cpu)) >= 0;)
        if (is_in_package(cpu, package))
            anp_text_add(&kept, "%s%d", kept.length ? "," : "", cpu);
    if (anp_text_finish(&kept, &cpus) < 0)
        return ANYPAPI_ENOMEM;
    free(term->cpus);
    term->cpus = cpus;
    if (!cpus[0])
        return anp_fail(ANYPAPI_EUNAVAILABLE,
                        "this machine has no package %llu online. lscpu lists them as sockets, "
                        "which count from 0.",
                        (unsigned long long)package);
    if (lookup->on_cpu && (strchr(cpus, ',') || !is_in_package(lookup->cpu, package)))
        return anp_fail(ANYPAPI_ENOTSUP,
                        "CPU %d does not count all of package %llu. Use a set with no target.",
                        lookup->cpu, (unsigned long long)package);
    return 0;
}

/* The factor is written with whole numbers, which no locale changes. */
static int count_nanojoules(struct anp_event *event)
{
    struct anp_text formula = {0};

    if (strcmp(anp_or_empty(event->unit), "Joules") != 0 || event->scale <= 0 || event->scale > 1)
        return anp_fail(ANYPAPI_EUNAVAILABLE,
                        "the kernel does not say what %s is in joules. Count that event itself.",
                        event->terms[0].name);
    anp_text_add(&formula, "%s * 1000000000 / %.0f", event->terms[0].name, 1 / event->scale);
    event->scale = 1;
    event->kind = ANYPAPI_KIND_COMPONENT;
    free(event->formula_text);
    event->formula_text = NULL;

    int result = anp_text_finish(&formula, &event->formula_text);
    if (result == 0)
        result = anp_formula_compile(event->formula_text, &event->formula);
    return result < 0 ? result : anp_copy_string(&event->unit, "nJ");
}

static int find_in_kernel(const struct energy *energy, const struct anp_lookup *lookup,
                          struct anp_event **event)
{
    int result = anp_resolve(energy->event, lookup, event);

    if (result == ANYPAPI_EUNAVAILABLE && energy->otherwise) {
        const struct anp_failure first = anp_failure_take();

        result = anp_resolve(energy->otherwise, lookup, event) == 0 ? 0 : result;
        anp_failure_put(first);
    }
    if (result < 0 && !anp_is_shortage(result))
        return anp_fail(ANYPAPI_EUNAVAILABLE,
                        "only PAPI has the component \"rapl\", and \"%s\" cannot stand in: %s",
                        energy->event, anypapi_last_error());
    return result;
}

int anp_resolve_energy(const char *name, const struct anp_lookup *lookup, struct anp_event **event)
{
    for (const struct energy *energy = energies; energy < energies + ANP_LENGTH(energies);
         energy++) {
        uint64_t package = 0;

        if (!anp_starts_with_letters(name, energy->prefix) ||
            !anp_parse_unsigned(name + strlen(energy->prefix), 10, &package))
            continue;

        int result = find_in_kernel(energy, lookup, event);
        if (result == 0)
            result = keep_to_package((*event)->terms, package, lookup);
        if (result == 0)
            result = count_nanojoules(*event);
        return result < 0 ? result : anp_describe_as(*event, lookup, energy->description);
    }
    return ANP_OTHER_FORM;
}
