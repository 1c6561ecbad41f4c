/* Functions are told apart by their names alone, so that two builds of a program can be compared.
 */
#include "simulator/tool.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_debuginfo.h"
#include "pub_tool_vki.h"
#include "pub_tool_wordfm.h"

/* As it is written to the file. */
struct function {
    struct anp_sim_function head;
    HChar name[];
};

static struct function **functions;
static uint32_t function_count;
static WordFM *numbers; /* by name */

static Word compare_names(UWord left, UWord right)
{
    return VG_(strcmp)((const HChar *)left, (const HChar *)right);
}

static struct function *new_function(const HChar *before, const HChar *name, const HChar *after)
{
    const SizeT room = VG_(strlen)(before) + VG_(strlen)(name) + VG_(strlen)(after) + 1;
    struct function *function = VG_(calloc)("function", 1, sizeof *function + room);

    function->head.name_bytes = VG_(sprintf)(function->name, "%s%s%s", before, name, after) + 1;
    return function;
}

static struct function *name_code(Addr address)
{
    const HChar *name;

    if (VG_(get_fnname)(VG_(current_DiEpoch)(), address, &name)) {
        struct function *function = new_function("", name, "");

        /* The version of a symbol follows an @. */
        function->head.name_bytes = VG_(strcspn)(function->name, "@") + 1;
        function->name[function->head.name_bytes - 1] = '\0';
        return function;
    }

    const NSegment *segment = VG_(am_find_nsegment)(address);
    const HChar *path = segment ? VG_(am_get_filename)(segment) : NULL;
    return new_function("(unnamed code in ", path ? VG_(basename)(path) : "memory", ")");
}

uint32_t function_at(Addr address)
{
    struct function *function = name_code(address);
    UWord number;

    if (!numbers)
        numbers = VG_(newFM)(VG_(malloc), "functions", VG_(free), compare_names);
    if (VG_(lookupFM)(numbers, NULL, &number, (UWord)function->name)) {
        VG_(free)(function);
        return (uint32_t)number;
    }
    /* The room doubles whenever the count reaches a power of two. */
    if ((function_count & (function_count - 1)) == 0)
        functions = VG_(realloc)("functions", functions,
                                 (2 * function_count + 1) * sizeof(struct function *));
    functions[function_count] = function;
    (void)VG_(addToFM)(numbers, (UWord)function->name, function_count);
    return function_count++;
}

uint64_t *function_counts(uint32_t function)
{
    return functions[function]->head.counts;
}

void functions_clear(void)
{
    for (uint32_t i = 0; i < function_count; i++)
        VG_(memset)(function_counts(i), 0, sizeof functions[i]->head.counts);
}

/* Each function takes one write, so those of other processes cannot split it. */
void functions_hand_in(void)
{
    for (uint32_t i = 0; i < function_count; i++) {
        const Int bytes = (Int)(sizeof(struct function) + functions[i]->head.name_bytes);

        if (function_counts(i)[ANP_INSTRUCTIONS] == 0)
            continue;
        accounts_credit(VG_INVALID_THREADID, function_counts(i));
        if (VG_(write)(functions_file, functions[i], bytes) != bytes)
            shared->lacks_functions = true;
    }
    functions_clear();
}
