/* Describes the TLBs and the caches. */
#include "utility.h"
#include <limits.h>

const char usage[] = "Usage: papi_mem_info\n"
                     "Describes the TLBs and the caches of each level.\n";

static void print_name(int level, int type, const char *what)
{
    const int holds = PAPI_MH_CACHE_TYPE(type);

    printf("L%d %s %s:\n", level + 1,
           holds == PAPI_MH_TYPE_INST   ? "Instruction"
           : holds == PAPI_MH_TYPE_DATA ? "Data"
                                        : "Unified",
           what);
}

static void print_tlb(int level, const PAPI_mh_tlb_info_t *tlb)
{
    print_name(level, tlb->type, "TLB");
    if (tlb->page_size)
        printf("  Page Size:         %6d KB\n", tlb->page_size / 1024);
    printf("  Number of Entries: %6d\n", tlb->num_entries);
    if (tlb->associativity == 1)
        puts("  Associativity:      Direct Mapped");
    else if (tlb->associativity == SHRT_MAX)
        puts("  Associativity:       Full");
    else if (tlb->associativity)
        printf("  Associativity:     %6d\n", tlb->associativity);
    putchar('\n');
}

static void print_cache(int level, const PAPI_mh_cache_info_t *cache)
{
    print_name(level, cache->type, "Cache");
    printf("  Total size:        %6d KB\n", cache->size / 1024);
    printf("  Line size:         %6d B\n", cache->line_size);
    printf("  Number of Lines:   %6d\n", cache->num_lines);
    printf("  Associativity:     %6d\n\n", cache->associativity);
}

int main(int argc, char **argv)
{
    if (next_option(argc, argv, "h", NULL) != -1 || optind < argc)
        fail_usage();
    begin();

    const PAPI_mh_info_t *memory = &PAPI_get_hardware_info()->mem_hierarchy;
    puts("Memory Cache and TLB Hierarchy Information.");
    print_rule('-', 72);
    puts("TLB Information.\n  A level may be listed several times:\n  once for each page size.\n");
    for (int level = 0; level < memory->levels; level++)
        for (int i = 0; i < PAPI_MH_MAX_LEVELS; i++)
            if (memory->level[level].tlb[i].type)
                print_tlb(level, &memory->level[level].tlb[i]);
    puts("\nCache Information.\n");
    for (int level = 0; level < memory->levels; level++)
        for (int i = 0; i < PAPI_MH_MAX_LEVELS; i++)
            if (memory->level[level].cache[i].type)
                print_cache(level, &memory->level[level].cache[i]);
    return finish(EXIT_SUCCESS);
}
