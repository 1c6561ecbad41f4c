#include "lib/base/sysfile.h"
#include "tools/cli.h"
#include "tools/sim/simulation.h"
#include "tools/validate/workloads.h"
#include <sched.h>
#include <string.h>

enum { USUAL_LINE = 64, VALUE_BYTES = 32 };

static const char *cache_fact(int cpu, int index, const char *name, char value[VALUE_BYTES])
{
    char *path = cli_format("/sys/devices/system/cpu/cpu%d/cache/index%d/%s", cpu, index, name);

    if (anp_read_text(path, value, VALUE_BYTES) < 0)
        value[0] = '\0';
    free(path);
    return value;
}

static size_t cache_number(int cpu, int index, const char *name)
{
    char value[VALUE_BYTES];

    return strtoul(cache_fact(cpu, index, name, value), NULL, 10);
}

static void read_caches(struct machine *machine)
{
    size_t level;

    for (int index = 0; (level = cache_number(machine->cpu, index, "level")) > 0; index++) {
        const size_t bytes = cache_number(machine->cpu, index, "size") << 10;
        const size_t line = cache_number(machine->cpu, index, "coherency_line_size");
        char type[VALUE_BYTES];

        if (strcmp(cache_fact(machine->cpu, index, "type", type), "Instruction") == 0) {
            if (level == 1)
                machine->code_cache = bytes;
        } else if (level <= CACHE_LEVELS) {
            machine->data_cache[level - 1] = bytes;
        }
        if (line > machine->line)
            machine->line = line;
    }
}

static bool stay_on(int cpu)
{
    const size_t count = (size_t)cpu + 1;
    const size_t size = CPU_ALLOC_SIZE(count);
    cpu_set_t *cpus = cli_need(CPU_ALLOC(count));

    CPU_ZERO_S(size, cpus);
    CPU_SET_S((size_t)cpu, size, cpus);

    const bool pinned = sched_setaffinity(0, size, cpus) == 0;
    CPU_FREE(cpus);
    return pinned;
}

static bool take_simulated_caches(struct machine *machine)
{
    struct anp_sim_geometry geometry;

    if (!sim_geometry(&geometry))
        return false;
    machine->simulated = true;
    machine->backend = ANYPAPI_BACKEND_SIM;
    machine->code_cache = geometry.caches[ANP_SIM_I1].bytes;
    machine->data_cache[0] = geometry.caches[ANP_SIM_D1].bytes;
    machine->data_cache[1] = geometry.caches[ANP_SIM_L2].bytes;
    machine->data_cache[CACHE_LEVELS - 1] = geometry.caches[ANP_SIM_LL].bytes;
    machine->tlb_entries =
        geometry.caches[ANP_SIM_DTLB].bytes / geometry.caches[ANP_SIM_DTLB].line_bytes;
    machine->prefetches = geometry.prefetches;
    machine->line = geometry.caches[ANP_SIM_D1].line_bytes;
    for (size_t i = 0; i <= ANP_SIM_LL; i++)
        if (geometry.caches[i].bytes && geometry.caches[i].line_bytes != machine->line)
            return cli_fail("the workloads need simulated caches whose lines have one size.");
    return true;
}

bool machine_set_up(struct machine *machine, uint32_t backend)
{
    *machine = (struct machine){.backend = backend, .cpu = sched_getcpu(), .line = USUAL_LINE};
    if (sim_is_wanted(backend))
        return take_simulated_caches(machine);
    if (machine->cpu < 0 || !stay_on(machine->cpu))
        return cli_fail("cannot keep the workloads on one CPU: %s.", strerror(errno));
    read_caches(machine);
    return true;
}
