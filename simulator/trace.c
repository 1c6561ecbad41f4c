#include "simulator/tool.h"

#include "pub_tool_hashtable.h"

/*
 * The trace is replayed while it still fits in the host's own caches. Not every block checks its
 * length, but the core takes over after 100,000 blocks at the latest. Pages of the spare room that
 * are never reached cost nothing.
 */
enum { USUAL_LENGTH = MODEL_BATCH / 2, ROOM = 1 << 17 };

static uint64_t stretch_records[ROOM], addresses[ROOM * STRETCH_MOST_ACCESSES], targets[ROOM];
static const struct cursors at_start = {stretch_records, addresses, targets, 0};

static struct model model;

/* Of the running thread, since it last began to run. */
static uint64_t counts[ANP_SIM_COUNTS];

/* Entry 0 is unused, so that it can end a list. */
static struct stretch *table;
static uint32_t table_length = 1, table_room;
static uint32_t free_stretches, new_stretches;

struct block {
    VgHashNode node;
    uint32_t stretches;
};

static VgHashTable *blocks;

enum { HOSTS_LINE = 64 };

static void *allocate(size_t bytes)
{
    return (void *)VG_ROUNDUP(VG_(calloc)("model", 1, bytes + HOSTS_LINE), HOSTS_LINE);
}

void trace_init(void)
{
    model_init(&model, &shared->geometry, shared->parts, allocate);
    blocks = VG_(HT_construct)("blocks");
}

bool trace_is_needed(void)
{
    return shared->parts || shared->counts_functions;
}

static void grow_table(void)
{
    static void *memory;
    const uint32_t room = table_room ? 2 * table_room : 1 << 13;
    void *more = VG_(malloc)("stretches", room * sizeof *table + HOSTS_LINE);
    struct stretch *larger = (struct stretch *)VG_ROUNDUP(more, HOSTS_LINE);

    VG_(memcpy)(larger, table, table_room * sizeof *table);
    VG_(free)(memory);
    memory = more;
    table = larger;
    table_room = room;
}

uint64_t trace_add_stretch(const struct stretch *stretch)
{
    uint32_t index = free_stretches;

    if (index)
        free_stretches = table[index].next;
    else if ((index = table_length++) >= table_room)
        grow_table();
    table[index] = *stretch;
    table[index].next = new_stretches;
    new_stretches = index;
    return index * sizeof *table;
}

void trace_keep_block(Addr address)
{
    if (!new_stretches)
        return;

    struct block *block = VG_(malloc)("block", sizeof *block);
    *block = (struct block){{.key = address}, new_stretches};
    VG_(HT_add_node)(blocks, block);
    new_stretches = 0;
}

/* No translated code is running, so the trace is empty. */
void trace_discard_block(Addr address, VexGuestExtents extents)
{
    struct block *block = VG_(HT_remove)(blocks, address);

    (void)extents;
    if (!block)
        return;
    for (uint32_t index = block->stretches, next; index; index = next) {
        next = table[index].next;
        table[index].next = free_stretches;
        free_stretches = index;
    }
    VG_(free)(block);
}

const uint64_t *trace_limit(void)
{
    return stretch_records + USUAL_LENGTH;
}

static void replay_by_function(struct trace *trace, const uint64_t *end)
{
    while (trace->stretches < end) {
        const uint32_t function = model_stretch(table, *trace->stretches)->function;
        const uint64_t *after = trace->stretches + 1;

        while (after < end && model_stretch(table, *after)->function == function)
            after++;
        model_run(&model, table, trace, (size_t)(after - trace->stretches),
                  function_counts(function));
    }
}

static void replay(const uint64_t *end)
{
    struct trace trace = {stretch_records, addresses, targets};

    if (accounts_is_paused(VG_(get_running_tid)()))
        return;
    if (shared->counts_functions)
        replay_by_function(&trace, end);
    else
        model_run(&model, table, &trace, (size_t)(end - stretch_records), counts);
}

void trace_replay(void)
{
    const ThreadId thread = VG_(get_running_tid)();
    struct cursors cursors;

    VG_(get_shadow_regs_area)(thread, (UChar *)&cursors, 1, 0, sizeof cursors);
    replay(cursors.stretches);
    trace_begin(thread, 0);
}

void trace_begin(ThreadId thread, ULong blocks_so_far)
{
    (void)blocks_so_far;
    VG_(set_shadow_regs_area)(thread, 1, 0, sizeof at_start, (const UChar *)&at_start);
}

void trace_end(ThreadId thread, ULong blocks_so_far)
{
    struct cursors cursors;

    (void)blocks_so_far;
    if (accounts_is_paused(thread))
        return;
    VG_(get_shadow_regs_area)(thread, (UChar *)&cursors, 1, 0, sizeof cursors);
    replay(cursors.stretches);
    counts[ANP_INSTRUCTIONS] += cursors.instructions;
    if (counts[ANP_INSTRUCTIONS]) {
        accounts_credit(thread, counts);
        VG_(memset)(counts, 0, sizeof counts);
    }
}
