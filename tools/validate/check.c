#include "tools/cli.h"
#include "tools/validate/workloads.h"
#include <string.h>

/* Starting, stopping and interrupts may add or hide one event in this many rounds. */
enum { ROUNDS_PER_STRAY_EVENT = 100 };
enum { RUNS = 5 };

/* What an approximate definition may be off by, as when it counts speculatively. */
static const double approximation = 0.05;

static struct range range_of(const struct meaning *meaning, const struct workload *workload,
                             bool approximate, bool simulated)
{
    /* The simulator has none of the CPUs' habits. */
    const uint64_t may_add = approximate && !simulated ? meaning->may_add : 0;
    const uint64_t may_omit = approximate && !simulated ? meaning->may_omit : 0;
    struct range sum = {0};

    for (int quantity = 0; quantity < QUANTITIES; quantity++) {
        const struct range part = workload->answers[quantity];

        if (meaning->sum & BIT(quantity)) {
            sum.expected += part.expected;
            sum.low += may_omit & BIT(quantity) ? 0 : part.low;
        }
        if ((meaning->sum | may_add) & BIT(quantity))
            sum.high += part.high;
    }
    if (approximate && !simulated) {
        sum.low -= approximation * sum.expected;
        sum.high += approximation * sum.expected;
    }
    return sum;
}

static struct outcome expect(const struct workload *workload, struct range range)
{
    const double rounds = (double)workload->loop.rounds;
    const int64_t stray = (int64_t)workload->loop.rounds / ROUNDS_PER_STRAY_EVENT;

    return (struct outcome){.workload = workload->name,
                            .expected = (int64_t)(range.expected * rounds),
                            .low = (int64_t)(range.low * rounds) - stray,
                            .high = (int64_t)(range.high * rounds) + stray};
}

/* Returns NULL, or the reason why there is no count. */
static char *count_once(struct check *check, anypapi_set *set, struct workload *workload,
                        const struct machine *machine, int64_t *count)
{
    const int error = workload->prepare ? workload->prepare(workload, machine) : 0;

    if (error)
        return cli_format("cannot get memory for the workload \"%s\": %s.", workload->name,
                          strerror(error));
    if (anypapi_start(set) < 0)
        return trial_last_reason(check->event);
    workload->run(&workload->loop);
    if (anypapi_stop(set, NULL) < 0 || anypapi_read_values(set, count, &check->status, NULL) < 0)
        return trial_last_reason(check->event);
    if (check->status != ANYPAPI_COUNTED && check->status != ANYPAPI_SIMULATED)
        return cli_format("its count in the workload \"%s\" has the status \"%s\".", workload->name,
                          anypapi_status_name((int)check->status));
    return NULL;
}

static int by_value(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left;
    const int64_t b = *(const int64_t *)right;

    return (a > b) - (a < b);
}

/* The median ignores a run that was disturbed, without favouring the expected answer. */
static char *count_median(struct check *check, anypapi_set *set, struct workload *workload,
                          const struct machine *machine, int64_t *median)
{
    const size_t runs = machine->simulated ? 1 : RUNS;
    int64_t counts[RUNS] = {0};
    char *reason = NULL;

    for (size_t run = 0; !reason && run < runs; run++)
        reason = count_once(check, set, workload, machine, &counts[run]);
    qsort(counts, runs, sizeof counts[0], by_value);
    *median = counts[runs / 2];
    return reason;
}

static char *count_workloads(struct check *check, anypapi_set *set, struct workloads *workloads)
{
    const struct machine *machine = workloads->machine;
    bool generic;
    const struct meaning *meaning = meaning_of(check->event, &generic);
    bool zero_would_fail = false;

    if (!HAVE_LOOPS)
        return cli_format("there are workloads only for x86-64 and arm64.");
    if (!meaning)
        return cli_format("no workload has a known answer for it.");
    for (size_t i = 0; i < workloads->count; i++) {
        struct workload *workload = &workloads->all[i];

        if (meaning->sum & ~workload->known)
            continue;

        struct outcome *outcome =
            cli_need(anp_append(&check->outcomes, &check->count, sizeof *outcome));
        *outcome = expect(workload, range_of(meaning, workload, check->approximate || generic,
                                             machine->simulated));
        zero_would_fail |= outcome->low > 0;

        char *reason = count_median(check, set, workload, machine, &outcome->count);
        if (reason)
            return reason;
    }
    /* Controls alone would pass a counter that is dead. */
    if (zero_would_fail)
        return NULL;
    return cli_format("no workload has a known answer for it %s.",
                      machine->simulated ? "in the simulator" : "with this CPU's caches");
}

void check_run(struct check *check, struct workloads *workloads)
{
    const anypapi_options options = {sizeof options, workloads->machine->backend,
                                     .flags = ANYPAPI_NO_PARK};
    anypapi_count_info info = {.size = sizeof info};
    anypapi_set *set = anypapi_create(&options);

    if (set && anypapi_add_event(set, check->event) == 0 && anypapi_describe(set, 0, &info) == 0) {
        check->backend = info.backend;
        check->approximate = info.approximate;
        check->formula = cli_format("%s", info.formula);
        check->note = cli_format("%s", info.note);
        check->reason = count_workloads(check, set, workloads);
    } else {
        check->reason = trial_last_reason(check->event);
    }
    anypapi_close(set);
    if (check->reason)
        check->count = 0;

    const struct outcome *deciding = check_deciding_outcome(check);
    check->verdict = deciding ? outcome_verdict(deciding) : UNAVAILABLE;
}

bool check_reads_zero(const char *event, struct workloads *workloads)
{
    const anypapi_options options = {sizeof options, workloads->machine->backend,
                                     .flags = ANYPAPI_NO_PARK};
    bool generic;
    const struct meaning *meaning = meaning_of(event, &generic);
    struct workload *cause = NULL;

    for (size_t i = 0; meaning && !cause && i < workloads->count; i++) {
        struct workload *workload = &workloads->all[i];

        if (!(meaning->sum & ~workload->known) &&
            expect(workload, range_of(meaning, workload, true, false)).low > 0)
            cause = workload;
    }

    anypapi_set *set = cause ? anypapi_open(event, &options) : NULL;
    int64_t count = ANYPAPI_NO_COUNT;
    if (set)
        free(count_once(&(struct check){.event = (char *)event}, set, cause, workloads->machine,
                        &count));
    anypapi_close(set);
    return count == 0;
}

void check_free(struct check *check)
{
    free(check->event);
    free(check->reason);
    free(check->formula);
    free(check->note);
    free(check->outcomes);
}

const struct outcome *check_deciding_outcome(const struct check *check)
{
    const struct outcome *first = NULL;

    for (size_t i = 0; i < check->count; i++) {
        if (outcome_verdict(&check->outcomes[i]) == DISAGREES)
            return &check->outcomes[i];
        if (!first && check->outcomes[i].low > 0)
            first = &check->outcomes[i];
    }
    return first;
}

size_t checks_with(const struct checks *checks, enum verdict verdict)
{
    size_t count = 0;

    for (size_t i = 0; i < checks->count; i++)
        count += checks->all[i].verdict == verdict;
    return count;
}
