/* These need no libpfm4, so they start fast and serve CPUs that it does not know. */
#include "lib/base/text.h"
#include "lib/names/forms.h"
#include "lib/names/resolve.h"
#include <linux/perf_event.h>
#include <stdio.h>

struct generic {
    const char *name, *alias, *constant;
    const char *description;
};

/* By config. */
static const struct generic hardware[] = {
    {"cycles", "cpu-cycles", "HW_CPU_CYCLES", "CPU cycles"},
    {"instructions", NULL, "HW_INSTRUCTIONS", "Instructions retired"},
    {"cache-references", NULL, "HW_CACHE_REFERENCES",
     "Cache accesses: the last level on Intel, level 2 on AMD Zen, level 1 on Arm"},
    {"cache-misses", NULL, "HW_CACHE_MISSES",
     "Cache misses: the last level on Intel, level 2 on AMD Zen, level 1 on Arm"},
    {"branches", "branch-instructions", "HW_BRANCH_INSTRUCTIONS", "Branch instructions retired"},
    {"branch-misses", NULL, "HW_BRANCH_MISSES", "Branches that were mispredicted"},
    {"bus-cycles", NULL, "HW_BUS_CYCLES", "Bus cycles"},
    {"stalled-cycles-frontend", "idle-cycles-frontend", "HW_STALLED_CYCLES_FRONTEND",
     "Cycles in which the front end supplied nothing"},
    {"stalled-cycles-backend", "idle-cycles-backend", "HW_STALLED_CYCLES_BACKEND",
     "Cycles in which the back end accepted nothing"},
    {"ref-cycles", NULL, "HW_REF_CPU_CYCLES", "Cycles at a fixed reference frequency"},
};

static const struct generic software[] = {
    {"cpu-clock", NULL, "SW_CPU_CLOCK", "Nanoseconds by the CPU's clock"},
    {"task-clock", NULL, "SW_TASK_CLOCK", "Nanoseconds on a CPU, in any mode"},
    {"page-faults", "faults", "SW_PAGE_FAULTS", "Page faults"},
    {"context-switches", "cs", "SW_CONTEXT_SWITCHES", "Context switches"},
    {"cpu-migrations", "migrations", "SW_CPU_MIGRATIONS", "Moves to another CPU"},
    {"minor-faults", NULL, "SW_PAGE_FAULTS_MIN", "Page faults served without I/O"},
    {"major-faults", NULL, "SW_PAGE_FAULTS_MAJ", "Page faults that needed I/O"},
    {"alignment-faults", NULL, "SW_ALIGNMENT_FAULTS", "Unaligned accesses that the kernel mended"},
    {"emulation-faults", NULL, "SW_EMULATION_FAULTS", "Instructions that the kernel emulated"},
    {"dummy", NULL, "SW_DUMMY", NULL}, /* never counts, so it is not listed */
    {NULL, NULL, NULL, NULL},
    {"cgroup-switches", NULL, "SW_CGROUP_SWITCHES", "Switches to a task of another cgroup"},
};

enum { SPELLINGS = 4 };

/* Each has perf's spellings, the usual one first. */
static const struct {
    const char *names[SPELLINGS], *constant, *description;
    unsigned operations; /* a bit for each that makes sense */
} caches[] = {
    {{"L1-dcache", "l1-d", "l1d", "L1-data"}, "L1D", "the level 1 data cache", 7},
    {{"L1-icache", "l1-i", "l1i", "L1-instruction"}, "L1I", "the level 1 instruction cache", 5},
    {{"LLC", "L2"}, "LL", "the last-level cache", 7},
    {{"dTLB", "d-tlb", "Data-TLB"}, "DTLB", "the data TLB", 7},
    {{"iTLB", "i-tlb", "Instruction-TLB"}, "ITLB", "the instruction TLB", 1},
    {{"branch", "bpu", "btb", "bpc"}, "BPU", "the branch predictor", 1},
    {{"node"}, "NODE", "the local NUMA node's memory", 7},
};

static const struct {
    const char *names[SPELLINGS]; /* the singular, the plural, and others */
    const char *constant, *description;
} operations[] = {
    {{"load", "loads", "read"}, "READ", "Reads"},
    {{"store", "stores", "write"}, "WRITE", "Writes"},
    {{"prefetch", "prefetches", "speculative-read", "speculative-load"}, "PREFETCH", "Prefetches"},
};

static const char *const outcomes[][SPELLINGS] = {{"refs", "Reference", "ops", "access"},
                                                  {"misses", "miss"}};

struct access {
    size_t cache, operation;
    bool missed;
};

static uint64_t config_of(struct access access)
{
    return access.cache | access.operation << 8 | (access.missed ? 1U << 16 : 0);
}

static bool access_of(uint64_t config, struct access *access)
{
    *access = (struct access){config & 0xff, config >> 8 & 0xff, config >> 16};
    return access->cache < ANP_LENGTH(caches) && access->operation < ANP_LENGTH(operations) &&
           config >> 16 <= 1 && caches[access->cache].operations >> access->operation & 1;
}

static void name_access(struct access access, anp_generic_name name)
{
    (void)snprintf(name, sizeof(anp_generic_name), "%s-%s%s", caches[access.cache].names[0],
                   operations[access.operation].names[!access.missed],
                   access.missed ? "-misses" : "");
}

static void describe_access(struct access access, char *text, size_t size)
{
    (void)snprintf(text, size, "%s that %s %s", operations[access.operation].description,
                   access.missed ? "missed" : "went to", caches[access.cache].description);
}

static bool skip_word(const char **text, const char *word, bool any_case)
{
    if (!word || !(any_case ? anp_starts_with_letters(*text, word) : anp_starts_with(*text, word)))
        return false;
    *text += strlen(word);
    return true;
}

static bool is_word(const char *text, const char *word, bool any_case)
{
    return skip_word(&text, word, any_case) && !*text;
}

/* Steps over one of the spellings, which must end at a hyphen or with the text. */
static bool skip_part(const char **text, const char *const *spellings, bool any_case)
{
    for (size_t i = 0; i < SPELLINGS; i++) {
        const char *rest = *text;

        if (skip_word(&rest, spellings[i], any_case) && (!*rest || (*rest == '-' && rest[1]))) {
            *text = rest + (*rest == '-');
            return true;
        }
    }
    return false;
}

static bool skip_operation(const char **text, bool any_case, struct access *access)
{
    for (size_t i = 0; i < ANP_LENGTH(operations); i++) {
        if (skip_part(text, operations[i].names, any_case)) {
            access->operation = i;
            return true;
        }
    }
    return false;
}

/* A cache, and then an operation and an outcome in either order. Without them it means reads and
 * accesses. A cache alone waits for the search in any case, as libpfm4 has events such as L1D. */
static bool parse_access(const char *name, bool any_case, struct access *access)
{
    *access = (struct access){0};
    while (access->cache < ANP_LENGTH(caches) &&
           !skip_part(&name, caches[access->cache].names, any_case))
        access->cache++;
    if (access->cache == ANP_LENGTH(caches) || (!*name && !any_case))
        return false;

    const bool has_operation = skip_operation(&name, any_case, access);
    access->missed = skip_part(&name, outcomes[true], any_case);
    if (!access->missed)
        (void)skip_part(&name, outcomes[false], any_case);
    if (!has_operation)
        (void)skip_operation(&name, any_case, access);
    return !*name && access_of(config_of(*access), access);
}

static const struct generic *find_in(const struct generic *table, size_t count, const char *name,
                                     bool any_case)
{
    const char *constant = name;
    const bool is_constant = skip_word(&constant, "PERF_COUNT_", true);

    for (size_t i = 0; i < count; i++)
        if (is_constant
                ? is_word(constant, table[i].constant, true)
                : is_word(name, table[i].name, any_case) || is_word(name, table[i].alias, any_case))
            return &table[i];
    return NULL;
}

static int make_event(uint32_t type, uint64_t config, const char *description,
                      const struct anp_lookup *lookup, struct anp_event **event)
{
    const struct anp_term term = anp_term_of(type, config, lookup);
    anp_generic_name name;

    (void)anp_generic_perf_name(&term, name);

    int result = anp_event_of_term(ANYPAPI_KIND_GENERIC, &term, name, event);
    if (result == 0 && type == PERF_TYPE_SOFTWARE && config <= PERF_COUNT_SW_TASK_CLOCK)
        result = anp_copy_string(&(*event)->unit, "ns");
    return result < 0 ? result : anp_describe_as(*event, lookup, description);
}

static int resolve(const char *name, bool any_case, const struct anp_lookup *lookup,
                   struct anp_event **event)
{
    const struct generic *found = find_in(hardware, ANP_LENGTH(hardware), name, any_case);
    struct access access;
    char description[128];

    if (found)
        return make_event(PERF_TYPE_HARDWARE, (uint64_t)(found - hardware), found->description,
                          lookup, event);
    found = find_in(software, ANP_LENGTH(software), name, any_case);
    if (found)
        return make_event(PERF_TYPE_SOFTWARE, (uint64_t)(found - software), found->description,
                          lookup, event);
    if (!parse_access(name, any_case, &access))
        return ANP_OTHER_FORM;
    describe_access(access, description, sizeof description);

    const int result =
        make_event(PERF_TYPE_HW_CACHE, config_of(access), description, lookup, event);
    if (result < 0 || !anp_starts_with_letters(name, "L2"))
        return result;
    (*event)->approximate = true;
    return anp_event_set_note(*event, "As in perf, L2 stands for the last-level cache, which is "
                                      "level 3 on most CPUs.");
}

int anp_resolve_generic(const char *name, const struct anp_lookup *lookup, struct anp_event **event)
{
    const bool has_prefix = skip_word(&name, "perf::", true);

    return resolve(name, has_prefix, lookup, event);
}

int anp_resolve_generic_any_case(const char *name, const struct anp_lookup *lookup,
                                 struct anp_event **event)
{
    return resolve(name, true, lookup, event);
}

int anp_resolve_raw(const char *name, const struct anp_lookup *lookup, struct anp_event **event)
{
    uint64_t config = 0;

    (void)skip_word(&name, "perf_raw::", true);
    if (anp_upper(name[0]) != 'R' || !anp_parse_unsigned(name + 1, 16, &config))
        return ANP_OTHER_FORM;

    struct anp_term term = anp_term_of(PERF_TYPE_RAW, config, lookup);
    term.every_core = true;

    const int result = anp_event_of_term(ANYPAPI_KIND_RAW, &term, name, event);
    return result < 0 ? result : anp_describe_as(*event, lookup, "A raw code for the core PMU");
}

static const struct generic *entry_of(const struct anp_term *term)
{
    if (term->type == PERF_TYPE_HARDWARE && term->config < ANP_LENGTH(hardware))
        return &hardware[term->config];
    if (term->type == PERF_TYPE_SOFTWARE && term->config < ANP_LENGTH(software) &&
        software[term->config].name)
        return &software[term->config];
    return NULL;
}

bool anp_generic_perf_name(const struct anp_term *term, anp_generic_name name)
{
    const struct generic *entry = entry_of(term);
    struct access access;

    name[0] = '\0';
    if (entry)
        memcpy(name, entry->name, strlen(entry->name) + 1);
    else if (term->type == PERF_TYPE_HW_CACHE && access_of(term->config, &access))
        name_access(access, name);
    return name[0];
}

bool anp_generic_libpfm_name(const struct anp_term *term, anp_generic_name name)
{
    const struct generic *entry = entry_of(term);
    struct access access;

    name[0] = '\0';
    if (entry)
        (void)snprintf(name, sizeof(anp_generic_name), "perf::PERF_COUNT_%s", entry->constant);
    else if (term->type == PERF_TYPE_HW_CACHE && access_of(term->config, &access))
        (void)snprintf(name, sizeof(anp_generic_name), "perf::PERF_COUNT_HW_CACHE_%s:%s:%s",
                       caches[access.cache].constant, operations[access.operation].constant,
                       access.missed ? "MISS" : "ACCESS");
    return name[0];
}

static int list_table(const struct generic *table, size_t count, const char *pmu,
                      anypapi_visitor visit, void *data)
{
    int result = 0;

    for (size_t i = 0; result == 0 && i < count; i++)
        if (table[i].description)
            result = anp_visit(visit, data, ANYPAPI_KIND_GENERIC, table[i].name,
                               table[i].description, pmu);
    return result;
}

int anp_list_generic(anypapi_visitor visit, void *data)
{
    const size_t per_cache = 2 * ANP_LENGTH(operations);
    int result = list_table(software, ANP_LENGTH(software), "software", visit, data);

    if (result == 0)
        result = list_table(hardware, ANP_LENGTH(hardware), "hardware", visit, data);
    for (size_t i = 0; result == 0 && i < ANP_LENGTH(caches) * per_cache; i++) {
        struct access access = {i / per_cache, i % per_cache / 2, i % 2};
        anp_generic_name name;
        char description[128];

        if (!access_of(config_of(access), &access))
            continue;
        name_access(access, name);
        describe_access(access, description, sizeof description);
        result = anp_visit(visit, data, ANYPAPI_KIND_GENERIC, name, description, "hardware");
    }
    return result;
}
