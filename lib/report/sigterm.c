/*
 * Writing allocates and locks, which a signal handler must not do. So a thread of ours writes while
 * the handler waits. Then the program's own action for SIGTERM is put back, and gets the signal.
 */
#include "lib/report/sigterm.h"
#include "lib/base/lock.h"
#include "lib/base/tasks.h"
#include "lib/base/thread.h"
#include "lib/report/output.h"
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The interrupted thread may hold what the writing needs, so after this long it goes on. */
enum { PATIENCE_MS = 1000 };

enum state { UNARMED, ARMED, WRITING, WRITING_ALONE, OVER };

static atomic_int state;
static _Atomic(struct anp_sigterm_writer *) writers;
static struct sigaction programs_action;
static sem_t wake_up;
static pid_t armed_process;

static void on_sigterm(int number, siginfo_t *info, void *context);

static bool advance(int from, int to)
{
    return atomic_compare_exchange_strong(&state, &from, to);
}

static bool is_writing(void)
{
    const int now = atomic_load(&state);

    return now == WRITING || now == WRITING_ALONE;
}

static bool is_function(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* False if the program has since installed a handler, which must stay. */
static bool restore_action(void)
{
    struct sigaction current;

    return sigaction(SIGTERM, NULL, &current) == 0 &&
           (current.sa_sigaction == on_sigterm ? sigaction(SIGTERM, &programs_action, NULL) == 0
                                               : current.sa_handler == programs_action.sa_handler);
}

static void pass_on(siginfo_t *info, void *context)
{
    if (restore_action()) {
        if (syscall(SYS_rt_tgsigqueueinfo, getpid(), anp_caller_id(), SIGTERM, info) != 0)
            (void)raise(SIGTERM);
    } else if (is_function(&programs_action) && programs_action.sa_flags & SA_SIGINFO) {
        programs_action.sa_sigaction(SIGTERM, info, context);
    } else if (is_function(&programs_action)) {
        programs_action.sa_handler(SIGTERM);
    }
}

/* False if the signal is now another thread's to pass on. */
static bool have_results_written(void)
{
    if (armed_process != getpid())
        return true;
    if (!advance(ARMED, WRITING))
        return !is_writing();
    sem_post(&wake_up);
    for (int waited = 0; waited < PATIENCE_MS && is_writing(); waited++)
        (void)poll(NULL, 0, 1);
    return !advance(WRITING, WRITING_ALONE);
}

static void on_sigterm(int number, siginfo_t *info, void *context)
{
    const int programs_errno = errno;

    (void)number;
    if (have_results_written())
        pass_on(info, context);
    errno = programs_errno;
}

static void *write_when_woken(void *unused)
{
    anp_local.signal_blocks++; /* for good, as every signal is blocked here */
    while (sem_wait(&wake_up) != 0)
        continue;
    if (!is_writing())
        return unused;
    for (const struct anp_sigterm_writer *each = atomic_load(&writers); each; each = each->next)
        each->write();
    if (!advance(WRITING, OVER) && restore_action())
        (void)kill(getpid(), SIGTERM);
    atomic_store(&state, OVER);
    return unused;
}

static bool is_wanted(void)
{
    const char *value = secure_getenv("ANYPAPI_WRITE_ON_SIGTERM");

    return value && *value && strcmp(value, "0") != 0;
}

static int start_thread(void)
{
    pthread_t thread;
    sigset_t mask;

    sem_init(&wake_up, 0, 0);
    anp_block_signals(&mask);

    const int error = pthread_create(&thread, NULL, write_when_woken, NULL);
    anp_unblock_signals(&mask);
    return error ? error : pthread_detach(thread);
}

static void arm(void)
{
    static bool installed;
    struct sigaction ours = {.sa_sigaction = on_sigterm};
    struct sigaction current;

    if (sigaction(SIGTERM, NULL, &current) != 0 || current.sa_handler == SIG_IGN)
        return;

    const int error = start_thread();
    if (error) {
        anp_say("ignored ANYPAPI_WRITE_ON_SIGTERM: cannot start a thread: %s.", strerror(error));
        return;
    }
    atomic_store(&state, ARMED);
    /* A forked child has inherited our handler, or a later one that may call it. */
    if (installed && is_function(&current))
        return;
    installed = true;
    programs_action = current;
    sigfillset(&ours.sa_mask);
    ours.sa_flags =
        SA_SIGINFO | (is_function(&current) ? current.sa_flags & SA_RESTART : SA_RESTART);
    (void)sigaction(SIGTERM, &ours, NULL);
}

void anp_write_on_sigterm(struct anp_sigterm_writer *writer)
{
    if (!writer->listed) {
        writer->listed = true;
        writer->next = atomic_load(&writers);
        atomic_store(&writers, writer);
    }
    if (armed_process == getpid() || !is_wanted())
        return;
    atomic_store(&state, UNARMED);
    armed_process = getpid();
    arm();
}

void anp_await_sigterm(void)
{
    while (armed_process == getpid() && is_writing() && !anp_call_is_nested())
        (void)poll(NULL, 0, 1);
}

/* After main's pthread_exit the process ends with its last thread, which must not be ours. */
static void at_thread_exit(void)
{
    if (anp_caller_id() != getpid())
        return;
    anp_lock();
    if (armed_process == getpid() && advance(ARMED, OVER))
        sem_post(&wake_up);
    armed_process = getpid();
    anp_unlock();
}

static void in_forked_child(void)
{
    atomic_store(&state, UNARMED);
    if (is_wanted())
        (void)anp_thread_self();
}

ANP_AT_LOAD(1) static void add_hooks(void)
{
    static struct anp_thread_hooks hooks = {at_thread_exit, in_forked_child, NULL};

    anp_add_thread_hooks(&hooks);
    if (is_wanted())
        (void)anp_thread_self(); /* for the main thread's exit hook */
}
