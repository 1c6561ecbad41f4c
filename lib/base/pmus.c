#include "lib/base/pmus.h"
#include "lib/base/array.h"
#include "lib/base/sysfile.h"
#include "lib/base/text.h"
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

int anp_read_pmu_file(char *text, size_t size, const char *format, ...)
{
    char path[sizeof ANP_PMU_ROOT + (size_t)3 * (NAME_MAX + 1)] = ANP_PMU_ROOT "/";
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(path + sizeof ANP_PMU_ROOT, sizeof path - sizeof ANP_PMU_ROOT, format,
                    arguments);
    va_end(arguments);

    const int result = anp_read_text(path, text, size);
    return anp_lacks_resources(result) ? anp_fail_system(-result, "read", path) : result == 0;
}

/* These have fixed types, and are neither cores nor packages. */
static bool is_built_in(const char *name)
{
    static const char *const names[] = {"software", "tracepoint", "breakpoint", "kprobe", "uprobe"};

    for (size_t i = 0; i < ANP_LENGTH(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static int add_pmu(struct anp_pmus *pmus, const char *name, bool cores_only)
{
    char type_text[16];
    char cpus[1024];
    uint64_t type = 0;
    int has_cpus = anp_read_pmu_file(cpus, sizeof cpus, "%s/cpus", name);
    const bool core = has_cpus > 0 || strcmp(name, "cpu") == 0 || strcmp(name, "cpum_cf") == 0;

    /* A kind of core that is wholly offline counts nothing. */
    if ((cores_only && !core) || (has_cpus > 0 && !cpus[0]))
        return has_cpus < 0 ? has_cpus : 0;
    if (has_cpus == 0 && !core)
        has_cpus = anp_read_pmu_file(cpus, sizeof cpus, "%s/cpumask", name);

    const int has_type =
        has_cpus < 0 ? has_cpus : anp_read_pmu_file(type_text, sizeof type_text, "%s/type", name);
    if (has_type <= 0 || !anp_parse_unsigned(type_text, 10, &type) || type > UINT32_MAX)
        return has_type < 0 ? has_type : 0;
    if (anp_grow(&pmus->all, pmus->count, sizeof *pmus->all) < 0)
        return ANYPAPI_ENOMEM;

    struct anp_pmu *pmu = &pmus->all[pmus->count++];
    *pmu = (struct anp_pmu){.type = (uint32_t)type, .core = core};
    if (anp_copy_string(&pmu->name, name) < 0)
        return ANYPAPI_ENOMEM;
    return has_cpus ? anp_copy_string(&pmu->cpus, cpus) : 0;
}

static int read_pmus(struct anp_pmus *pmus, bool cores_only)
{
    struct dirent **entries;
    const int count = anp_list_directory(ANP_PMU_ROOT, &entries);
    int result = anp_lacks_resources(count) ? anp_fail_system(-count, "list", ANP_PMU_ROOT) : 0;

    *pmus = (struct anp_pmus){0};
    for (int i = 0; result == 0 && i < count; i++) {
        const char *name = entries[i]->d_name;

        if (!cores_only || !(is_built_in(name) || anp_starts_with(name, "uncore_")))
            result = add_pmu(pmus, name, cores_only);
    }
    anp_free_entries(entries, count);
    if (result < 0)
        anp_pmus_free(pmus);
    return result;
}

int anp_pmus_read(struct anp_pmus *pmus)
{
    return read_pmus(pmus, false);
}

void anp_pmus_free(struct anp_pmus *pmus)
{
    for (size_t i = 0; i < pmus->count; i++) {
        free(pmus->all[i].name);
        free(pmus->all[i].cpus);
    }
    free(pmus->all);
    *pmus = (struct anp_pmus){0};
}

int anp_core_pmus(const struct anp_pmus **cores)
{
    static struct anp_pmus known;
    static bool is_known;
    const int result = is_known ? 0 : read_pmus(&known, true);

    is_known = result == 0;
    *cores = &known;
    return result;
}
