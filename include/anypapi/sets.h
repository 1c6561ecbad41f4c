/* Sets of events, and counting with them. Include <anypapi.h>. */
#ifndef ANYPAPI_SETS_H
#define ANYPAPI_SETS_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Events that are counted together. A set with no target counts the thread that starts it. Any
 * thread may use a set, but simultaneous calls on one set are the caller's to order. When a thread
 * exits, the sets that it started on itself stop and stay readable.
 */
typedef struct anypapi_set anypapi_set;

/* Stands in the place of a count that was not measured. An event that is a difference can also
 * count -1: anypapi_read_values() and anypapi_describe() tell which it is. */
#define ANYPAPI_NO_COUNT INT64_C(-1)

enum anypapi_backend {
    ANYPAPI_BACKEND_DEFAULT = 0, /* what ANYPAPI_BACKEND says, or else auto */
    ANYPAPI_BACKEND_AUTO = 1,
    ANYPAPI_BACKEND_PAPI = 2,
    ANYPAPI_BACKEND_PERF = 3,
    ANYPAPI_BACKEND_SIM = 4 /* a simulation, in a program that "anypapi run -b sim" started */
};

/* The processor modes to count. An event's own :u, :k or :h overrides them. */
enum anypapi_domain {
    ANYPAPI_USER = 1 << 0,
    ANYPAPI_KERNEL = 1 << 1,
    ANYPAPI_HYPERVISOR = 1 << 2,
    ANYPAPI_IDLE = 1 << 3, /* the idle task: matters when counting a CPU in kernel mode */
    ANYPAPI_ALL_DOMAINS = 15
};

enum anypapi_target {
    ANYPAPI_TARGET_SELF = 0, /* the thread that starts the set */
    ANYPAPI_TARGET_THREAD = 1, /* target_id is a thread id, as gettid(2) gives */
    ANYPAPI_TARGET_PROCESS = 2, /* target_id is a process id: all its threads, later ones too */
    ANYPAPI_TARGET_CPU = 3 /* target_id is a CPU number: whatever runs there */
};

enum anypapi_flag {
    /* Also count the threads and processes that the target creates after the set was opened, or
     * last changed. */
    ANYPAPI_INHERIT = 1 << 0,
    /* Let events that do not fit together take turns, and scale their counts. */
    ANYPAPI_MULTIPLEX = 1 << 1,
    /* Keep events that cannot be counted here; they read as ANYPAPI_NO_COUNT. A name that no
     * machine knows is still an error. */
    ANYPAPI_SKIP_UNAVAILABLE = 1 << 2,
    /* The first start takes effect when the target next calls exec. Only on the perf backend. */
    ANYPAPI_START_ON_EXEC = 1 << 3,
    /* While counting, keep the thread on the CPU where it is, or on pin_cpu. */
    ANYPAPI_PIN = 1 << 4,
    ANYPAPI_PIN_TO_CPU = 1 << 5,
    /* Hold on to hardware counters while stopped, so that start and stop need no system call. */
    ANYPAPI_PARK = 1 << 6,
    /* Do not park even software events. */
    ANYPAPI_NO_PARK = 1 << 7,
    /* Do not add kernel mode for events that happen only there, such as context switches. */
    ANYPAPI_STRICT_DOMAIN = 1 << 8
};

typedef struct anypapi_options {
    uint32_t size;
    uint32_t backend; /* an anypapi_backend; a forced one never falls back */
    uint32_t domain; /* anypapi_domain bits; 0 is ANYPAPI_USER */
    uint32_t flags; /* anypapi_flag bits */
    uint32_t target; /* an anypapi_target */
    int32_t target_id;
    int32_t pin_cpu; /* for ANYPAPI_PIN_TO_CPU */
} anypapi_options;

/*
 * A stopped set of the listed events, which the caller closes; NULL on failure. Commas, spaces or
 * newlines separate the names. Options may be NULL.
 */
ANYPAPI_API anypapi_set *anypapi_open(const char *events, const anypapi_options *options);

/* As anypapi_open(), with no events yet. */
ANYPAPI_API anypapi_set *anypapi_create(const anypapi_options *options);

/* Stops the set if it runs, and frees it. NULL does nothing. */
ANYPAPI_API void anypapi_close(anypapi_set *set);

/*
 * Changes to a stopped set. One that fails leaves the set as it was, and one that succeeds keeps
 * the counts of the events that remain. anypapi_add() appends a whole list or nothing;
 * anypapi_add_event() takes exactly one name.
 */
ANYPAPI_API int anypapi_add(anypapi_set *set, const char *events);
ANYPAPI_API int anypapi_add_event(anypapi_set *set, const char *name);
ANYPAPI_API int anypapi_remove(anypapi_set *set, size_t index);
ANYPAPI_API int anypapi_set_options(anypapi_set *set, const anypapi_options *options);

ANYPAPI_API int anypapi_get_options(const anypapi_set *set, anypapi_options *options);

/* The number of events, which is the length of every array of counts below. 0 for NULL. */
ANYPAPI_API size_t anypapi_size(const anypapi_set *set);

/* The index of the first event added under this name, or ANYPAPI_ENAME. */
ANYPAPI_API int anypapi_find(const anypapi_set *set, const char *name);

/* 1 from start or resume until stop, and otherwise 0. */
ANYPAPI_API int anypapi_is_running(const anypapi_set *set);

/* ANYPAPI_BACKEND_PAPI, _PERF or _SIM; ANYPAPI_BACKEND_DEFAULT while the set has no events. */
ANYPAPI_API int anypapi_backend_of(const anypapi_set *set);

/* "papi", "perf", "sim" or "auto". Never NULL. */
ANYPAPI_API const char *anypapi_backend_name(int backend);

/*
 * The anypapi_backend with this name, in any letter case, or ANYPAPI_EINVAL. For NULL, the one that
 * the variable ANYPAPI_BACKEND asks for. If that is not set, it is ANYPAPI_BACKEND_AUTO, or under
 * the simulator ANYPAPI_BACKEND_SIM.
 */
ANYPAPI_API int anypapi_backend_named(const char *name);

/* Start counts from zero; resume goes on from the counts that the set holds. */
ANYPAPI_API int anypapi_start(anypapi_set *set);
ANYPAPI_API int anypapi_resume(anypapi_set *set);

/*
 * Stops the set and stores its counts, unless `counts` is NULL. After ANYPAPI_ELOST the set is
 * stopped too. A set that its thread's exit stopped accepts one stop.
 */
ANYPAPI_API int anypapi_stop(anypapi_set *set, int64_t *counts);

/*
 * The counts so far, or the last ones of a stopped set. If the set lost its counters, every count
 * is ANYPAPI_NO_COUNT and the result is ANYPAPI_ELOST, until the next start, reset or write.
 * On the perf backend this is async-signal-safe, and neither allocates nor locks.
 */
ANYPAPI_API int anypapi_read(anypapi_set *set, int64_t *counts);

/* Sets the counts to zero, running or not. */
ANYPAPI_API int anypapi_reset(anypapi_set *set);

/*
 * Adds the counts to `totals` and sets them to zero, losing nothing in between. The total of an
 * unavailable event becomes ANYPAPI_NO_COUNT. On failure `totals` is untouched.
 */
ANYPAPI_API int anypapi_accumulate(anypapi_set *set, int64_t *totals);

/* Sets the counts to the given values, running or not. A running event of a PAPI component gets its
 * value written by that component, which may refuse. */
ANYPAPI_API int anypapi_write(anypapi_set *set, const int64_t *counts);

enum anypapi_status {
    ANYPAPI_NOT_STARTED = 0, /* nothing has been counted yet */
    ANYPAPI_COUNTED = 1, /* the whole target, for the whole time */
    ANYPAPI_SCALED = 2, /* an estimate, from the fraction of the time in `coverage` */
    ANYPAPI_NEVER_SCHEDULED = 3, /* multiplexed, and its turn never came: no count */
    ANYPAPI_COVERAGE_UNKNOWN = 4, /* an estimate by PAPI, whose 0 may mean that it never ran */
    ANYPAPI_UNAVAILABLE = 5, /* skipped, for the `reason` given: no count */
    ANYPAPI_LOST = 6, /* the set lost its counters: no count */
    ANYPAPI_PARTIAL = 7, /* it lacks a part, such as the runs before the event was added */
    ANYPAPI_UNDEFINED = 8, /* its formula has no value, as when a divisor is 0: no count */
    ANYPAPI_SIMULATED = 9 /* whole, but counted on a model of a CPU; `note` says how that differs */
};

/*
 * As anypapi_read(), with each count's anypapi_status and its value. The value is the count times
 * its scale, keeps the fraction of a formula, and is NaN where there is no count. Any of the arrays
 * may be NULL. They are also filled on ANYPAPI_ELOST.
 */
ANYPAPI_API int anypapi_read_values(anypapi_set *set, int64_t *counts, uint32_t *statuses,
                                    double *values);

/* How a count came about. The strings are never NULL, and last until the set changes or starts. */
typedef struct anypapi_count_info {
    uint32_t size;
    uint32_t status; /* an anypapi_status */
    uint32_t backend; /* ANYPAPI_BACKEND_PAPI, _PERF or _SIM */
    uint32_t domain; /* the anypapi_domain bits that it counts */
    uint32_t approximate; /* 1 if the definition is not quite what the name means; see `note` */
    int32_t error; /* for ANYPAPI_UNAVAILABLE, the code that adding it gave */
    uint32_t holds_double; /* 1 if a PAPI component stores a double's bits in the count */
    uint32_t terms; /* how many native events it takes */
    double coverage; /* from 0 to 1, or -1 if unknown */
    double scale; /* count * scale is in `unit` */
    const char *name; /* as it was added */
    const char *formula; /* the native events and how they combine */
    const char *note;
    const char *unit; /* "" for a plain number of events */
    const char *reason;
} anypapi_count_info;

/* Describes one event. A multiplexed set's status and coverage are those of its latest read. */
ANYPAPI_API int anypapi_describe(anypapi_set *set, size_t index, anypapi_count_info *info);

/* A few fixed words for a status, such as "counted". Never NULL. */
ANYPAPI_API const char *anypapi_status_name(int status);

typedef struct anypapi_overflow {
    uint32_t size;
    uint32_t index; /* of the event in the set */
    uint64_t periods; /* 1, or on a timer all that passed since the last call */
    anypapi_set *set;
    void *address; /* the instruction that was interrupted */
    void *context; /* its ucontext_t */
} anypapi_overflow;

/*
 * Runs in a signal handler of the counted thread. It may read, reset, accumulate, stop and start
 * the set. On the perf backend the set does not count the handler's work.
 */
typedef void (*anypapi_overflow_handler)(const anypapi_overflow *overflow, void *data);

/*
 * Calls `handler` each time the event has counted another `period`; a NULL handler ends that. The
 * set must be stopped, and must count one thread, which is the one that starts it.
 *
 * With `timer_ns` 0 the counter itself interrupts. Otherwise the count is checked after every
 * `timer_ns` of the thread's CPU time, which also serves formulas and counters that cannot
 * interrupt. The signal is SIGURG, whose earlier handler keeps being called.
 */
ANYPAPI_API int anypapi_on_overflow(anypapi_set *set, size_t index, int64_t period,
                                    int64_t timer_ns, anypapi_overflow_handler handler, void *data);

#ifdef __cplusplus
}
#endif

#endif
