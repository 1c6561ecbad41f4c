/*
 * The workloads' loops, in assembly so that no compiler can change what they do. Each round ends
 * with a decrement and a conditional branch, which is taken. The comments give the rest of a round.
 */
#ifndef TOOLS_VALIDATE_LOOPS_H
#define TOOLS_VALIDATE_LOOPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__) || defined(__aarch64__)
#define HAVE_LOOPS 1
#else
#define HAVE_LOOPS 0
#endif

/* The counts differ, so that an event which counts the wrong thing gets the wrong answer. */
#define LOOP_ADDS 16
#define LOOP_MULTIPLIES 8
#define LOOP_LOADS 4
#define LOOP_STORES 3
#define LOOP_TAKEN 5
#define LOOP_UNTAKEN 7
#define LOOP_JUMPS 9
#define LOOP_FLOATS 4

#define LOOP_TEXT(number) #number
#define LOOP_REPEAT(count, code) ".rept " LOOP_TEXT(count) "\n" code "\n.endr\n"

/* Knuth's multiplier, for a generator whose period is 2^64. Only its high bits are random. */
#define LOOP_MULTIPLIER UINT64_C(6364136223846793005)

/* The loads and the stores reach no further than this. */
enum { LOOP_BYTES = 1024 };

struct loop {
    uint64_t rounds;
    uint64_t random; /* goes on from run to run, so that no sequence is ever repeated */
    char *memory;
    uint64_t places, stride; /* a chase visits `places` addresses, `stride` bytes apart */
};

typedef void loop_function(struct loop *loop);

/* The offset that a chase visits next. Its assembly does the same. */
static inline uint64_t loop_next_offset(struct loop *loop)
{
    loop->random = loop->random * LOOP_MULTIPLIER + 1;
    return ((loop->random >> 32) * loop->places >> 32) * loop->stride;
}

loop_function loop_empty;
loop_function loop_adds, loop_multiplies; /* each needs the result of the one before */
loop_function loop_loads, loop_stores; /* each to a line of its own */
loop_function loop_taken, loop_untaken, loop_jumps;
loop_function loop_coin; /* a conditional branch on a random bit */
loop_function loop_chase; /* a load, whose value of 0 is added into the next address */
loop_function loop_scatter; /* a store of 0 */

/* Takes a line out of every cache. That is complete after loop_finish_flushes(). */
void loop_flush(const char *address);
void loop_finish_flushes(void);

/* Makes a function that only returns, followed by traps, which end speculation. */
void loop_write_return(char *line, size_t bytes);

enum float_operation { FLOAT_ADD, FLOAT_MULTIPLY, FLOAT_FMA, FLOAT_DIVIDE, FLOAT_ROOT };

struct float_loop {
    loop_function *run;
    enum float_operation operation;
    unsigned element_bits;
    unsigned vector_bits; /* 0 for a scalar */
    bool scalable;
};

/* Visits the floating-point loops that this CPU can run. */
void loop_list_floats(void (*visit)(struct float_loop loop, void *data), void *data);

#endif
