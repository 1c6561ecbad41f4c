/* A PMU's files in sysfs. The input is a name on one line, and then files as fuzz.h describes. */
#include "lib/base/cpu.h"
#include "lib/base/pmus.h"
#include "lib/base/sysfile.h"
#include "lib/names/forms.h"
#include "tests/fuzz/fuzz.h"
#include <stdio.h>

enum { NAMES_TO_RESOLVE = 3, CPUS_TO_WALK = 16 };

/* A value put into the PMU "probe"'s term "field" must come back out of the bits of its format. */
static void check_format(uint64_t value)
{
    char format[ANYPAPI_MAX_NAME + 1];
    char terms[32];
    struct anp_sysfs_event event;
    uint64_t mask = 0;
    uint64_t gathered = 0;
    unsigned width = 0;

    (void)snprintf(terms, sizeof terms, "field=%#llx", (unsigned long long)value);
    if (anp_read_text(ANP_PMU_ROOT "/probe/format/field", format, sizeof format) < 0 ||
        anp_sysfs_encode("probe", terms, &event) != 0)
        return;

    char *at = strchr(format, ':');
    REQUIRE(at);

    const int word = at[-1] == '1' ? 1 : at[-1] == '2' ? 2 : 0;
    while (*at) {
        const unsigned long low = strtoul(at + 1, &at, 10);
        const unsigned long high = *at == '-' ? strtoul(at + 1, &at, 10) : low;

        REQUIRE(low <= high && high < 64 && (*at == ',' || !*at));
        for (unsigned long bit = low; bit <= high; bit++)
            mask |= UINT64_C(1) << bit;
    }
    /* As in perf, the lowest bit comes first, in whatever order the format lists them. */
    for (unsigned bit = 0; bit < 64; bit++)
        if (mask >> bit & 1)
            gathered |= (event.config[word] >> bit & 1) << width++;
    REQUIRE(gathered == value && (event.config[word] & ~mask) == 0);
    REQUIRE(event.config[(word + 1) % 3] == 0 && event.config[(word + 2) % 3] == 0);
}

/* A package's event is opened on each CPU of its cpumask, so the walk must advance. */
static void check_cpus(const char *cpus)
{
    int last = -1;

    for (int steps = 0; steps < CPUS_TO_WALK; steps++) {
        const int cpu = anp_next_cpu(cpus, last);

        if (cpu < 0)
            return;
        REQUIRE(cpu > last && strpbrk(cpus, "0123456789"));
        REQUIRE(anp_next_cpu(cpus, cpu - 1) == cpu);
        last = cpu;
    }
}

static void check_name(const char *name)
{
    anypapi_event *event = fuzz_resolve(name);

    for (size_t i = 0; event && i < fuzz_describe(event).terms; i++)
        check_cpus(fuzz_term(event, i).cpus);
    anypapi_event_free(event);
}

static int check_listed(const anypapi_entry *entry, void *data)
{
    REQUIRE(entry->kind == ANYPAPI_KIND_SYSFS && entry->description);
    REQUIRE(strncmp(entry->name, entry->pmu, strlen(entry->pmu)) == 0);
    check_name(entry->name);
    return ++*(int *)data == NAMES_TO_RESOLVE;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *name = fuzz_text(data, size);
    char *files = name;
    int listed = 0;

    (void)strsep(&files, "\n");
    fuzz_serve_files(files ? files : "");
    check_name(name);
    check_format(1);
    check_format(UINT64_C(0x9e3779b97f4a7c15) >> size % 64);
    REQUIRE(anypapi_list(ANYPAPI_KIND_SYSFS, check_listed, &listed) >= 0);
    fuzz_serve_files("");
    free(name);
    return 0;
}
