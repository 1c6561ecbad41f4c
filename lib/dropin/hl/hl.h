/* PAPI's high-level API: a profile of the unified API, and a record of each call. */
#ifndef ANPD_HL_H
#define ANPD_HL_H

#include "lib/dropin/state.h"
#include "lib/report/ending.h"
#include "lib/report/model.h"
#include "spool.h"

struct anpd_hl_event {
    char *name;
    size_t index; /* among the profile's events */
    bool instant;
    char *simulation; /* the note of a simulated event, or NULL */
};

/* Fixed by the first begin. */
struct anpd_hl_settings {
    anypapi_profile *profile; /* NULL if the API is off */
    struct anpd_hl_event *events; /* those that can be counted */
    size_t event_count;
    char *base, *directory; /* the second is inside the first */
    char cpu[PAPI_MAX_STR_LEN];
    int highest_mhz, lowest_mhz;
    int rank; /* or -1 */
    pid_t process;
    bool verbose, report, simulated, multiplexed;
};

enum anpd_hl_kind { ANPD_HL_UNFINISHED = 1, ANPD_HL_FINISHED, ANPD_HL_READ, ANPD_HL_THREAD };
enum { ANPD_HL_CYCLES, ANPD_HL_TIME, ANPD_HL_EVENTS };

/* The thread that writes the file may look at a record at any time, so `kind` changes last. */
struct anpd_hl_record {
    const char *name;
    _Atomic int64_t kind;
    int64_t number, parent; /* PAPI's region ids */
    int64_t next_read; /* how many records later it comes, or 0 */
    int64_t running_ns; /* as in anypapi_call */
    int64_t values[]; /* cycles, time and the events; ANP_MISSING or ANPD_HL_NO_TURN for no count */
};

/* The event was multiplexed, and had no turn in this call. */
#define ANPD_HL_NO_TURN (ANP_MISSING + 1)

/* The length of an array of int64_t that holds a record. */
#define ANPD_HL_WORDS(settings)                                                                    \
    (sizeof(struct anpd_hl_record) / sizeof(int64_t) + 1 + ANPD_HL_EVENTS + (settings)->event_count)

struct anpd_hl_thread {
    struct anpd_spool spool;
    struct anpd_hl_frame *frames;
    uint32_t depth; /* of the innermost frame that is in use */
    int64_t number, calls;
    struct anpd_hl_thread *next, **link;
};

/* Changes under the lock, and after anp_begin_change(). */
struct anpd_hl_threads {
    struct anpd_hl_thread *oldest, **end;
    int64_t count, exited;
    /* The records of those that exited after ANP_EXITED_THREADS_KEPT others. Each thread's follow
     * one of kind ANPD_HL_THREAD, which has its number. */
    struct anpd_spool archive;
    int64_t archived; /* how many of its records are of threads that are no longer listed */
    pid_t process;
    struct anp_output output;
    int write_error;
    /* After a fork: a copy of this as the parent had it, and in that copy, the parent. */
    struct anpd_hl_threads *inherited;
    struct anp_parent parent;
};

/* A region that is open. A thread has one for each depth. */
struct anpd_hl_frame {
    int64_t record, last_read; /* indexes in the spool; `record` is -1 if there is none */
    int64_t number, cycles;
};

extern struct anpd_hl_settings anpd_hl_settings;
extern ANP_THREAD_LOCAL struct anpd_hl_thread *anpd_hl_own;

/* True once a begin has read the settings. */
bool anpd_hl_is_in_use(void);

/* For a thread's first begin: sets anpd_hl_own, and returns a PAPI code. */
int anpd_hl_add_thread(void);

/* Reads the variables, and says which events it must leave out. Returns a PAPI code, and after
 * a failure may be called again. */
int anpd_hl_configure(struct anpd_hl_settings *settings);
void anpd_hl_clear_settings(struct anpd_hl_settings *settings);

/* Renames an earlier run's directory. */
void anpd_hl_move_aside(const struct anpd_hl_settings *settings);

void anpd_hl_leave_marker(const struct anpd_hl_settings *settings, struct anpd_hl_threads *threads);

/* While the results are frozen: writes the file, or sets `write_error`. */
void anpd_hl_save(const struct anpd_hl_settings *settings, struct anpd_hl_threads *threads);

/* Afterwards, under the lock: says how that went, and if asked prints the report. */
void anpd_hl_print(const struct anpd_hl_settings *settings, struct anpd_hl_threads *threads);

/*
 * A call that is shorter than a multiplexing turn has no count of most events. PAPI's tools add up
 * whatever values they find, so such a call gets the event's rate in the region's other calls. Of
 * those, the ones that ran about as long are the likeliest to have done the same work.
 */

/* Starts zeroed, and grows in scratch memory. */
struct anpd_hl_rates {
    struct anpd_hl_region *by_name; /* a tree */
    const struct anpd_hl_rates *wider; /* where to look for a rate that these lack; or NULL */
};

/* Takes in the calls from *index up to the next thread's, and moves *index there. 0 or ENOMEM. */
int anpd_hl_learn_rates(struct anpd_hl_rates *rates, struct anpd_spool *spool, int64_t *index);

/* One of the record's values, an estimate of it, or ANP_MISSING. `name` is its region's. */
int64_t anpd_hl_value(const struct anpd_hl_rates *rates, const char *name,
                      const struct anpd_hl_record *record, size_t value);

#endif
