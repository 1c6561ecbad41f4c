/* The memory hierarchy: caches as the kernel lists them, and TLBs as x86's CPUID does. */
#include "lib/base/sysfile.h"
#include "machine.h"
#include <stdlib.h>

enum { VALUE_BYTES = 32 };

static const char *read_cache_file(int index, const char *file, char value[VALUE_BYTES])
{
    char path[PATH_MAX];

    (void)snprintf(path, sizeof path, ANPD_CPU_ROOT "/cpu0/cache/index%d/%s", index, file);
    (void)anp_read_text(path, value, VALUE_BYTES);
    return value;
}

static int cache_number(int index, const char *file)
{
    char text[VALUE_BYTES];
    char *unit;
    const long long number = strtoll(read_cache_file(index, file, text), &unit, 10);
    const long long scaled = number << (*unit == 'K' ? 10 : *unit == 'M' ? 20 : 0);
    return scaled < INT_MAX ? (int)scaled : INT_MAX;
}

/* Levels count from 1. NULL for a level that PAPI has no room for. */
static PAPI_mh_level_t *level_at(PAPI_mh_info_t *memory, int level)
{
    if (level < 1 || level > PAPI_MAX_MEM_HIERARCHY_LEVELS)
        return NULL;
    if (memory->levels < level)
        memory->levels = level;
    return &memory->level[level - 1];
}

static PAPI_mh_cache_info_t read_cache(int index)
{
    char type[VALUE_BYTES];
    PAPI_mh_cache_info_t cache = {
        .size = cache_number(index, "size"),
        .line_size = cache_number(index, "coherency_line_size"),
        .associativity = cache_number(index, "ways_of_associativity"),
    };

    (void)read_cache_file(index, "type", type);
    cache.type = type[0] == 'I'   ? PAPI_MH_TYPE_INST
                 : type[0] == 'D' ? PAPI_MH_TYPE_DATA
                                  : PAPI_MH_TYPE_UNIFIED;
    cache.num_lines = cache.line_size ? cache.size / cache.line_size : 0;
    return cache;
}

void anpd_describe_caches(PAPI_mh_info_t *memory)
{
    PAPI_mh_level_t *level;

    for (int index = 0; (level = level_at(memory, cache_number(index, "level"))); index++)
        for (size_t i = 0; i < PAPI_MH_MAX_LEVELS; i++)
            if (level->cache[i].type == PAPI_MH_TYPE_EMPTY) {
                level->cache[i] = read_cache(index);
                break;
            }
}

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

enum { SMALL_PAGE = 4 << 10, LARGE_PAGE = 2 << 20 };

struct registers {
    unsigned a, b, c, d;
};

/* All zero for a leaf that the CPU lacks. */
static struct registers ask_cpu(unsigned leaf, unsigned subleaf)
{
    struct registers answer = {0};

    (void)__get_cpuid_count(leaf, subleaf, &answer.a, &answer.b, &answer.c, &answer.d);
    return answer;
}

static void add_tlb(PAPI_mh_info_t *memory, int depth, PAPI_mh_tlb_info_t tlb)
{
    PAPI_mh_level_t *level = tlb.num_entries ? level_at(memory, depth) : NULL;

    for (size_t i = 0; level && i < PAPI_MH_MAX_LEVELS; i++)
        if (level->tlb[i].type == PAPI_MH_TYPE_EMPTY) {
            level->tlb[i] = tlb;
            return;
        }
}

/* Each register describes the instruction TLB in its low half and the data TLB in its high one. */
static void add_amd_tlbs(PAPI_mh_info_t *memory, int page_size, unsigned first, unsigned second)
{
    static const int ways[16] = {0, 1, 2, 3, 4, 6, 8, 0, 16, 0, 32, 48, 64, 96, 128, SHRT_MAX};

    for (int type = PAPI_MH_TYPE_INST; type <= PAPI_MH_TYPE_DATA; type++) {
        const int first_ways = (int)(first >> 8 & 0xff);

        add_tlb(memory, 1,
                (PAPI_mh_tlb_info_t){type, (int)(first & 0xff), page_size,
                                     first_ways == 0xff ? SHRT_MAX : first_ways});
        add_tlb(
            memory, 2,
            (PAPI_mh_tlb_info_t){type, (int)(second & 0xfff), page_size, ways[second >> 12 & 0xf]});
        first >>= 16;
        second >>= 16;
    }
}

static void add_intel_tlbs(PAPI_mh_info_t *memory)
{
    enum { TLB_LEAF = 0x18, MOST_SUBLEAVES = 32 };
    static const int types[32] = {0,
                                  PAPI_MH_TYPE_DATA,
                                  PAPI_MH_TYPE_INST,
                                  PAPI_MH_TYPE_UNIFIED,
                                  PAPI_MH_TYPE_DATA,
                                  PAPI_MH_TYPE_DATA};
    static const int page_sizes[] = {SMALL_PAGE, LARGE_PAGE, 4 << 20, 1 << 30};
    const unsigned last = ask_cpu(TLB_LEAF, 0).a;

    for (unsigned i = 0; i <= last && i < MOST_SUBLEAVES; i++) {
        const struct registers tlb = ask_cpu(TLB_LEAF, i);
        const unsigned ways = tlb.b >> 16;

        if (types[tlb.d & 31] && (tlb.b & 0xf))
            add_tlb(memory, (int)(tlb.d >> 5 & 7),
                    (PAPI_mh_tlb_info_t){types[tlb.d & 31], (int)(ways * tlb.c),
                                         page_sizes[__builtin_ctz(tlb.b)],
                                         tlb.d & 0x100 ? SHRT_MAX : (int)ways});
    }
}

void anpd_add_cpuid_facts(PAPI_hw_info_t *info)
{
    info->virtualized = (int)(ask_cpu(1, 0).c >> 31);
    if (info->virtualized) {
        struct registers hypervisor;

        __cpuid(0x40000000, hypervisor.a, hypervisor.b, hypervisor.c, hypervisor.d);
        memcpy(info->virtual_vendor_string, (unsigned[]){hypervisor.b, hypervisor.c, hypervisor.d},
               3 * sizeof(unsigned));
    }
    if (info->vendor == PAPI_VENDOR_AMD) {
        const struct registers first = ask_cpu(0x80000005, 0);
        const struct registers second = ask_cpu(0x80000006, 0);

        add_amd_tlbs(&info->mem_hierarchy, SMALL_PAGE, first.b, second.b);
        add_amd_tlbs(&info->mem_hierarchy, LARGE_PAGE, first.a, second.a);
    } else if (info->vendor == PAPI_VENDOR_INTEL) {
        add_intel_tlbs(&info->mem_hierarchy);
    }
}
#else
void anpd_add_cpuid_facts(PAPI_hw_info_t *info)
{
    (void)info;
}
#endif
