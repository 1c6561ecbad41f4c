#include "lib/report/ending.h"
#include "lib/base/lock.h"
#include "lib/base/tasks.h"
#include "lib/base/thread.h"
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <ucontext.h>
#endif

/* A changing thread counts as stuck once it has slept for the first, or taken the second. */
enum { ASLEEP_MS = 200, LONGEST_CHANGE_MS = 5000 };
enum { PRINTING_MS = 3000, STREAM_MS = 1000, PARENT_EXIT_MS = 200, SIGNAL_STATUS = 128 };

static _Atomic(struct anp_ending *) endings;
static _Atomic pid_t process; /* not the caller's in a child of _Fork or clone */
static _Atomic pid_t freezer, changer; /* threads, or 0 */
static int change_depth;
static atomic_bool is_dying;
static atomic_int exit_status;

static _Atomic(_Atomic uint64_t *) marks;
static struct anp_parent at_fork;

static void sleep_a_millisecond(void)
{
    (void)poll(NULL, 0, 1);
}

void anp_lock_with_stream(FILE *stream)
{
    for (anp_lock(); ftrylockfile(stream) != 0; anp_lock()) {
        anp_unlock();
        sleep_a_millisecond();
    }
}

void anp_begin_change(sigset_t *programs_mask)
{
    anp_block_signals(programs_mask);
    if (change_depth++ > 0)
        return;
    for (changer = anp_caller_id(); freezer; changer = anp_caller_id()) {
        changer = 0;
        sleep_a_millisecond();
    }
}

void anp_end_change(const sigset_t *programs_mask)
{
    if (--change_depth == 0)
        changer = 0;
    anp_unblock_signals(programs_mask);
}

/* It may be waiting for a lock of malloc's that the interrupted code holds. */
static void wait_for_change(void)
{
    for (int waited = 0, asleep = 0; waited < LONGEST_CHANGE_MS && asleep < ASLEEP_MS; waited++) {
        const pid_t thread = changer;
        struct anp_task task;

        if (!thread || thread == freezer)
            return;
        sleep_a_millisecond();
        asleep = anp_read_task(thread, &task) == 0 && task.state == 'S' ? asleep + 1 : 0;
    }
}

void anp_freeze_results(struct anp_freeze *freeze)
{
    anp_block_signals(&freeze->mask);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &freeze->cancel_state);
    while (!atomic_compare_exchange_strong(&freezer, &(pid_t){0}, anp_caller_id()))
        sleep_a_millisecond();
    wait_for_change();
    /* No child must write these results too. */
    anp_note_mark();
    anp_scratch_begin(&freeze->scratch);
}

void anp_thaw_results(struct anp_freeze *freeze)
{
    anp_scratch_end(&freeze->scratch);
    freezer = 0;
    pthread_setcancelstate(freeze->cancel_state, NULL);
    anp_unblock_signals(&freeze->mask);
}

/*
 * The end may come on a small thread's stack, or on a handler's own, and writing takes some 20 kB.
 * Only glibc has a way to change stacks.
 */
static void call_on_large_stack(void (*function)(void))
{
#ifdef __GLIBC__
    struct {
        char stack[1 << 20];
        ucontext_t there, back;
    } *const room = mmap(NULL, sizeof *room, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    volatile bool has_left = false;

    if (room != MAP_FAILED) {
        (void)getcontext(&room->there);
        room->there.uc_stack = (stack_t){.ss_sp = room->stack, .ss_size = sizeof room->stack};
        room->there.uc_link = &room->back;
        makecontext(&room->there, function, 0);
        /* Not swapcontext, at which a program with AddressSanitizer prints a warning. */
        (void)getcontext(&room->back);
        if (!has_left) {
            has_left = true;
            (void)setcontext(&room->there);
        }
        munmap(room, sizeof *room);
        return;
    }
#endif
    function();
}

static bool wants_printing; /* while the results are frozen */

static void save_each(void)
{
    wants_printing = false;
    for (const struct anp_ending *each = endings; each; each = each->next)
        wants_printing |= each->save();
}

static bool save_all(void)
{
    call_on_large_stack(save_each);
    return wants_printing;
}

static void print_each(void)
{
    for (const struct anp_ending *each = endings; each; each = each->next)
        each->print();
}

static void act_by_default(int number)
{
    sigset_t only;

    sigemptyset(&only);
    sigaddset(&only, number);
    (void)signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
}

static bool is_output_full(void)
{
    struct pollfd outputs[] = {{STDOUT_FILENO, POLLOUT, 0}, {STDERR_FILENO, POLLOUT, 0}};

    return poll(outputs, 2, 0) < 2;
}

static bool is_told_to_end(void)
{
    sigset_t pending;

    return is_dying || sigpending(&pending) != 0 || sigismember(&pending, SIGTERM) ||
           sigismember(&pending, SIGINT) || sigismember(&pending, SIGHUP);
}

/* An exit waits for a slow reader, such as a pager. A signal does not. */
static void wait_for_copy(pid_t copy, bool at_exit)
{
    for (int left = PRINTING_MS; waitpid(copy, NULL, (int)__WALL | WNOHANG) == 0;) {
        sleep_a_millisecond();
        if ((!at_exit || is_told_to_end() || !is_output_full()) && --left <= 0)
            (void)kill(copy, SIGKILL);
    }
}

static bool lock_soon(FILE *stream)
{
    for (int waited = 0; waited < STREAM_MS; waited++) {
        if (ftrylockfile(stream) == 0)
            return true;
        sleep_a_millisecond();
    }
    return false;
}

/* A stream that another thread holds would stay locked in the copy. */
static long make_copy(void)
{
    const bool has_stdout = lock_soon(stdout);
    const bool has_stderr = lock_soon(stderr);
    const long copy = syscall(SYS_clone, 0, 0, 0, 0, 0);

    if (has_stderr)
        funlockfile(stderr);
    if (has_stdout)
        funlockfile(stdout);
    return copy;
}

/* If printing hangs, only the copy does, and not for long. Its end sends the program no signal. */
static void print_in_copy(struct anp_freeze *freeze, bool at_exit)
{
    const long copy = make_copy();

    if (copy > 0)
        wait_for_copy((pid_t)copy, at_exit);
    if (copy != 0)
        return;
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
    anp_scratch_end(&freeze->scratch);
    freezer = 0;
    anp_local.lock_depth++; /* as the only thread, it need not wait for the lock */
    __fpurge(stdout);
    __fpurge(stderr);
    call_on_large_stack(print_each);
    (void)syscall(SYS_exit_group, 0);
}

static void write_in_handler(struct anp_freeze *freeze)
{
    anp_freeze_results(freeze);
    if (save_all())
        print_in_copy(freeze, false);
}

/* A handler runs with its signal blocked, unless it was installed with SA_NODEFER. */
static bool may_be_in_handler(const sigset_t *blocked)
{
    struct sigaction action;

    for (int number = 1; number < NSIG; number++)
        if (sigismember(blocked, number) == 1 ||
            (sigaction(number, NULL, &action) == 0 && action.sa_flags & SA_NODEFER))
            return true;
    return false;
}

/* A destructor runs after the program's atexit handlers and static objects, which may end regions.
 */
__attribute__((destructor(102))) static void write_at_exit(void)
{
    struct anp_freeze freeze;

    anp_notice_fork();
    if (process != getpid())
        return;
    anp_freeze_results(&freeze);

    const bool must_print = save_all();
    const bool is_risky = must_print && may_be_in_handler(&freeze.mask);
    if (is_risky)
        print_in_copy(&freeze, true);
    anp_thaw_results(&freeze);
    if (must_print && !is_risky)
        call_on_large_stack(print_each);
    /* A signal that came first must still decide the exit status. */
    while (is_dying)
        sleep_a_millisecond();
}

/* The signals. */

static enum { NEVER, IF_FATAL, AT_EVERY_SIGTERM } policy;
static struct sigaction programs_action; /* for SIGTERM, if ours has taken its place */

static void on_signal(int number, siginfo_t *info, void *context);

static bool is_function(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static bool is_ours(int number)
{
    struct sigaction current;

    return sigaction(number, NULL, &current) == 0 && current.sa_sigaction == on_signal;
}

/* The kernel calls the program's handler with its own mask and flags, if that can be put back. */
static void pass_on_sigterm(siginfo_t *info, void *context)
{
    if (is_ours(SIGTERM) && sigaction(SIGTERM, &programs_action, NULL) == 0) {
        if (syscall(SYS_rt_tgsigqueueinfo, getpid(), anp_caller_id(), SIGTERM, info) != 0)
            (void)raise(SIGTERM);
    } else if (is_function(&programs_action) && programs_action.sa_flags & SA_SIGINFO) {
        programs_action.sa_sigaction(SIGTERM, info, context);
    } else if (is_function(&programs_action)) {
        programs_action.sa_handler(SIGTERM);
    }
}

/* A later handler of the program's may call ours as the one before it, and that must not kill. */
static void on_signal(int number, siginfo_t *info, void *context)
{
    const int programs_errno = errno;
    const bool is_fatal = is_ours(number) && (number != SIGTERM || !is_function(&programs_action));
    const bool writes =
        process == getpid() && (is_fatal || (number == SIGTERM && policy == AT_EVERY_SIGTERM));
    struct anp_freeze freeze;

    if (writes && is_fatal) {
        is_dying = true;
        exit_status = SIGNAL_STATUS + number;
    }
    if (writes)
        write_in_handler(&freeze);
    if (is_fatal) {
        act_by_default(number);
        /* Not raise(), which on musl signals the parent of a child that a bare clone made. */
        (void)syscall(SYS_tgkill, getpid(), anp_caller_id(), number);
    }
    if (writes && is_fatal) {
        is_dying = false;
        exit_status = 0;
    }
    if (writes)
        anp_thaw_results(&freeze);
    if (!is_fatal && number == SIGTERM)
        pass_on_sigterm(info, context);
    errno = programs_errno;
}

static void catch_signal(int number, bool always)
{
    struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction current;

    if (sigaction(number, NULL, &current) != 0 || current.sa_handler == SIG_IGN)
        return;
    /* The kernel keeps these signals from killing the first process of a container. */
    if (!always && (is_function(&current) || getpid() == 1))
        return;
    if (number == SIGTERM)
        programs_action = current;
    if (is_function(&current))
        ours.sa_flags = SA_SIGINFO | (current.sa_flags & SA_RESTART);
    sigfillset(&ours.sa_mask);
    (void)sigaction(number, &ours, NULL);
}

/* A forked child may have put back the default actions. A handler that it has may call ours. */
static void catch_signals(bool is_child)
{
    const char *setting = secure_getenv("ANYPAPI_WRITE_ON_SIGTERM");

    policy = !setting || !*setting ? IF_FATAL : strcmp(setting, "0") ? AT_EVERY_SIGTERM : NEVER;
    if (policy == NEVER)
        return;
    catch_signal(SIGTERM, policy == AT_EVERY_SIGTERM && !is_child);
    catch_signal(SIGINT, false);
    catch_signal(SIGHUP, false);
}

/* Other C libraries do not tell the status that exit() was given. */
#ifdef __GLIBC__
static void note_exit_status(int status, void *unused)
{
    (void)unused;
    if (status & 0xFF)
        exit_status = status & 0xFF;
}
#endif

int anp_exit_status(void)
{
    return exit_status;
}

void anp_write_at_end(struct anp_ending *ending)
{
    static pid_t catcher;

    process = getpid();
#ifdef __GLIBC__
    if (!endings)
        (void)on_exit(note_exit_status, NULL);
#endif
    if (!ending->listed) {
        ending->listed = true;
        ending->next = endings;
        endings = ending;
    }
    if (catcher != process)
        catch_signals(catcher != 0);
    catcher = process;
}

/* A parent and its children. */

void anp_note_fork(void)
{
    if (!marks && endings) {
        void *shared =
            mmap(NULL, sizeof(uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

        marks = shared == MAP_FAILED ? NULL : shared;
    }

    const _Atomic uint64_t *count = marks;
    at_fork = (struct anp_parent){count, count ? *count : 0, getsid(0)};
}

void anp_note_mark(void)
{
    _Atomic uint64_t *count = marks;

    if (count)
        ++*count;
}

struct anp_parent anp_parent_at_fork(void)
{
    return at_fork;
}

static bool is_unchanged(const struct anp_parent *parent)
{
    return parent->marks && *parent->marks == parent->marks_at_fork;
}

bool anp_take_over_output(const struct anp_parent *parent, struct anp_output *output)
{
    /* A daemon, which has a session of its own, may be done before its parent has got to _exit. */
    for (int left = getsid(0) == parent->session ? 0 : PARENT_EXIT_MS;
         left > 0 && is_unchanged(parent) && anp_probe_marker(output->marker) == EWOULDBLOCK;
         left--)
        sleep_a_millisecond();
    output->hold = NULL;
    return anp_probe_marker(output->marker) == 0 && is_unchanged(parent) &&
           anp_claim_marker(output);
}

static void in_forked_child(void)
{
    process = endings ? getpid() : 0;
    freezer = changer = 0;
    is_dying = false;
    exit_status = 0;
    marks = NULL;
    anp_forget_draft();
}

ANP_AT_LOAD(1) static void add_hooks(void)
{
    static struct anp_thread_hooks hooks = {.in_child = in_forked_child};

    anp_add_thread_hooks(&hooks);
}
