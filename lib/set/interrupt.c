#include "lib/set/interrupt.h"
#include "lib/base/cleanup.h"
#include "lib/base/error.h"
#include "lib/base/lock.h"
#include "lib/set/overflow.h"
#include <errno.h>
#include <ucontext.h>

#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

enum { NS_PER_SECOND = 1000000000 };

static struct sigaction earlier_action;
static ANP_THREAD_LOCAL siginfo_t *volatile passing_on;

static void *interrupted_address(const ucontext_t *context)
{
    uintptr_t address = 0;

#if defined(__x86_64__)
    address = (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__i386__)
    address = (uintptr_t)context->uc_mcontext.gregs[REG_EIP];
#elif defined(__aarch64__)
    address = (uintptr_t)context->uc_mcontext.pc;
#elif defined(__arm__)
    address = (uintptr_t)context->uc_mcontext.arm_pc;
#elif defined(__powerpc64__)
    address = (uintptr_t)context->uc_mcontext.gp_regs[32];
#elif defined(__riscv)
    address = (uintptr_t)context->uc_mcontext.__gregs[REG_PC];
#elif defined(__s390__)
    address = (uintptr_t)context->uc_mcontext.psw.addr;
#else
    (void)context;
#endif
    return (void *)address;
}

static bool is_ours(const siginfo_t *info)
{
    if (info->si_code == SI_TIMER)
        return info->si_value.sival_ptr == &earlier_action;
    return info->si_code == SI_SIGIO || info->si_code == POLL_IN || info->si_code == POLL_HUP;
}

static bool is_function(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void end_passing_on(void *outer)
{
    passing_on = outer;
}

/* Calls the earlier handler as the kernel would have. The mask is restored when ours returns. */
static void pass_on(int signal, siginfo_t *info, void *context)
{
    const struct sigaction action = earlier_action;
    sigset_t itself;
    anp_cleanup cleanup;

    /* It may have been installed over ours, and pass the signal back. */
    if (passing_on == info || !is_function(&action))
        return;
    if ((unsigned)action.sa_flags & SA_RESETHAND)
        earlier_action.sa_handler = SIG_DFL;
    anp_cleanup_push(&cleanup, end_passing_on, passing_on);
    passing_on = info;
    sigemptyset(&itself);
    sigaddset(&itself, signal);
    if ((action.sa_flags & SA_NODEFER) && !sigismember(&action.sa_mask, signal))
        pthread_sigmask(SIG_UNBLOCK, &itself, NULL);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(signal, info, context);
    else
        action.sa_handler(signal);
    anp_cleanup_pop(&cleanup);
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
    anp_overflow_check(interrupted_address(context), context);
    if (!is_ours(info))
        pass_on(signal, info, context);
}

static bool handler_is_installed(struct sigaction *current)
{
    (void)sigaction(ANP_OVERFLOW_SIGNAL, NULL, current);
    return current->sa_sigaction == on_signal;
}

int anp_interrupt_listen(void)
{
    struct sigaction current;
    sigset_t blocked;

    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    if (sigismember(&blocked, ANP_OVERFLOW_SIGNAL))
        return anp_fail(ANYPAPI_ENOTSUP, "overflow callbacks come by SIGURG, which this thread "
                                         "blocks. Unblock it with pthread_sigmask.");
    if (handler_is_installed(&current))
        return 0;
    anp_lock();
    if (!handler_is_installed(&current)) {
        const struct sigaction ours = {
            .sa_sigaction = on_signal,
            .sa_mask = current.sa_mask,
            .sa_flags = SA_SIGINFO | (current.sa_flags & (SA_ONSTACK | SA_RESTART)) |
                        (is_function(&current) ? 0 : SA_RESTART),
        };

        earlier_action = current;
        (void)sigaction(ANP_OVERFLOW_SIGNAL, &ours, NULL);
    }
    anp_unlock();
    return 0;
}

int anp_ticker_create(struct anp_ticker *ticker, int64_t interval_ns)
{
    const struct timespec interval = {(time_t)(interval_ns / NS_PER_SECOND),
                                      (long)(interval_ns % NS_PER_SECOND)};
    struct sigevent delivery = {
        .sigev_notify = SIGEV_THREAD_ID,
        .sigev_signo = ANP_OVERFLOW_SIGNAL,
        .sigev_value.sival_ptr = &earlier_action,
    };

    delivery.sigev_notify_thread_id = anp_local.thread->id;
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &delivery, &ticker->timer) < 0)
        return anp_fail_system(errno, "create", "a timer for overflow callbacks");
    ticker->setting = (struct itimerspec){.it_interval = interval, .it_value = interval};
    ticker->exists = true;
    return 0;
}

void anp_ticker_run(struct anp_ticker *ticker)
{
    if (ticker->exists)
        (void)timer_settime(ticker->timer, 0, &ticker->setting, NULL);
}

/* The time left carries over, or runs shorter than the interval would never see a tick. */
void anp_ticker_pause(struct anp_ticker *ticker)
{
    const struct itimerspec off = {0};
    struct itimerspec left;

    if (ticker->exists && timer_settime(ticker->timer, 0, &off, &left) == 0 &&
        (left.it_value.tv_sec || left.it_value.tv_nsec))
        ticker->setting.it_value = left.it_value;
}

void anp_ticker_delete(struct anp_ticker *ticker)
{
    if (ticker->exists)
        (void)timer_delete(ticker->timer);
    ticker->exists = false;
}
