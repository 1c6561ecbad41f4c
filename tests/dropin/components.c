/* Prints what PAPI's sde component does, for comparing one library with another. */
#include <papi.h>
#include <sde_lib.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>

static papi_handle_t library;
static volatile long long overflows, vectors;

static void on_overflow(int set, void *address, long long vector, void *context)
{
    (void)set, (void)address, (void)context;
    overflows++;
    vectors |= vector;
}

static void add_counter(const char *name, int mode, volatile long long *value)
{
    papi_sde_register_counter(library, name, mode, PAPI_SDE_long_long, (void *)value);
}

static void list(const char *when)
{
    const int component = PAPI_get_component_index("sde");
    char name[PAPI_MAX_STR_LEN];
    int code = PAPI_NATIVE_MASK;

    printf("listed %s:", when);
    for (int step = PAPI_ENUM_FIRST; PAPI_enum_cmp_event(&code, step, component) == PAPI_OK;
         step = PAPI_ENUM_EVENTS)
        if (PAPI_event_code_to_name(code, name) == PAPI_OK)
            printf(" [%s]", name);
    printf("\n");
}

static int set_of(const char *first, const char *second)
{
    int set = PAPI_NULL;

    PAPI_create_eventset(&set);
    printf("add %s: %d\n", first, PAPI_add_named_event(set, first));
    if (second)
        printf("add %s: %d\n", second, PAPI_add_named_event(set, second));
    printf("in sde: %d\n", PAPI_get_eventset_component(set) == PAPI_get_component_index("sde"));
    return set;
}

static void names_hold_spaces(void)
{
    static long long tasks, queued;
    long long values[2] = {0};

    add_counter("TASKS RETIRED", PAPI_SDE_RO | PAPI_SDE_DELTA, &tasks);
    add_counter("QUEUED:::NOW, {ALL} / 2", PAPI_SDE_RO | PAPI_SDE_INSTANT, &queued);

    const int set = set_of("sde:::DEMO::TASKS RETIRED", "sde:::DEMO::QUEUED:::NOW, {ALL} / 2");
    PAPI_start(set);
    tasks += 5;
    queued = 9;
    PAPI_stop(set, values);
    printf("spaces: %lld %lld\n", values[0], values[1]);
}

static long long from_a_callback(void *unused)
{
    (void)unused;
    return 3;
}

static void writes_reach_the_component(void)
{
    static long long knob = 1, total = 10;
    long long values[1024] = {77, 50}; /* PAPI reads as many as the component has counters */

    add_counter("KNOB", PAPI_SDE_RW | PAPI_SDE_INSTANT, &knob);
    add_counter("TOTAL", PAPI_SDE_RW | PAPI_SDE_DELTA, &total);
    papi_sde_register_counter_cb(library, "ASKED", PAPI_SDE_RO | PAPI_SDE_INSTANT,
                                 PAPI_SDE_long_long, from_a_callback, NULL);

    int set = set_of("sde:::DEMO::KNOB", "sde:::DEMO::TOTAL");
    PAPI_start(set);
    printf("write: %d\n", PAPI_write(set, values));
    total++;
    PAPI_stop(set, values);
    printf("written: %lld %lld, read: %lld %lld\n", knob, total, values[0], values[1]);

    set = set_of("sde:::DEMO::ASKED", NULL);
    PAPI_start(set);
    printf("refused write: %d\n", PAPI_write(set, values));
    PAPI_stop(set, values);
    printf("then read: %lld\n", values[0]);
}

static int watched_set(const char *name)
{
    const int set = set_of("sde:::DEMO::KNOB", name);
    int code = 0;

    overflows = vectors = 0;
    PAPI_event_name_to_code(name, &code);
    printf("overflow: %d\n", PAPI_overflow(set, code, 10, 0, on_overflow));
    PAPI_start(set);
    return set;
}

static void counters_overflow(void)
{
    static volatile long long late;
    void *made = NULL;
    sigset_t tick;

    papi_sde_create_counter(library, "MADE", PAPI_SDE_DELTA, &made);

    int set = watched_set("sde:::DEMO::MADE");
    for (int i = 0; i < 100; i++)
        papi_sde_inc_counter(made, i == 50 ? 1000 : 1);
    PAPI_stop(set, NULL);
    printf("overflows: %lld, vector %lld\n", overflows, vectors);

    /* The component polls a registered counter on a timer, and gives up for good if a tick comes
     * before the counter does. */
    sigemptyset(&tick);
    sigaddset(&tick, SIGRTMIN);
    sigprocmask(SIG_BLOCK, &tick, NULL);
    set = watched_set("sde:::DEMO::LATE");
    add_counter("LATE", PAPI_SDE_RO | PAPI_SDE_DELTA, &late);
    late = 15;
    sigprocmask(SIG_UNBLOCK, &tick, NULL);
    for (int waits = 0; waits < 5000 && !overflows && PAPI_num_events(set) > 0; waits++)
        nanosleep(&(struct timespec){0, 1000000}, NULL);
    PAPI_stop(set, NULL);
    printf("polled overflows: %lld, vector %lld\n", overflows, vectors);
}

int main(void)
{
    library = papi_sde_init("DEMO");
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return 1;
    list("at first");
    names_hold_spaces();
    list("later");
    writes_reach_the_component();
    counters_overflow();
    papi_sde_unregister_counter(library, "TOTAL");
    papi_sde_unregister_counter(library, "TASKS RETIRED"); /* PAPI still begins with its code */
    list("at last");
    return 0;
}
