/*
 * What three programs agree on: the simulator, which is a tool on Valgrind's core; the command,
 * which starts it; and the simulated backend, which asks it for counts.
 */
#ifndef ANP_SIMULATOR_H
#define ANP_SIMULATOR_H

#include <stdbool.h>
#include <stdint.h>

/* This changes whenever the same program would get other counts, or anything below changes. */
#define ANP_SIM_MODEL 2

/* In the note of an event, the model's number follows the first, and the geometry the second.
 * Result files hold such notes. */
#define ANP_SIM_MODEL_LABEL " Model "
#define ANP_SIM_CACHES_LABEL " Caches: "

#define ANP_SIM_CACHES_VARIABLE "ANYPAPI_SIM_CACHES"

/* "anypapi stat" sets this for itself, to the file that holds the run's struct anp_sim_shared. */
#define ANP_SIM_TOTALS_VARIABLE "ANYPAPI_SIM_TOTALS"

/* The simulator's option that names the run's directory, and two files in that. */
#define ANP_SIM_DIRECTORY_OPTION "--directory"
#define ANP_SIM_SHARED_FILE "shared"
#define ANP_SIM_FUNCTIONS_FILE "functions"

/* Why memory is accessed. The misses of each cache are counted in this order. */
enum anp_sim_access { ANP_SIM_FETCH, ANP_SIM_LOAD, ANP_SIM_STORE, ANP_SIM_PREFETCH };

/* What the model counts. Every event is a sum of these. */
enum anp_sim_count {
    /* These are known when code is translated. */
    ANP_INSTRUCTIONS,
    ANP_LOADS,
    ANP_STORES,
    ANP_SOFTWARE_PREFETCHES,
    ANP_CONDITIONAL_BRANCHES,
    ANP_DIRECT_BRANCHES, /* jumps, calls and returns */
    ANP_INDIRECT_BRANCHES, /* jumps and calls */
    ANP_SINGLE_OPERATIONS,
    ANP_DOUBLE_OPERATIONS,
    ANP_SINGLE_VECTORS, /* this and the next six count instructions */
    ANP_DOUBLE_VECTORS,
    ANP_ADDS,
    ANP_MULTIPLIES,
    ANP_DIVIDES,
    ANP_SQUARE_ROOTS,
    ANP_MULTIPLY_ADDS,
    ANP_SIM_FIXED_COUNTS,

    ANP_TAKEN_BRANCHES = ANP_SIM_FIXED_COUNTS,
    ANP_CONDITIONAL_MISSES,
    ANP_INDIRECT_MISSES,
    ANP_STREAM_PREFETCHES,
    ANP_L1_FETCH_MISSES,
    ANP_L1_LOAD_MISSES,
    ANP_L1_STORE_MISSES,
    ANP_L1_PREFETCH_MISSES,
    ANP_L2_FETCH_MISSES, /* without a level 2 cache, all that would go to it */
    ANP_L2_LOAD_MISSES,
    ANP_L2_STORE_MISSES,
    ANP_L2_PREFETCH_MISSES,
    ANP_LL_FETCH_MISSES,
    ANP_LL_LOAD_MISSES,
    ANP_LL_STORE_MISSES,
    ANP_LL_PREFETCH_MISSES,
    ANP_TLB_FETCH_MISSES,
    ANP_TLB_LOAD_MISSES,
    ANP_TLB_STORE_MISSES,
    ANP_TLB_PREFETCH_MISSES,
    ANP_SIM_COUNTS
};

/* The parts of the model that can be left out. Instructions are always counted. */
enum anp_sim_part {
    ANP_SIM_KINDS = 1 << 0, /* the other counts that are known at translation */
    ANP_SIM_CACHES = 1 << 1,
    ANP_SIM_TLBS = 1 << 2,
    ANP_SIM_PREDICTOR = 1 << 3,
    ANP_SIM_EVERYTHING = (1 << 4) - 1
};

enum anp_sim_level {
    ANP_SIM_I1,
    ANP_SIM_D1,
    ANP_SIM_L2,
    ANP_SIM_LL,
    ANP_SIM_ITLB,
    ANP_SIM_DTLB,
    ANP_SIM_LEVELS
};

/* No access is wider than the shortest line, so none touches more than two lines. */
enum { ANP_SIM_SHORTEST_LINE = 32, ANP_SIM_MOST_WAYS = 4096 };

/* A TLB is a cache whose lines are pages. A cache of 0 bytes is switched off. */
struct anp_sim_cache {
    uint32_t bytes, ways, line_bytes;
};

struct anp_sim_geometry {
    struct anp_sim_cache caches[ANP_SIM_LEVELS];
    bool prefetches;
    char text[256]; /* all of it, in the form that is parsed */
};

/* The default geometry, changed by a list such as "D1=48K:12:64,L2=off". NULL stands for the value
 * of ANYPAPI_SIM_CACHES. */
int anp_sim_parse_geometry(const char *list, struct anp_sim_geometry *geometry);

/* The room for the first thread's stack. Valgrind by itself gives at most 16 MB. */
static inline uint64_t anp_sim_stack_bytes(uint64_t limit)
{
    const uint64_t most = UINT64_C(16) << 30;

    return limit < most ? limit : most;
}

/* An event that the simulator gives: the counts to add, to subtract, and to add ten and a hundred
 * times, each as a set of bits. */
struct anp_sim_formula {
    uint64_t plus, minus, tens, hundreds;
};

int64_t anp_sim_evaluate(const struct anp_sim_formula *formula,
                         const uint64_t counts[ANP_SIM_COUNTS]);

/* An *account* holds the counts of one thread, or of several. */
struct anp_sim_account {
    uint64_t counts[ANP_SIM_COUNTS];
    uint64_t ticket; /* of one in `inherited`: new each time that it is opened, and 0 while free */
    int32_t owner; /* of one in `inherited`: the process that opened it */
    uint32_t unfinished; /* of one in `inherited`: its other processes, until they end */
    uint32_t users; /* of any other: it is freed after the last */
};

enum { ANP_SIM_INHERITED_ACCOUNTS = 1024 };

/* Why a count is partial while any of its processes is unfinished. */
#define ANP_SIM_UNFINISHED "a process was killed or still runs, so some of its work is missing."

/* Every process of a run maps this from one file. */
struct anp_sim_shared {
    uint32_t model; /* ANP_SIM_MODEL */
    uint32_t parts; /* anp_sim_part bits */
    bool counts_command; /* into `total`; otherwise the program reads its own counts */
    bool counts_functions;
    bool lacks_functions; /* some could not be written */
    struct anp_sim_geometry geometry;
    uint64_t unfinished; /* processes that have begun, and have not handed in their last counts */
    uint64_t tickets; /* how many have been issued */
    struct anp_sim_account total;
    uint64_t shown[ANP_SIM_COUNTS]; /* what the set of "stat" reads: the total, or a function's */
    struct anp_sim_account inherited[ANP_SIM_INHERITED_ACCOUNTS];
};

/* Each process appends these to ANP_SIM_FUNCTIONS_FILE, each followed by its name. */
struct anp_sim_function {
    uint64_t counts[ANP_SIM_COUNTS];
    uint64_t name_bytes; /* with the final zero */
};

/* What a program can ask, with the arguments and the answer. The answer is 0 without Valgrind. */
enum anp_sim_request {
    ANP_IS_VALGRIND_THERE = 0x1001,
    ANP_SIM_IDENTIFY = 'A' << 24 | 'P' << 16, /* gives the address of the struct anp_sim_shared */
    /* A thread's id, or 0 for the whole process; and whether what they create is counted too. Gives
     * an account; or 0 if there is no such thread, or no account is free. */
    ANP_SIM_OPEN,
    ANP_SIM_CLOSE, /* an account */
    /* An account, and where to copy its counts. Gives its `unfinished`; then as ANP_SIM_PAUSE. */
    ANP_SIM_READ,
    ANP_SIM_PAUSE, /* the model sees nothing of the caller, except its signal handlers, until */
    ANP_SIM_RESUME /* this; pairs may nest */
};

/*
 * A *client request* is a sequence of instructions that does nothing on a real CPU, and that
 * Valgrind takes as a call. It is part of Valgrind's stable interface, so this needs no header.
 */
static inline uintptr_t anp_sim_ask(enum anp_sim_request request, uintptr_t first, uintptr_t second)
{
    /* Valgrind's interface has three more words, which these requests do not look at. */
    uintptr_t words[6];

    words[0] = request;
    words[1] = first;
    words[2] = second;
#if defined(__x86_64__) && defined(__LP64__)
    uintptr_t answer = 0;

    __asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n"
                     "xchgq %%rbx, %%rbx"
                     : "+d"(answer)
                     : "a"(words)
                     : "cc", "memory");
    return answer;
#elif defined(__aarch64__)
    register uintptr_t answer __asm__("x3") = 0;
    register uintptr_t *address __asm__("x4") = words;

    __asm__ volatile("ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61\n"
                     "orr x10, x10, x10"
                     : "+r"(answer)
                     : "r"(address)
                     : "cc", "memory");
    return answer;
#else
    (void)words;
    return 0;
#endif
}

/* The simulator leaves out the code of our shared libraries by itself. These two also leave out
 * what it calls in the C library, and serve programs that are linked statically. */
static inline void anp_sim_pause(void)
{
    (void)anp_sim_ask(ANP_SIM_PAUSE, 0, 0);
}

static inline void anp_sim_resume(void)
{
    (void)anp_sim_ask(ANP_SIM_RESUME, 0, 0);
}

static inline void anp_sim_end_scope(const bool *is_simulated)
{
    if (*is_simulated)
        anp_sim_resume();
}

/* Pauses until the enclosing block is left. */
#define ANP_SIM_PAUSE_IN_SCOPE()                                                                   \
    __attribute__((cleanup(anp_sim_end_scope), unused)) const bool is_simulated =                  \
        anp_sim_ask(ANP_SIM_PAUSE, 0, 0) != 0

#endif
