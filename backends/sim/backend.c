/* The simulated backend: counts from the simulator under which the command runs a program. */
#include "backends/backend.h"
#include "backends/sim/measures.h"
#include "lib/base/array.h"
#include "lib/base/error.h"
#include "lib/base/tasks.h"
#include "lib/base/thread.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct sim_counters {
    struct anp_counters head;
    uintptr_t account; /* for threads of this process */
    struct anp_sim_shared *run; /* or, for a whole command, the file of its run */
    uint64_t *configs; /* by column */
    int64_t *at_start; /* by column */
    size_t count;
};

static struct sim_counters *sim_of(struct anp_counters *counters)
{
    return (struct sim_counters *)counters;
}

/* `counts` may be NULL. Async-signal-safe. */
static int take_counts(struct anp_counters *counters, unsigned how, int64_t *counts)
{
    struct sim_counters *sim = sim_of(counters);
    uint64_t own[ANP_SIM_COUNTS];
    const uint64_t *now = sim->run ? sim->run->shown : own;

    if (!sim->run) {
        counters->lacks_process = anp_sim_ask(ANP_SIM_READ, sim->account, (uintptr_t)own) != 0;
    } else if (counts && !(how & ANP_RESTART) && now[ANP_INSTRUCTIONS] == 0) {
        anp_clear_counts(counts, sim->count);
        return anp_fail_signal_safe(ANYPAPI_ELOST, NULL,
                                    "the simulator ended before it had counted anything.");
    }
    for (size_t i = 0; i < sim->count; i++) {
        const int64_t value = anp_sim_evaluate(anp_sim_formula_of(sim->configs[i]), now);

        if (counts)
            counts[i] = value - sim->at_start[i];
        if (how & ANP_RESTART)
            sim->at_start[i] = value;
    }
    anp_sim_resume();
    return 0;
}

static int collect(struct anp_counters *counters, unsigned how, int64_t *counts,
                   struct anp_times *times)
{
    /* Every event is counted all the time, so none needs scaling. */
    for (size_t i = 0; times && i < sim_of(counters)->count; i++)
        times[i] = (struct anp_times){1, 1};
    return take_counts(counters, how, counts);
}

static int read_counts(struct anp_counters *counters, int64_t *counts)
{
    return take_counts(counters, 0, counts);
}

static int reset(struct anp_counters *counters, int64_t *scratch)
{
    return take_counts(counters, ANP_RESTART | ANP_FORGET_LOSS, scratch);
}

static int accumulate(struct anp_counters *counters, int64_t *scratch, int64_t *totals)
{
    const int result = take_counts(counters, ANP_RESTART, scratch);

    if (result == 0)
        anp_add_counts(totals, scratch, sim_of(counters)->count);
    return result;
}

/* A command has not begun yet, so its simulator can still be told what is needed. */
static int start(struct anp_counters *counters)
{
    struct sim_counters *sim = sim_of(counters);

    for (size_t i = 0; sim->run && i < sim->count; i++)
        sim->run->parts |= anp_sim_parts_for(sim->configs[i]);
    return take_counts(counters, ANP_RESTART, NULL);
}

static bool simulates_process(void)
{
    return anp_sim_around() != NULL;
}

static int check_simulator(void)
{
    const struct anp_sim_shared *shared = anp_sim_around();

    if (!shared)
        return anp_fail(ANYPAPI_EBACKEND,
                        "the sim backend works only in a program that runs under the simulator. "
                        "Start it with \"anypapi run -b sim -- PROGRAM\".");
    if (shared->model != ANP_SIM_MODEL)
        return anp_fail(ANYPAPI_EBACKEND,
                        "the simulator belongs to another release of anypapi than the program's "
                        "library. Use the anypapi command of the same release.");
    if (shared->counts_command)
        return anp_fail(ANYPAPI_EBACKEND,
                        "a program cannot read its own counts under \"anypapi stat -b sim\". "
                        "Start it with \"anypapi run -b sim -- PROGRAM\".");
    return 0;
}

static int open_account(const struct anp_request *request, uintptr_t *account)
{
    const int result = check_simulator();

    if (result < 0)
        return result;
    if ((!request->counts_caller && request->process != getpid()) || request->start_on_exec)
        return anp_fail(ANYPAPI_ENOTSUP,
                        "a simulated set counts its own process or one of its threads, from now "
                        "on. Count a whole command with \"anypapi stat -b sim\".");

    const pid_t thread = request->counts_caller   ? anp_caller_id()
                         : request->whole_process ? 0
                                                  : request->threads[0];
    *account = anp_sim_ask(ANP_SIM_OPEN, (uintptr_t)thread, request->inherit);
    if (*account)
        return 0;
    if (request->inherit && (!thread || anp_task_exists(thread)))
        return anp_fail(ANYPAPI_ELIMIT,
                        "a simulation can have %d inheriting sets at once. Close some.",
                        ANP_SIM_INHERITED_ACCOUNTS);
    return anp_fail(ANYPAPI_ETARGET, "the thread has exited.");
}

static int map_run(const char *path, struct anp_sim_shared **run)
{
    const int file = open(path, O_RDWR | O_CLOEXEC);

    if (file < 0)
        return anp_fail_system(errno, "open", "the simulator's totals");
    *run = mmap(NULL, sizeof **run, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);

    const int error = errno;
    close(file);
    return *run == MAP_FAILED ? anp_fail_system(error, "map", "the simulator's totals") : 0;
}

static int open_counters(const struct anp_request *request, struct anp_counters **counters)
{
    const bool whole_command = request->start_on_exec && request->inherit;
    const char *path = whole_command ? secure_getenv(ANP_SIM_TOTALS_VARIABLE) : NULL;
    struct sim_counters *sim = calloc(1, sizeof *sim);

    if (!sim)
        return anp_fail_memory();

    const int result = path ? map_run(path, &sim->run) : open_account(request, &sim->account);
    if (result < 0) {
        free(sim);
        return result;
    }
    sim->head = (struct anp_counters){.read = read_counts,
                                      .stop = read_counts,
                                      .reset = reset,
                                      .accumulate = accumulate,
                                      .start = start};
    *counters = &sim->head;
    return 0;
}

static int add_column(struct anp_counters *counters, const struct anp_column *column,
                      bool other_sets_run)
{
    struct sim_counters *sim = sim_of(counters);

    (void)other_sets_run;
    if (anp_grow(&sim->configs, sim->count, sizeof *sim->configs) < 0 ||
        anp_grow(&sim->at_start, sim->count, sizeof *sim->at_start) < 0)
        return ANYPAPI_ENOMEM;
    sim->at_start[sim->count] = 0;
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

static void free_counters(struct anp_counters *counters)
{
    struct sim_counters *sim = sim_of(counters);

    if (sim->run)
        (void)munmap(sim->run, sizeof *sim->run);
    free(sim->configs);
    free(sim->at_start);
    free(sim);
}

static void close_counters(struct anp_counters *counters)
{
    if (sim_of(counters)->account)
        (void)anp_sim_ask(ANP_SIM_CLOSE, sim_of(counters)->account, 0);
    free_counters(counters);
}

const struct anp_backend anp_sim_backend = {
    .id = ANYPAPI_BACKEND_SIM,
    .name = "sim",
    .title = "the simulator",
    .simulates = true,
    .simulates_process = simulates_process,
    .resolve = anp_sim_resolve,
    .define = anp_sim_define,
    .open = open_counters,
    .add = add_column,
    .truncate = truncate_columns,
    .commit = do_nothing,
    .close = close_counters,
    .abandon = free_counters,
    .collect = collect,
    .rewind = do_nothing,
};
