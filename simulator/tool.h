/* The simulator as a tool on Valgrind's core, which has its own library in place of C's. */
#ifndef SIMULATOR_TOOL_H
#define SIMULATOR_TOOL_H

#include "pub_tool_basics.h"

#include "pub_tool_guest.h"
#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_machine.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_tooliface.h"
#include "pub_tool_xarray.h"
#include "simulator/model.h"

/* tool.c: the process, and its dealings with the core. */

extern struct anp_sim_shared *shared;
extern Int functions_file; /* open if functions are counted */

/* Adds an option for the simulator that runs the next program of this process. */
void pass_on_option(const HChar *name, ULong value);

/* trace.c: the trace that translated code writes, and its replay. */

/* Translated code keeps these in the spare registers that the core gives each thread. */
struct cursors {
    uint64_t *stretches, *addresses, *targets; /* where the next record of each kind goes */
    uint64_t instructions; /* if nothing else is counted, there is no trace */
};

#define CURSOR(member) ((Int)(sizeof(VexGuestArchState) + offsetof(struct cursors, member)))

void trace_init(void);
bool trace_is_needed(void);

/* Stores a stretch of the block that is being translated, and gives its record. */
uint64_t trace_add_stretch(const struct stretch *stretch);

/* The stretches that were added since the last call belong to the block at this address. */
void trace_keep_block(Addr address);
void trace_discard_block(Addr address, VexGuestExtents extents);

/* When the cursor of stretches has passed the limit, translated code calls trace_replay(). */
const uint64_t *trace_limit(void);
void trace_replay(void);

/* Before and after a thread runs translated code. */
void trace_begin(ThreadId thread, ULong blocks);
void trace_end(ThreadId thread, ULong blocks);

/* translate.c: adds the code that writes the trace to a block. */

IRSB *translate(IRSB *in);

/* decode.c: what kind of instruction this is. Its statements run from its mark to the next. */

struct instruction {
    Addr address;
    UInt length;
    IRStmt **statements;
    Int statement_count;
};

bool is_direct_jump(const struct instruction *instruction);

/* A jump or a call. The core makes it look direct if the same block gave the register a constant.
 */
bool branches_by_register(const struct instruction *instruction);

/* True if the core imitates it by accesses to memory that a CPU does not make. */
bool has_false_accesses(const struct instruction *instruction);

/* The address is base + (index << shift) + offset. Registers are given by their place among the
 * thread's, or as NO_REGISTER. */
enum { NO_REGISTER = -1 };
struct prefetch {
    Int base, index;
    IROp widen_index; /* from its low 32 bits, or Iop_INVALID */
    UChar shift;
    Long offset;
};

bool is_prefetch(const struct instruction *instruction, struct prefetch *prefetch);

/* Adds to the floating-point counts. */
void count_arithmetic(const struct instruction *instruction, UChar counts[ANP_SIM_FIXED_COUNTS]);

/* accounts.c: whom the counts belong to. */

#define JOIN_OPTION "--join"

void accounts_init(void);
void accounts_join(ULong ticket);
bool accounts_is_paused(ThreadId thread);
void accounts_credit(ThreadId number, const uint64_t counts[ANP_SIM_COUNTS]);
void accounts_name_new_thread(Int id);
void accounts_add_children(ThreadId parent, Int change);
void accounts_finish(void);
void accounts_after_fork(ThreadId thread);
void accounts_before_exec(ThreadId thread);
void accounts_release(void);
Bool accounts_answer(ThreadId thread, UWord *request, UWord *answer);

/* functions.c: the counts of each function. */

uint32_t function_at(Addr address);
uint64_t *function_counts(uint32_t function);

/* Appends the counts to the run's file, adds them to its total, and clears them. */
void functions_hand_in(void);
void functions_clear(void);

#endif
