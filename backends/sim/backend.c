/* The simulated backend: counts from the Callgrind under which the anypapi command runs a program.
 */
#include "backends/backend.h"
#include "backends/sim/callgrind.h"
#include "backends/sim/log.h"
#include "backends/sim/measures.h"
#include "lib/base/array.h"
#include "lib/base/error.h"
#include "lib/base/valgrind.h"
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct sim_counters {
    struct anp_counters head;
    struct anp_sim_thread thread;
    struct anp_sim_reading base; /* at the start */
    char *totals_file; /* for a whole command; NULL for a thread of this process */
    uint64_t *configs; /* by column */
    size_t count;
};

static struct sim_counters *sim_of(struct anp_counters *counters)
{
    return (struct sim_counters *)counters;
}

/*
 * No handler may run until resume_counting(). One that reads a set would wait for the log's lock,
 * and one that leaves by longjmp would leave the thread uncounted for good. This is no shelter,
 * because the instructions before the toggle are counted as the program's.
 */
static void pause_counting(sigset_t *earlier)
{
    sigset_t all;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, earlier);
    (void)anp_ask_valgrind(ANP_TOGGLE_COLLECTION, NULL);
}

static void resume_counting(const sigset_t *earlier)
{
    (void)anp_ask_valgrind(ANP_TOGGLE_COLLECTION, NULL);
    pthread_sigmask(SIG_SETMASK, earlier, NULL);
}

static int read_totals(const char *path, struct anp_sim_reading *reading)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t length = file < 0 ? 0 : read(file, reading->costs, sizeof reading->costs);

    if (file >= 0)
        close(file);
    if (length == sizeof reading->costs)
        return 0;
    return anp_fail_signal_safe(ANYPAPI_ELOST, NULL,
                                "the simulator's totals are incomplete, as when SIGKILL ends the "
                                "command, TMPDIR is full, or it cannot follow a fork.");
}

static int count_since_base(const struct sim_counters *sim, const struct anp_sim_reading *now,
                            int64_t *counts)
{
    uint64_t costs[ANP_SIM_COSTS];
    bool cleared = now->dumps != sim->base.dumps;

    for (size_t i = 0; i < ANP_SIM_COSTS; i++) {
        cleared |= now->costs[i] < sim->base.costs[i];
        costs[i] = now->costs[i] - sim->base.costs[i];
    }
    if (cleared)
        return anp_fail_signal_safe(ANYPAPI_ELOST, NULL,
                                    "the program made Callgrind clear its counts. Remove its own "
                                    "requests to Callgrind.");
    for (size_t i = 0; i < sim->count; i++)
        counts[i] = anp_sim_count(sim->configs[i], costs);
    return 0;
}

/* Not inlined, so that even its prologue goes uncounted. */
__attribute__((noinline)) static int take_counts(struct sim_counters *sim, unsigned how,
                                                 int64_t *counts)
{
    struct anp_sim_reading now = {0};
    int result = sim->totals_file ? read_totals(sim->totals_file, &now)
                                  : anp_callgrind_read(&sim->thread, &now);
    const bool was_read = result == 0;

    if (was_read)
        result = count_since_base(sim, &now, counts);
    if (result < 0)
        anp_clear_counts(counts, sim->count);
    if (was_read && (how & ANP_RESTART) && (result == 0 || (how & ANP_FORGET_LOSS))) {
        sim->base = now;
        return 0;
    }
    return result;
}

static int take_uncounted(struct anp_counters *counters, unsigned how, int64_t *counts)
{
    sigset_t mask;

    pause_counting(&mask);

    const int result = take_counts(sim_of(counters), how, counts);
    resume_counting(&mask);
    return result;
}

static int collect(struct anp_counters *counters, unsigned how, int64_t *counts,
                   struct anp_times *times)
{
    /* Every event is counted all the time, so none needs scaling. */
    for (size_t i = 0; times && i < sim_of(counters)->count; i++)
        times[i] = (struct anp_times){1, 1};
    return take_uncounted(counters, how, counts);
}

static int read_counts(struct anp_counters *counters, int64_t *counts)
{
    return take_uncounted(counters, 0, counts);
}

static int reset(struct anp_counters *counters, int64_t *scratch)
{
    return take_uncounted(counters, ANP_RESTART | ANP_FORGET_LOSS, scratch);
}

static int accumulate(struct anp_counters *counters, int64_t *scratch, int64_t *totals)
{
    const int result = take_uncounted(counters, ANP_RESTART, scratch);

    if (result == 0)
        anp_add_counts(totals, scratch, sim_of(counters)->count);
    return result;
}

static int start(struct anp_counters *counters)
{
    struct sim_counters *sim = sim_of(counters);
    sigset_t mask;

    pause_counting(&mask);

    const int result = sim->totals_file ? 0 : anp_callgrind_find(&sim->thread, &sim->base);
    resume_counting(&mask);
    return result;
}

static int check_request(const struct anp_request *request)
{
    const bool is_one_of_ours =
        request->counts_caller || (request->by_id && request->process == getpid());
    const int result = anp_callgrind_require();

    if (result == 0 && (!is_one_of_ours || request->inherit || request->start_on_exec))
        return anp_fail(ANYPAPI_ENOTSUP,
                        "a simulated set counts one thread of its own process, and no children. "
                        "Give each thread a set, or count a whole command with \"anypapi stat -b "
                        "sim\".");
    return result;
}

static int open_counters(const struct anp_request *request, struct anp_counters **counters)
{
    const bool whole_command = request->start_on_exec && request->inherit;
    const char *totals_file = whole_command ? secure_getenv(ANP_SIM_TOTALS_VARIABLE) : NULL;
    const int result = totals_file ? 0 : check_request(request);

    if (result < 0)
        return result;

    struct sim_counters *sim = calloc(1, sizeof *sim);
    if (!sim || (totals_file && !(sim->totals_file = strdup(totals_file)))) {
        free(sim);
        return anp_fail_memory();
    }
    sim->head = (struct anp_counters){.read = read_counts,
                                      .stop = read_counts,
                                      .reset = reset,
                                      .accumulate = accumulate,
                                      .start = start};
    sim->thread.id = request->counts_caller || totals_file ? 0 : request->threads[0];
    *counters = &sim->head;
    return 0;
}

static int add_column(struct anp_counters *counters, const struct anp_column *column,
                      bool other_sets_run)
{
    struct sim_counters *sim = sim_of(counters);

    (void)other_sets_run;
    if (anp_grow(&sim->configs, sim->count, sizeof *sim->configs) < 0)
        return ANYPAPI_ENOMEM;
    sim->configs[sim->count++] = column->term->config;
    return 0;
}

static void truncate_columns(struct anp_counters *counters, size_t count)
{
    sim_of(counters)->count = count;
}

static void do_nothing(struct anp_counters *counters)
{
    (void)counters;
}

static void close_counters(struct anp_counters *counters)
{
    free(sim_of(counters)->totals_file);
    free(sim_of(counters)->configs);
    free(counters);
}

const struct anp_backend anp_sim_backend = {
    .id = ANYPAPI_BACKEND_SIM,
    .name = "sim",
    .title = "the simulator",
    .simulates = true,
    .simulates_process = anp_sim_locate_log,
    .resolve = anp_sim_resolve,
    .define = anp_sim_define,
    .open = open_counters,
    .add = add_column,
    .truncate = truncate_columns,
    .commit = do_nothing,
    .close = close_counters,
    .abandon = close_counters,
    .collect = collect,
    .rewind = do_nothing,
};
