/* PAPI's high-level API: a profile of the unified API, and a record of each call. */
#ifndef ANPD_HL_H
#define ANPD_HL_H

#include "lib/dropin/state.h"
#include "spool.h"
#include <pthread.h>

struct anpd_hl_event {
    char *name;
    size_t index; /* among the profile's events */
    bool instant;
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
    bool verbose, report, simulated;
};

enum anpd_hl_kind { ANPD_HL_UNFINISHED = 1, ANPD_HL_FINISHED, ANPD_HL_READ };
enum { ANPD_HL_CYCLES, ANPD_HL_TIME, ANPD_HL_EVENTS };

struct anpd_hl_record {
    const char *name;
    int64_t kind;
    int64_t number, parent; /* PAPI's region ids */
    int64_t next_read; /* its index in the spool, or 0 */
    int64_t values[]; /* cycles, time and the events */
};

/* The length of an array of int64_t that holds a record. */
#define ANPD_HL_WORDS(settings)                                                                    \
    (sizeof(struct anpd_hl_record) / sizeof(int64_t) + 1 + ANPD_HL_EVENTS + (settings)->event_count)

struct anpd_hl_thread {
    pthread_mutex_t mutex; /* another thread may exit, and write the file, at any time */
    struct anpd_spool spool;
    struct anpd_hl_frame *frames;
    int64_t calls;
    struct anpd_hl_thread *older;
};

/* Reads the variables, and says which events it must leave out. Returns a PAPI code. */
int anpd_hl_configure(struct anpd_hl_settings *settings);

/* Renames an earlier run's directory. */
void anpd_hl_move_aside(const struct anpd_hl_settings *settings);

/* Writes the file, and if asked the report. Says so if it cannot. */
void anpd_hl_write(const struct anpd_hl_settings *settings, struct anpd_hl_thread *newest);

#endif
