#include "lib/base/pin.h"
#include "lib/base/cpu.h"
#include "lib/base/lock.h"
#include "lib/base/tasks.h"
#include "lib/base/text.h"
#include "lib/base/thread.h"
#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>

/* The most that a kernel can be built for, where cpu_set_t holds 1,024. */
enum { MOST_CPUS = 8192 };

struct cpu_mask {
    cpu_set_t sets[MOST_CPUS / (CHAR_BIT * sizeof(cpu_set_t))];
};

struct anp_pin {
    struct anp_pin *older;
    pid_t thread;
    struct cpu_mask before;
};

static struct anp_pin *newest;

static int last_cpu_of(pid_t thread)
{
    struct anp_task task;

    if (thread == 0 || (anp_local.thread && anp_local.thread->id == thread))
        return sched_getcpu();
    return anp_read_task(thread, &task) == 0 ? task.cpu : -1;
}

int anp_cpu_among(pid_t thread, const char *cpus)
{
    const int current = last_cpu_of(thread);
    struct cpu_mask allowed;
    int found = -1;

    if (sched_getaffinity(thread, sizeof allowed, allowed.sets) < 0)
        return -1;
    for (int cpu = -1; (cpu = anp_next_cpu(cpus, cpu)) >= 0;)
        if (CPU_ISSET_S((size_t)cpu, sizeof allowed, allowed.sets) && (found < 0 || cpu == current))
            found = cpu;
    return found;
}

static int fail_to_pin(pid_t thread, int cpu, int error)
{
    if (error == EINVAL)
        return anp_fail(ANYPAPI_ETARGET,
                        "cannot pin thread %d to CPU %d: it is offline, or outside the thread's "
                        "cpuset. Choose another pin_cpu.",
                        thread, cpu);
    return anp_fail(error == EPERM ? ANYPAPI_EPERM : ANYPAPI_ETARGET, "cannot pin thread %d: %s.",
                    thread, strerror(error));
}

int anp_pin(pid_t thread, int cpu, struct anp_pin **pin)
{
    struct cpu_mask only = {0};
    struct anp_pin *fresh = calloc(1, sizeof *fresh);

    if (!fresh)
        return anp_fail_memory();
    if (cpu < 0)
        cpu = last_cpu_of(thread);
    if (cpu >= 0 && cpu < MOST_CPUS)
        CPU_SET_S((size_t)cpu, sizeof only, only.sets);
    anp_lock();
    if (sched_getaffinity(thread, sizeof fresh->before, fresh->before.sets) < 0 ||
        sched_setaffinity(thread, sizeof only, only.sets) < 0) {
        const int error = errno;

        anp_unlock();
        free(fresh);
        return fail_to_pin(thread, cpu, error);
    }
    fresh->thread = thread;
    fresh->older = newest;
    *pin = newest = fresh;
    anp_unlock();
    return 0;
}

void anp_unpin(struct anp_pin *pin)
{
    struct anp_pin *next_of_thread = NULL;
    struct anp_pin **link = &newest;

    anp_lock();
    for (; *link != pin; link = &(*link)->older)
        if ((*link)->thread == pin->thread)
            next_of_thread = *link;
    *link = pin->older;
    /* A later pin saved this one's single CPU, and inherits the duty to restore. */
    if (next_of_thread)
        next_of_thread->before = pin->before;
    else
        (void)sched_setaffinity(pin->thread, sizeof pin->before, pin->before.sets);
    anp_unlock();
    free(pin);
}

void anp_pins_after_fork(pid_t forker)
{
    while (newest) {
        struct anp_pin *pin = newest;

        if (pin->thread == forker)
            (void)sched_setaffinity(0, sizeof pin->before, pin->before.sets);
        newest = pin->older;
        free(pin);
    }
}
