/* One event, counted over each workload that has an answer for it. */
#ifndef TOOLS_VALIDATE_CHECK_H
#define TOOLS_VALIDATE_CHECK_H

#include "tools/validate/workloads.h"

enum verdict { AGREES, DISAGREES, UNAVAILABLE, VERDICTS };

struct outcome {
    const char *workload;
    int64_t expected, low, high, count;
};

struct check {
    char *event;
    enum verdict verdict;
    char *reason; /* why it is unavailable, or NULL */
    /* These have values once the event has been opened. */
    uint32_t backend, status;
    bool approximate;
    char *formula, *note;
    struct outcome *outcomes; /* none if it is unavailable */
    size_t count;
};

struct checks {
    struct check *all;
    size_t count;
};

static inline enum verdict outcome_verdict(const struct outcome *outcome)
{
    return outcome->low <= outcome->count && outcome->count <= outcome->high ? AGREES : DISAGREES;
}

/* Fills in a check that has only its event. */
void check_run(struct check *check, struct workloads *workloads);
void check_free(struct check *check);

/* Far quicker: whether the event opens, and then counts nothing in a workload that causes it. */
bool check_reads_zero(const char *event, struct workloads *workloads);

/* The first outcome that disagrees, or else the first that is not a control. NULL if it has none.
 */
const struct outcome *check_deciding_outcome(const struct check *check);

size_t checks_with(const struct checks *checks, enum verdict verdict);

/* Without `every_workload`, an event has one line, and one more for each further disagreement. */
void checks_print_text(const struct checks *checks, const struct bench *bench, bool every_workload);
void checks_print_json(const struct checks *checks, const struct bench *bench);

#endif
