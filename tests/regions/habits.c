/*
 * Usage: habits NAME [COUNT]
 * Marks regions in a program with one of the habits that real programs have. It exits with 0 if the
 * program was left in peace; habits_test.sh checks the results.
 */
#include "marking.h"
#include <anypapi.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>

static long count;

/* As a daemon does; and then every number is the program's log. */
static int close_descriptors(void)
{
    const int limit = (int)sysconf(_SC_OPEN_MAX);
    int wrong = mark_pairs(count) | BEGIN("across");

    for (int fd = 3; fd < limit; fd++)
        close(fd);

    const int log = open("log", O_RDWR | O_CREAT, 0600);
    wrong |= write(log, "0123456789", 10) != 10 || lseek(log, 0, SEEK_SET) != 0;
    for (int fd = log + 1; fd < limit / 4; fd++)
        wrong |= dup2(log, fd) < 0;
    wrong |= touch_pages(100);
    (void)END("across");
    wrong |= mark_pairs(count) | count_pages(300);
    for (int fd = log; fd < limit / 4; fd++)
        wrong |= lseek(fd, 0, SEEK_CUR) != 0;
    return wrong | (lseek(log, 0, SEEK_END) != 10);
}

static void *count_more_each_time(void *wrong)
{
    static long pages;

    *(int *)wrong |= count_pages(1 + pages++ % 10);
    return NULL;
}

static int run_threads_in_turn(void *(*work)(void *))
{
    int wrong = 0;

    for (long i = 0; i < count; i++) {
        pthread_t thread;

        if (pthread_create(&thread, NULL, work, &wrong) != 0 || pthread_join(thread, NULL) != 0)
            return 1;
    }
    return wrong;
}

static int let_threads_exit(void)
{
    return run_threads_in_turn(count_more_each_time);
}

static sem_t marked;

static void *mark_and_stay(void *unused)
{
    (void)mark_pairs(1);
    sem_post(&marked);
    pause();
    return unused;
}

/* There are not enough descriptors for the counters of all. */
static int keep_threads(void)
{
    pthread_t thread;
    int wrong = sem_init(&marked, 0, 0);

    for (long i = 0; !wrong && i < count; i++)
        wrong = pthread_create(&thread, NULL, mark_and_stay, NULL) != 0 || sem_wait(&marked) != 0;
    for (int i = 0; i < 4; i++)
        wrong |= open("/dev/null", O_RDONLY) < 0;
    return wrong;
}

static int use_every_descriptor(void)
{
    const int wrong = mark_pairs(1);

    while (open("/dev/null", O_RDONLY) >= 0)
        continue;
    return wrong | mark_pairs(count);
}

static pthread_key_t key;

static void end_in_destructor(void *wrong)
{
    *(int *)wrong |= touch_pages(200) | END("thread") | mark_pairs(1);
}

static void *begin_and_leave(void *wrong)
{
    *(int *)wrong |= BEGIN("thread") | pthread_setspecific(key, wrong);
    return NULL;
}

/* The library's key is the older one, so its destructor comes first. */
static int use_key_destructor(void)
{
    return mark_pairs(1) | pthread_key_create(&key, end_in_destructor) |
           run_threads_in_turn(begin_and_leave);
}

static void mark_in_fork_handler(void)
{
    if (mark_pairs(1) != 0)
        _exit(EXIT_FAILURE);
}

static int mark_in_fork_handlers(void)
{
    int status = 0;

    if (mark_pairs(1) != 0 ||
        pthread_atfork(mark_in_fork_handler, mark_in_fork_handler, mark_in_fork_handler) != 0)
        return 1;
    if (fork() == 0)
        exit(count_pages(300) != 0);
    return wait(&status) < 0 || status != 0;
}

/* As a library's constructor does, this runs while the loader holds a lock. */
static int mark_under_the_loader(struct dl_phdr_info *object, size_t size, void *wrong)
{
    (void)object;
    (void)size;
    sem_post(&marked);
    usleep(100000);
    *(int *)wrong = mark_pairs(1);
    return 1;
}

static void *hold_the_loader(void *wrong)
{
    (void)dl_iterate_phdr(mark_under_the_loader, wrong);
    return NULL;
}

/* The first begin needs the loader too, if it has to load PAPI. */
static int mark_beside_the_loader(void)
{
    pthread_t thread;
    int wrong_there = 0;

    if (sem_init(&marked, 0, 0) != 0 ||
        pthread_create(&thread, NULL, hold_the_loader, &wrong_there) != 0 || sem_wait(&marked) != 0)
        return 1;

    const int wrong = mark_pairs(1);
    return pthread_join(thread, NULL) != 0 || wrong || wrong_there;
}

static int signal_every(long microseconds, void (*handler)(int))
{
    const struct itimerval timer = {{0, microseconds}, {0, microseconds}};

    return signal(SIGALRM, handler) == SIG_ERR || setitimer(ITIMER_REAL, &timer, NULL) != 0;
}

static void leave_by_exit(int number)
{
    (void)number;
    /* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp): programs do */
    exit(EXIT_SUCCESS);
}

static int exit_in_handler(void)
{
    int wrong = count_pages(300) | signal_every(count, leave_by_exit);

    while (!wrong)
        wrong = mark_pairs(1);
    return wrong;
}

static sigjmp_buf top;
static volatile sig_atomic_t jumps;

static void leave_by_jump(int number)
{
    (void)number;
    jumps++;
    siglongjmp(top, 1);
}

static int jump_out_of_marks(void)
{
    if (sigsetjmp(top, 1) == 0 && (mark_pairs(1) | signal_every(100, leave_by_jump)))
        return 1;
    (void)END("pair");
    while (jumps < count)
        (void)mark_pairs(1);
    (void)signal(SIGALRM, SIG_IGN);
    return count_pages(300);
}

static int be_signalled(void)
{
    if ((count_pages(300) | BEGIN("open")) != 0 || kill(getpid(), (int)count) != 0)
        return 1;
    return END("open");
}

static void leave_with_9(int number)
{
    (void)number;
    _exit(9);
}

static int handle_signal(void)
{
    return signal((int)count, leave_with_9) == SIG_ERR || be_signalled();
}

static int ignore_signal(void)
{
    return signal((int)count, SIG_IGN) == SIG_ERR || be_signalled();
}

static struct sigaction earlier;

static void call_earlier_handler(int number, siginfo_t *info, void *context)
{
    if (earlier.sa_handler != SIG_DFL)
        earlier.sa_sigaction(number, info, context);
}

static int chain_handlers(void)
{
    const struct sigaction ours = {.sa_sigaction = call_earlier_handler, .sa_flags = SA_SIGINFO};

    return mark_pairs(1) || sigaction((int)count, &ours, &earlier) != 0 || be_signalled();
}

static int restore_default_in_child(void)
{
    int status = 0;

    if (mark_pairs(1) != 0)
        return 1;
    if (fork() == 0)
        exit(signal((int)count, SIG_DFL) == SIG_ERR || be_signalled());
    return wait(&status) < 0 || WTERMSIG(status) != count;
}

static int have_no_handler(void)
{
    return (count && mark_pairs(count)) || signal(SIGTERM, SIG_DFL) != SIG_DFL ||
           signal(SIGINT, SIG_DFL) != SIG_DFL || signal(SIGHUP, SIG_DFL) != SIG_DFL;
}

static int keep_last_error(void)
{
    char before[256];

    if (anypapi_open("page-fautls", NULL))
        return 1;
    (void)snprintf(before, sizeof before, "%s", anypapi_last_error());
    return !*before || mark_pairs(1) || strncmp(before, anypapi_last_error(), strlen(before)) != 0;
}

static void *call_with_streams_held(void *unused)
{
    flockfile(stdout);
    flockfile(stderr);
    sem_post(&marked);
    usleep(200000);
    anypapi_close(anypapi_create(NULL));
    funlockfile(stderr);
    funlockfile(stdout);
    pause();
    return unused;
}

static int exit_beside_held_streams(void)
{
    pthread_t thread;

    return count_pages(300) || sem_init(&marked, 0, 0) != 0 ||
           pthread_create(&thread, NULL, call_with_streams_held, NULL) != 0 ||
           sem_wait(&marked) != 0 || raise((int)count) != 0;
}

static void *end_at_once(void *unused)
{
    if (count)
        (void)raise((int)count);
    exit(EXIT_SUCCESS);
    return unused;
}

static int end_on_small_stack(void)
{
    pthread_attr_t attributes;
    pthread_t thread;

    return count_pages(300) || pthread_attr_init(&attributes) != 0 ||
           pthread_attr_setstacksize(&attributes, (size_t)PTHREAD_STACK_MIN) != 0 ||
           pthread_create(&thread, &attributes, end_at_once, NULL) != 0 ||
           pthread_join(thread, NULL) != 0;
}

/* To the library, this looks like an exit in a handler. */
static int exit_with_signal_blocked(void)
{
    sigset_t blocked;

    return sigemptyset(&blocked) || sigaddset(&blocked, SIGUSR1) ||
           pthread_sigmask(SIG_BLOCK, &blocked, NULL) || mark_pairs(count);
}

static int replace_program(void)
{
    return mark_pairs(1) || execlp("true", "true", NULL);
}

static int give_up_root(void)
{
    return mark_pairs(1) || setuid((uid_t)count) != 0 || mark_pairs(1);
}

/* Twice, as careful daemons do. It keeps its output open, so that the test waits for it. */
static int become_daemon(void)
{
    return mark_pairs(count) || daemon(0, 1) != 0 || daemon(0, 1) != 0 || count_pages(300);
}

/* The child's copy of the parent's counts is out of date, and must not pass for the whole. */
static int outlive_parent(void)
{
    int line[2];

    if (mark_pairs(100) != 0 || pipe(line) != 0)
        return 1;
    if (fork() != 0)
        _exit(mark_pairs(1));
    close(line[1]);
    return (int)read(line[0], &(char){0}, 1) | count_pages(300);
}

static int clone_without_handlers(void)
{
    int status = 0;

    if (mark_pairs(1) != 0)
        return 1;
    if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0)
        exit(count ? kill(getpid(), (int)count) : 0);
    return wait(&status) < 0 || WTERMSIG(status) != count;
}

static void *work_for_20_ms(void *wrong)
{
    struct timespec used = {0};

    *(int *)wrong |= touch_pages(500);
    while (used.tv_nsec < 20000000 && used.tv_sec == 0)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return NULL;
}

static void *work_in_region(void *wrong)
{
    *(int *)wrong |= BEGIN("worker");
    work_for_20_ms(wrong);
    *(int *)wrong |= END("worker");
    return NULL;
}

static int wait_for_unmarked_workers(void)
{
    return BEGIN("before") | END("before") || BEGIN("team") ||
           run_threads_in_turn(work_for_20_ms) || END("team") || mark_pairs(1);
}

static int wait_for_marked_workers(void)
{
    return BEGIN("team") || run_threads_in_turn(work_in_region) || END("team");
}

static int work_between_regions(void)
{
    return mark_pairs(1) || run_threads_in_turn(work_for_20_ms) || count_pages(300);
}

static void *work_when_told(void *wrong)
{
    return sem_wait(&marked) == 0 ? work_for_20_ms(wrong) : NULL;
}

static int use_old_and_new_threads(void)
{
    pthread_t old;
    int wrong = 0;

    if (sem_init(&marked, 0, 0) != 0 || pthread_create(&old, NULL, work_when_told, &wrong) != 0)
        return 1;
    return BEGIN("team") || sem_post(&marked) || pthread_join(old, NULL) ||
           run_threads_in_turn(work_for_20_ms) || END("team") || wrong;
}

static void allocate_and_mark(unsigned *seed)
{
    char name[16];
    void *volatile memory = malloc(2000 + (size_t)rand_r(seed) % 9000);

    (void)snprintf(name, sizeof name, "job %d", rand_r(seed) % 8 ? 0 : rand_r(seed) % 40);
    (void)BEGIN(name);
    free(memory);
    (void)END(name);
}

static void *live_briefly(void *seed)
{
    for (int i = 0; i < 20; i++)
        allocate_and_mark(seed);
    return NULL;
}

static void *keep_making_threads(void *unused)
{
    unsigned seed = (unsigned)count;

    for (pthread_t thread; pthread_create(&thread, NULL, live_briefly, &seed) == 0;)
        pthread_join(thread, NULL);
    return unused;
}

static void *keep_marking(void *unused)
{
    for (unsigned seed = (unsigned)count + 1;;)
        allocate_and_mark(&seed);
    return unused;
}

/* Until a signal that COUNT chooses, at a moment that it chooses. Says when a region has ended. */
static int be_ended_at_random(void)
{
    static const int numbers[] = {SIGTERM, SIGINT, SIGHUP, SIGALRM};
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = numbers[count % 4]};
    const struct itimerspec moment = {.it_value.tv_nsec = 1 + count / 4 % 20000 * 1000};
    pthread_t thread;
    timer_t timer;

    if (signal(SIGALRM, leave_by_exit) == SIG_ERR ||
        timer_create(CLOCK_MONOTONIC, &event, &timer) != 0 ||
        timer_settime(timer, 0, &moment, NULL) != 0 || mark_pairs(1) != 0 ||
        write(STDOUT_FILENO, "ended", 5) != 5 ||
        pthread_create(&thread, NULL, keep_marking, NULL) != 0 ||
        pthread_create(&thread, NULL, keep_making_threads, NULL) != 0)
        return 1;
    return keep_marking(NULL) == NULL;
}

#ifdef OWN_MALLOC
static bool malloc_marks;

void *malloc(size_t size)
{
    static void *(*libcs)(size_t);

    if (!libcs)
        libcs = dlsym(RTLD_NEXT, "malloc");
    if (!malloc_marks)
        return libcs(size);
    (void)BEGIN("malloc");

    void *memory = libcs(size);
    (void)END("malloc");
    return memory;
}

static void *allocate(void *wrong)
{
    void *volatile memory = malloc(1);

    free(memory);
    *(int *)wrong |= count_pages(300);
    return NULL;
}

static int mark_in_malloc(void)
{
    malloc_marks = true;
    return run_threads_in_turn(allocate);
}
#endif

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } habits[] = {
        {"close_descriptors", close_descriptors},
        {"let_threads_exit", let_threads_exit},
        {"keep_threads", keep_threads},
        {"use_every_descriptor", use_every_descriptor},
        {"use_key_destructor", use_key_destructor},
        {"mark_in_fork_handlers", mark_in_fork_handlers},
        {"mark_beside_the_loader", mark_beside_the_loader},
        {"exit_in_handler", exit_in_handler},
        {"jump_out_of_marks", jump_out_of_marks},
        {"be_signalled", be_signalled},
        {"handle_signal", handle_signal},
        {"ignore_signal", ignore_signal},
        {"chain_handlers", chain_handlers},
        {"restore_default_in_child", restore_default_in_child},
        {"have_no_handler", have_no_handler},
        {"keep_last_error", keep_last_error},
        {"exit_beside_held_streams", exit_beside_held_streams},
        {"end_on_small_stack", end_on_small_stack},
        {"exit_with_signal_blocked", exit_with_signal_blocked},
        {"replace_program", replace_program},
        {"give_up_root", give_up_root},
        {"become_daemon", become_daemon},
        {"outlive_parent", outlive_parent},
        {"clone_without_handlers", clone_without_handlers},
        {"wait_for_unmarked_workers", wait_for_unmarked_workers},
        {"wait_for_marked_workers", wait_for_marked_workers},
        {"work_between_regions", work_between_regions},
        {"use_old_and_new_threads", use_old_and_new_threads},
        {"be_ended_at_random", be_ended_at_random},
#ifdef OWN_MALLOC
        {"mark_in_malloc", mark_in_malloc},
#endif
    };

    /* A shell starts its background jobs with these ignored. */
    (void)signal(SIGINT, SIG_DFL);
    (void)signal(SIGHUP, SIG_DFL);
    count = argc > 2 ? strtol(argv[2], NULL, 10) : 1;
    for (size_t i = 0; argc > 1 && i < sizeof habits / sizeof *habits; i++)
        if (strcmp(argv[1], habits[i].name) == 0)
            return habits[i].run() != 0;
    abort();
}
