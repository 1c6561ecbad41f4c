/*
 * The one interface to a backend, and the table of backends. A backend counts terms, each in a
 * column of its own, and knows nothing of formulas or of other backends. A failure's message gives
 * the cause and the remedy; lib/set puts the event's name before it.
 */
#ifndef ANP_BACKEND_H
#define ANP_BACKEND_H

#include "lib/base/watch.h"
#include "lib/names/resolve.h"
#include <anypapi.h>
#include <sys/types.h>

enum anp_parking { ANP_PARK_NOTHING, ANP_PARK_SOFTWARE, ANP_PARK_EVERYTHING };

/* Whom to count, and how. */
struct anp_request {
    const pid_t *threads; /* of another target than the caller; the backend copies them */
    size_t thread_count;
    int cpu; /* of a CPU target, or -1 */
    /* On a hybrid CPU, the one kind of core to count on; time elsewhere is a loss. NULL for all. */
    const struct anp_pmu *kind;
    uint32_t domain;
    enum anp_parking parking;
    bool counts_caller;
    pid_t process; /* the target's, or an id of one of its threads; 0 if it is the caller alone */
    struct anp_watch *watch; /* on that id, from before the counters to after them; or NULL */
    bool by_id; /* the caller named its thread, so others are likely to read the set */
    bool whole_process; /* count later threads too; listed ones may have gone */
    bool inherit, multiplex, start_on_exec;
    /* Where a backend that handles the overflow signal itself passes it on. */
    void (*on_interrupt)(void *address, void *context);
};

struct anp_column {
    const struct anp_term *term; /* outlives the counters */
    int64_t period; /* interrupt the thread at every so many; or 0 */
    uint32_t braces; /* columns that share a number other than 0 are multiplexed together */
};

struct anp_times {
    uint64_t enabled, running;
};

enum anp_collect {
    ANP_BY_OWNER = 1 << 0, /* the caller is the counted thread */
    ANP_RESTART = 1 << 1, /* go on from zero, unless the counters were lost */
    ANP_FORGET_LOSS = 1 << 2, /* with ANP_RESTART: even then, and succeed */
    ANP_STOP = 1 << 3, /* also on failure, but for ANYPAPI_ENOTSUP */
    ANP_WRITTEN = 1 << 4 /* with ANP_RESTART: leave alone the columns that write() has just taken */
};

/* The head of each backend's own struct. */
struct anp_counters {
    /* The hot path, which bypasses collect(): for the counted thread and a set that is not
     * multiplexed. `scratch` has room for the counts. */
    int (*read)(struct anp_counters *counters, int64_t *counts);
    int (*stop)(struct anp_counters *counters, int64_t *counts);
    int (*reset)(struct anp_counters *counters, int64_t *scratch);
    int (*accumulate)(struct anp_counters *counters, int64_t *scratch, int64_t *totals);
    /* From zero. If the counters count a thread of this process as their own, it is the caller.
     * After ANYPAPI_ELOST they are of no more use, and must be opened again. */
    int (*start)(struct anp_counters *counters);
    bool uses_hardware;
    bool parks_hardware;
    bool lacks_exec; /* as of the latest collect(), the awaited exec has not come */
    bool lacks_process; /* as of the latest read, a counted process has not handed in all it did */
};

struct anp_backend {
    int id; /* an anypapi_backend */
    const char *name; /* as ANYPAPI_BACKEND spells it */
    const char *title; /* as a sentence spells it */
    bool automatic; /* "auto" may choose it */
    uint32_t refused_flags; /* anypapi_flag bits with which "auto" does not try it at all */
    uint32_t weak_flags; /* and those with which it is not tried first */
    bool hides_coverage; /* it scales multiplexed counts itself, and gives no times */
    bool rejects_duplicates;
    bool takes_one_kind; /* it honours a request's `kind` */
    bool simulates; /* its counts are ANYPAPI_SIMULATED, and it has no overflow callbacks */

    /* True if the process runs inside this backend, so that another would count the backend's work
     * for the program's. May be NULL. */
    bool (*simulates_process)(void);

    /* anp_resolve(), into terms that add() takes. This and the next three need the lock. */
    int (*resolve)(const char *name, const struct anp_lookup *lookup, struct anp_event **event);
    /* True for a name that draws its set to this backend. May be NULL. */
    bool (*claims)(const char *name);
    /* The backend's own definition of an ANP_BY_BACKEND term. NULL where there are none. */
    int (*define)(const char *name, struct anp_event **definition);
    /* Visits the events that only this backend has, or the unit masks of `event`. May be NULL. */
    int (*list)(const char *event, anypapi_visitor visit, void *data);

    /* These are called under the lock. A failing add() changes nothing. `other_sets_run` says that
     * other sets are running, so a trial would prove nothing. commit() follows every change. */
    int (*open)(const struct anp_request *request, struct anp_counters **counters);
    int (*add)(struct anp_counters *counters, const struct anp_column *column, bool other_sets_run);
    void (*truncate)(struct anp_counters *counters, size_t columns);
    void (*commit)(struct anp_counters *counters);
    void (*unpark)(struct anp_counters *counters);
    /* False if the program has closed their descriptors. NULL if the backend recovers by itself. */
    bool (*are_intact)(struct anp_counters *counters);
    void (*close)(struct anp_counters *counters);
    /* In a forked child: frees them and leaves the parent's counting alone. */
    void (*abandon)(struct anp_counters *counters);
    void (*thread_exit)(void); /* may be NULL */

    /* Before a thread reads a running set that is not its own. This may take the lock, which
     * collect() then must not. May be NULL. */
    void (*prepare_thread)(void);
    /* The counts since the start, by column. `times` is NULL unless multiplexed. On ANYPAPI_ELOST
     * each count is ANYPAPI_NO_COUNT. Failures are signal-safe ones. */
    int (*collect)(struct anp_counters *counters, unsigned how, int64_t *counts,
                   struct anp_times *times);
    /* Passes values on to running columns whose source keeps its own, as a PAPI component does.
     * `values` has a pointer for each column, or NULL where there is no value; those that it does
     * not take it sets to NULL. NULL if the backend has no such columns. */
    int (*write)(struct anp_counters *counters, const int64_t **values);
    /* True if the source of an ANYPAPI_KIND_COMPONENT column has told of an overflow since the last
     * call. NULL if the backend has no such source. */
    bool (*take_overflow)(struct anp_counters *counters, size_t column);
    /* Makes the next interrupt come a whole period after the next start. */
    void (*rewind)(struct anp_counters *counters);
    /* Whether the counted thread, which asks while they run, reads them without a system call.
     * NULL if the backend cannot tell. */
    bool (*reads_in_user_space)(struct anp_counters *counters);
    /* The counted thread says, while they run, that it will read them often. May be NULL. */
    void (*expect_reads)(struct anp_counters *counters);
    /* Around overflow callbacks. NULL if the backend cannot. False on failure. */
    bool (*pause)(struct anp_counters *counters, bool paused);
    /* Does once the waiting that each of these stopped sets would do at its start, which must
     * follow unless unpark() does. May be NULL. */
    void (*prepare_starts)(struct anp_counters *const *counters, size_t count);
};

extern const struct anp_backend anp_perf_backend;
extern const struct anp_backend anp_papi_backend;
extern const struct anp_backend anp_sim_backend;

/* The table, which ends with NULL. The first is the general backend: it takes the sets that no
 * other claims or accepts. Of two that serve a set equally well, the earlier is preferred. */
static inline const struct anp_backend *anp_backend_at(size_t rank)
{
    static const struct anp_backend *const table[] = {&anp_perf_backend, &anp_papi_backend,
                                                      &anp_sim_backend, NULL};

    return table[rank];
}

/* Totals wrap, as counters do. */
static inline void anp_add_counts(int64_t *totals, const int64_t *counts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        totals[i] = (int64_t)((uint64_t)totals[i] + (uint64_t)counts[i]);
}

/* For a failed collect(). */
static inline void anp_clear_counts(int64_t *counts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        counts[i] = ANYPAPI_NO_COUNT;
}

#endif
