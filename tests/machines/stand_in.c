/*
 * Gives a program another machine's PMU. The script "run" beside this file preloads it, and names
 * the machine in STAND_IN. tests/fake_kernel/pmu.h decides which events open, run and count.
 *
 * Behind each hardware event stands a real task-clock on the same target. It provides the
 * descriptor, the permissions, inheritance and the start at an exec, and tells the model how much
 * time has passed. So the counts are multiples of CPU time, and say nothing about the program.
 *
 * With STAND_IN_RDPMC set, counters can also be read in user space. That takes SIGSEGV from the
 * program. At its exit, the program then prints how it has read them.
 */
#include "tests/fake_kernel/pmu.h"
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_DESCRIPTORS = 1 << 16, TICK_NS = 4000000, KERNEL_SIGSET_BYTES = 8 };

/* A real rdpmc is far quicker than a read(2), and the one that faults here must be so too. */
enum { SLOW_READ_US = 200 };

static const struct {
    const char *name;
    struct pmu pmu;
} machines[] = {
    {"zen", {.counters = 6, .has_paired_event = true, .has_watchdog = true}},
    {"skylake", {.counters = 4, .has_fixed_counters = true, .has_watchdog = true}},
    {"hybrid",
     {.counters = 8, .little_counters = 6, .has_fixed_counters = true, .has_watchdog = true}},
};

static bool is_locked_out, has_pmu, has_rdpmc;
static int big_cpu, little_cpu;
static struct pmu_event *by_descriptor[MOST_DESCRIPTORS];
static long reads, rdpmcs;

/* The process that is inside the model, so that a forked child does not wait for its parent. */
static _Atomic pid_t holder;

/* The C library's functions. Looking one up takes the loader's lock, so set_up() does them all. */
static void *real_syscall, *real_read, *real_close, *real_fcntl;

#define REAL(function) ((__typeof__(function) *)find_real(&real_##function, #function))

static void *find_real(void **function, const char *name)
{
    if (!*function)
        *function = dlsym(RTLD_NEXT, name);
    return *function;
}

/* Returns the earlier signal mask. A handler of the program's may read its counters too. */
static uint64_t enter(void)
{
    const uint64_t all = UINT64_MAX;
    const pid_t self = getpid();
    uint64_t earlier = 0;

    (void)REAL(syscall)(SYS_rt_sigprocmask, SIG_BLOCK, &all, &earlier, KERNEL_SIGSET_BYTES);
    while (atomic_exchange(&holder, self) == self)
        sched_yield();
    return earlier;
}

/* Turns a negative errno into the C library's way of failing. */
static long leave(uint64_t earlier, long result)
{
    holder = 0;
    (void)REAL(syscall)(SYS_rt_sigprocmask, SIG_SETMASK, &earlier, NULL, KERNEL_SIGSET_BYTES);
    if (result < 0)
        errno = (int)-result;
    return result < 0 ? -1 : result;
}

static uint64_t real_id(int fd)
{
    uint64_t id = 0;

    return REAL(syscall)(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &id) == 0 ? id : 0;
}

static bool may_be_modelled(long fd)
{
    return fd >= 0 && fd < MOST_DESCRIPTORS && by_descriptor[fd];
}

static void forget(int fd)
{
    pmu_release(by_descriptor[fd]);
    by_descriptor[fd] = NULL;
}

/* NULL for any other file. A descriptor can be closed in ways that are not seen here. */
static struct pmu_event *event_of(int fd)
{
    if (may_be_modelled(fd) && real_id(fd) != by_descriptor[fd]->id)
        forget(fd);
    return may_be_modelled(fd) ? by_descriptor[fd] : NULL;
}

static void remember(int fd, struct pmu_event *event)
{
    if (fd >= MOST_DESCRIPTORS)
        abort();
    if (by_descriptor[fd])
        forget(fd);
    by_descriptor[fd] = event;
    event->fd = fd;
}

static uint32_t kind_of_cpu(int cpu)
{
    return pmu.little_counters && cpu == little_cpu ? LITTLE_TYPE : BIG_TYPE;
}

/* A context is a thread's id, or for a CPU the complement of its number. Nothing tells on which
 * kind of core another thread is, until it has run there. */
static void schedule(int context)
{
    if (context < 0)
        pmu_schedule(context, kind_of_cpu(~context));
    else if (context == gettid() || !pmu.little_counters)
        pmu_schedule(context, kind_of_cpu(sched_getcpu()));
    else
        pmu_schedule(context, 0);
}

/* The kernel lets multiplexed groups take turns at each tick of its timer. */
static void run_on(const struct pmu_event *clock, uint32_t core, uint64_t nanoseconds)
{
    uint64_t until_tick = TICK_NS - clock->enabled_time % TICK_NS;

    if (pmu.little_counters && nanoseconds > 0)
        pmu_schedule(clock->context, core);
    for (; nanoseconds >= until_tick; nanoseconds -= until_tick, until_tick = TICK_NS) {
        pmu_run(clock->context, until_tick);
        if (pmu_rotate(clock->context, core))
            pmu_schedule(clock->context, core);
    }
    pmu_run(clock->context, nanoseconds);
}

struct real_reading {
    uint64_t count, enabled, running;
};

static bool read_real(const struct pmu_event *event, struct real_reading *reading)
{
    return real_id(event->fd) == event->id &&
           REAL(syscall)(SYS_read, event->fd, reading, sizeof *reading) == sizeof *reading;
}

/* Lets the model's time pass, by as much as the context's real clocks have run. */
static void catch_up(int context)
{
    const struct pmu_event *clock = NULL;
    struct real_reading passed = {0};
    struct real_reading now;
    uint64_t on_kind[LITTLE_TYPE + 1] = {0};
    bool has_clock_on[LITTLE_TYPE + 1] = {false};

    FOR_EACH_EVENT (event) {
        if (event->context != context || event->leader != event || !read_real(event, &now))
            continue;
        if (event->attr.enable_on_exec && now.enabled > event->real_enabled) {
            event->attr.enable_on_exec = 0;
            pmu_enable(event, true);
            schedule(context);
        }
        if (event->enabled && now.enabled - event->real_enabled > passed.enabled) {
            clock = event;
            passed.enabled = now.enabled - event->real_enabled;
            passed.running = now.running - event->real_running;
        }
        if (event->enabled && pmu_is_on_core(&event->attr)) {
            const uint32_t kind = pmu_type_of(&event->attr);
            const uint64_t ran = now.running - event->real_running;

            has_clock_on[kind] = true;
            on_kind[kind] = ran > on_kind[kind] ? ran : on_kind[kind];
        }
        event->real_enabled = now.enabled;
        event->real_running = now.running;
    }
    if (clock) {
        const uint32_t own = pmu_type_of(&clock->attr);
        const uint32_t other = own == BIG_TYPE ? LITTLE_TYPE : BIG_TYPE;

        run_on(clock, own, on_kind[own]);
        if (pmu.little_counters && has_clock_on[other])
            run_on(clock, other, on_kind[other]);
        else if (pmu.little_counters && passed.enabled > passed.running)
            run_on(clock, other, passed.enabled - passed.running);
    }
    /* PAPI puts software events in the groups of hardware events. */
    FOR_EACH_EVENT (event)
        if (event->context == context && !pmu_is_on_core(&event->attr) && read_real(event, &now))
            event->count = now.count;
}

static long open_modelled(const struct perf_event_attr *attr, pid_t thread, int cpu, int leader_fd,
                          long flags)
{
    struct pmu_event *leader = event_of(leader_fd);
    struct perf_event_attr real = *attr;
    int real_cpu = cpu;
    const int refusal = pmu_check(attr, leader);

    if (refusal < 0)
        return refusal;
    if (pmu_is_on_core(attr)) {
        real.type = PERF_TYPE_SOFTWARE;
        real.config = PERF_COUNT_SW_TASK_CLOCK;
        real.config1 = real.config2 = 0;
    }
    /* Such a clock runs only while the thread is on that CPU. */
    if (pmu.little_counters && cpu < 0)
        real_cpu = pmu_type_of(leader ? &leader->attr : attr) == BIG_TYPE ? big_cpu : little_cpu;
    if (leader || leader_fd < 0)
        real.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;

    const long fd = REAL(syscall)(SYS_perf_event_open, &real, thread, real_cpu, leader_fd, flags);
    /* Under a software leader it stays a plain clock. */
    if (fd < 0 || (!leader && leader_fd >= 0))
        return fd < 0 ? -errno : fd;

    const int context = thread < 0 ? ~cpu : thread ? thread : gettid();
    catch_up(context);

    struct pmu_event *event = pmu_open(attr, leader, context, cpu);
    event->id = real_id((int)fd);
    remember((int)fd, event);
    schedule(context);
    return fd;
}

static long control(struct pmu_event *event, int fd, unsigned long request, long argument)
{
    catch_up(event->context);
    if (REAL(syscall)(SYS_ioctl, fd, request, argument) < 0)
        return -errno;
    if (request == PERF_EVENT_IOC_RESET) {
        FOR_EACH_EVENT (member)
            if (member == event || (argument && member->leader == event))
                member->count = 0;
    } else if (request != PERF_EVENT_IOC_PERIOD) {
        pmu_enable(event, request != PERF_EVENT_IOC_DISABLE);
    }
    schedule(event->context);
    return 0;
}

static bool changes_counting(unsigned long request)
{
    return request == PERF_EVENT_IOC_ENABLE || request == PERF_EVENT_IOC_DISABLE ||
           request == PERF_EVENT_IOC_RESET || request == PERF_EVENT_IOC_REFRESH;
}

static long close_modelled(struct pmu_event *event, int fd)
{
    const int context = event->context;

    catch_up(context);
    forget(fd);
    schedule(context);
    return REAL(syscall)(SYS_close, fd);
}

static long call_on_descriptor(long number, int fd, long first, long second)
{
    const uint64_t earlier = enter();
    struct pmu_event *event = event_of(fd);

    if (!event) {
        (void)leave(earlier, 0);
        return REAL(syscall)(number, fd, first, second);
    }
    if (number == SYS_close)
        return leave(earlier, close_modelled(event, fd));
    if (number == SYS_ioctl)
        return leave(earlier, control(event, fd, (unsigned long)first, second));
    reads++;
    if (has_rdpmc)
        (void)usleep(SLOW_READ_US);
    catch_up(event->context);
    return leave(earlier, pmu_read(event, (void *)first, (size_t)second));
}

static long open_event(const long *arguments)
{
    const struct perf_event_attr *attr = (const struct perf_event_attr *)arguments[0];
    const uint64_t earlier = enter();

    if (is_locked_out)
        return leave(earlier, -EACCES);
    if (has_pmu && (pmu_is_on_core(attr) || event_of((int)arguments[3])))
        return leave(earlier, open_modelled(attr, (pid_t)arguments[1], (int)arguments[2],
                                            (int)arguments[3], arguments[4]));
    (void)leave(earlier, 0);
    return REAL(syscall)(SYS_perf_event_open, attr, arguments[1], arguments[2], arguments[3],
                         arguments[4]);
}

long syscall(long number, ...)
{
    long a[6];
    va_list arguments;

    va_start(arguments, number);
    for (size_t i = 0; i < sizeof a / sizeof a[0]; i++)
        a[i] = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_perf_event_open)
        return open_event(a);
    if ((number == SYS_read || number == SYS_close ||
         (number == SYS_ioctl && changes_counting((unsigned long)a[1]))) &&
        may_be_modelled((int)a[0]))
        return call_on_descriptor(number, (int)a[0], a[1], a[2]);
    return REAL(syscall)(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

/* PAPI and perf make those three calls through their usual functions. */

ssize_t read(int fd, void *buffer, size_t size)
{
    return may_be_modelled(fd) ? syscall(SYS_read, fd, buffer, size) : REAL(read)(fd, buffer, size);
}

int close(int fd)
{
    return may_be_modelled(fd) ? (int)syscall(SYS_close, fd) : REAL(close)(fd);
}

int ioctl(int fd, unsigned long request, ...)
{
    va_list arguments;

    va_start(arguments, request);

    const long argument = va_arg(arguments, long);
    va_end(arguments);
    return (int)syscall(SYS_ioctl, fd, request, argument);
}

int fcntl(int fd, int command, ...)
{
    va_list arguments;

    va_start(arguments, command);

    const int result = REAL(fcntl)(fd, command, va_arg(arguments, long));
    va_end(arguments);
    if (result < 0 || command != F_DUPFD_CLOEXEC || !may_be_modelled(fd))
        return result;

    const uint64_t earlier = enter();
    struct pmu_event *event = event_of(fd);
    if (event) {
        event->holders++;
        remember(result, event);
    }
    return (int)leave(earlier, result);
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    if (!has_rdpmc || !may_be_modelled(fd))
        return (void *)REAL(syscall)(SYS_mmap, address, size, protection, flags, fd, offset);

    const uint64_t earlier = enter();
    struct pmu_event *event = by_descriptor[fd];
    event->holders++;
    (void)leave(earlier, 0);
    return &event->page;
}

int munmap(void *address, size_t size)
{
    if (has_rdpmc) {
        const uint64_t earlier = enter();

        FOR_EACH_EVENT (event)
            if (address == &event->page) {
                pmu_release(event);
                return (int)leave(earlier, 0);
            }
        (void)leave(earlier, 0);
    }
    return (int)REAL(syscall)(SYS_munmap, address, size);
}

static uint64_t supply_rdpmc(uint32_t index)
{
    const uint64_t earlier = enter();

    rdpmcs++;
    catch_up(gettid());

    const uint64_t value = pmu_register(gettid(), index);
    (void)leave(earlier, 0);
    return value;
}

static int number_in(const char *variable)
{
    const char *text = getenv(variable);

    return text ? (int)strtol(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void set_up(void)
{
    const char *name = getenv("STAND_IN");

    if (!REAL(syscall) || !REAL(read) || !REAL(close) || !REAL(fcntl))
        abort();
    is_locked_out = name && strcmp(name, "locked") == 0;
    for (size_t i = 0; name && i < sizeof machines / sizeof machines[0]; i++) {
        if (strcmp(name, machines[i].name) == 0) {
            pmu = machines[i].pmu;
            has_pmu = true;
        }
    }
    big_cpu = number_in("STAND_IN_BIG_CPU");
    little_cpu = number_in("STAND_IN_LITTLE_CPU");
    has_rdpmc = number_in("STAND_IN_RDPMC") && pmu_trap_rdpmc(supply_rdpmc);
}

__attribute__((destructor)) static void report(void)
{
    if (has_rdpmc)
        (void)fprintf(stderr, "stand-in: %ld by rdpmc, %ld by system call\n", rdpmcs, reads);
}
