#include "lib/base/new_threads.h"
#include "lib/base/tasks.h"
#include <errno.h>
#include <stdlib.h>
#include <time.h>

enum { POLL_NS = 100000, CREATOR_POLLS = 600, NEW_THREAD_POLLS = 50 };

/* With more unknown threads than this, it is not worth a listing to see if all are exiting. */
enum { FEW_NEW_THREADS = 4 };

/* More CPU time than it takes to create a thread. */
enum { CREATION_NS = 500000 };

/* POLL_NS on average. Equal pauses can fall into step with a loop that keeps making threads, and
 * then every poll meets one. */
static void pause_between_polls(int polls)
{
    const long nanoseconds = POLL_NS / 50 * (1 + polls * 61L % 100);

    (void)nanosleep(&(struct timespec){.tv_nsec = nanoseconds}, NULL);
}

static bool is_busy(pid_t id)
{
    struct anp_task task;

    return anp_read_task(id, &task) == 0 && anp_task_is_busy(&task);
}

/* A creation is complete by the time that its thread sleeps or has run on. To wait for a thread
 * that has yet to run would only give the next one time to begin. */
int anp_wait_for_creations(const pid_t *threads, size_t count)
{
    const pid_t caller = anp_caller_id();
    uint64_t *done_at = calloc(count + 1, sizeof *done_at);
    int polls = 0;

    if (!done_at)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++)
        if (threads[i] != caller && is_busy(threads[i]) && !anp_task_awaits_first_run(threads[i]))
            done_at[i] = anp_task_run_ns(threads[i]) + CREATION_NS;
    for (size_t i = 0; i < count; i++)
        while (done_at[i] && is_busy(threads[i]) && anp_task_run_ns(threads[i]) < done_at[i] &&
               polls++ < CREATOR_POLLS)
            pause_between_polls(polls);
    free(done_at);
    return 0;
}

struct threads {
    const pid_t *ids;
    size_t count;
};

/* Threads that are exiting will neither run the program nor create others. Where they share a CPU
 * with their creator, one may not be gone before the next begins. The caller frees *ids. */
static size_t find_exiting_new_threads(pid_t process, struct threads known, pid_t **ids)
{
    const int found = anp_list_threads(process, ids);
    size_t kept = 0;
    struct anp_task task;

    for (int i = 0; i < found; i++)
        if (!anp_is_among((*ids)[i], known.ids, known.count) &&
            anp_read_task((*ids)[i], &task) == 0 && task.exiting)
            (*ids)[kept++] = (*ids)[i];
    return kept;
}

/* The kernel's count of threads is of one instant, which a listing is not. Threads that were known
 * before that instant and still exist after it existed at it. */
static int count_others(pid_t process, struct threads known, struct threads exiting)
{
    struct anp_task task;
    const int result = anp_read_task(process, &task);

    if (result < 0)
        return result;
    for (size_t i = 0; i < exiting.count; i++)
        task.threads -= anp_task_exists(exiting.ids[i]);
    for (size_t i = 0; i < known.count; i++)
        task.threads -= anp_task_exists(known.ids[i]);
    return task.threads > 0 ? task.threads : 0;
}

int anp_count_unknown_threads(pid_t process, const pid_t *threads, size_t count)
{
    const struct threads known = {threads, count};
    int unknown = count_others(process, known, (struct threads){0});

    for (int polls = 0; unknown > 0 && polls < NEW_THREAD_POLLS; polls++) {
        pid_t *exiting = NULL;
        size_t exiting_count = 0;

        pause_between_polls(polls);
        if (unknown <= FEW_NEW_THREADS)
            exiting_count = find_exiting_new_threads(process, known, &exiting);
        unknown = count_others(process, known, (struct threads){exiting, exiting_count});
        free(exiting);
    }
    return unknown;
}
