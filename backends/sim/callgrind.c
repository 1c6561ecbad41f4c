/*
 * The monitor command "status internal", which callgrind_control uses, has these lines among
 * others:
 *
 *     part: 0                  the number of dumps
 *     current-tid: 1           Valgrind's number for the thread that asks
 *     events-2: 400070 31 26   the costs of thread 2
 *     events-2-0: 400063 29    and its costs since it entered each function on its stack
 */
#include "backends/sim/callgrind.h"
#include "backends/sim/log.h"
#include "lib/base/error.h"
#include "lib/base/text.h"
#include <errno.h>

enum { KEY_ROOM = 40 };

struct question {
    struct anp_sim_thread *thread;
    struct anp_sim_reading *reading;
};

int anp_callgrind_geometry(struct anp_sim_geometry *geometry)
{
    char text[sizeof geometry->text];
    const int result =
        anp_sim_locate_log() ? anp_sim_read_file(ANP_SIM_GEOMETRY, text, sizeof text) : -ENOENT;

    if (result < 0 && result != -ENOENT)
        return anp_fail_system(-result, "read", "the simulated caches' geometry");
    return anp_sim_parse_geometry(result < 0 ? NULL : text, geometry);
}

int anp_callgrind_require(void)
{
    char text[2];

    if (!anp_sim_locate_log())
        return anp_fail(ANYPAPI_EBACKEND,
                        "the sim backend works only in a program that runs under the simulator. "
                        "Start it with \"anypapi run -b sim -- PROGRAM\".");
    if (anp_sim_read_file(ANP_SIM_GEOMETRY, text, sizeof text) == -ENOENT)
        return anp_fail(ANYPAPI_EBACKEND,
                        "a program cannot read its own counts under \"anypapi stat -b sim\". "
                        "Start it with \"anypapi run -b sim -- PROGRAM\".");
    return anp_sim_claim_log();
}

static bool find_number(struct anp_reply *reply, const char *key, uint64_t *number)
{
    const char *text = anp_reply_find(reply, key);

    *number = text ? anp_sim_take_number(&text) : 0;
    return text != NULL;
}

static const char *costs_key(char key[KEY_ROOM], uint64_t thread_number, const char *end)
{
    (void)stpcpy(anp_append_number(stpcpy(key, "\nevents-"), thread_number), end);
    return key;
}

/* A thread without a number gets the caller's. */
static int ask_costs(struct anp_reply *reply, void *data)
{
    const struct question *question = data;
    const char *costs = NULL;
    char key[KEY_ROOM];
    uint64_t caller;

    anp_reply_ask(reply, "status internal");
    if (anp_reply_find(reply, "\nevents: " ANP_SIM_COST_NAMES "\n") &&
        find_number(reply, "\npart: ", &question->reading->dumps) &&
        find_number(reply, "\ncurrent-tid: ", &caller)) {
        if (!question->thread->number)
            question->thread->number = caller;
        costs = anp_reply_find(reply, costs_key(key, question->thread->number, ":"));
    }
    if (!costs)
        return anp_fail_signal_safe(
            ANYPAPI_ELOST, NULL,
            "Callgrind gave no counts. Check that TMPDIR has room, and that "
            "the program does not turn its instrumentation off.");
    anp_sim_parse_costs(costs, question->reading->costs);
    return 0;
}

/* From lines such as "Thread 2: status = VgTs_Yielding (lwpid 631)". 0 if the thread has exited. */
static uint64_t ask_number(struct anp_reply *reply, pid_t id)
{
    uint64_t number;
    uint64_t its_id;

    anp_reply_ask(reply, "v.info scheduler");
    while (find_number(reply, "\nThread ", &number) && find_number(reply, "(lwpid ", &its_id))
        if (its_id == (uint64_t)id)
            return number;
    return 0;
}

/*
 * Callgrind keeps the costs and the stack of a thread that has exited, and the next thread with its
 * number adds to both. So the costs are still one thread's if the newest function on the stack was
 * entered before that thread was looked up.
 */
static int ask_final_costs(struct anp_reply *reply, struct question *question)
{
    const int result = ask_costs(reply, question);
    uint64_t entered_at = UINT64_MAX;
    uint64_t since_entry;
    char key[KEY_ROOM];

    if (result < 0)
        return result;
    (void)costs_key(key, question->thread->number, "-");
    while (anp_reply_find(reply, key) && find_number(reply, ": ", &since_entry))
        entered_at = question->reading->costs[ANP_IR] - since_entry;
    if (entered_at <= question->thread->found_at)
        return 0;
    return anp_fail_signal_safe(
        ANYPAPI_ELOST, NULL,
        "the thread has exited, and the simulator may have added a later "
        "thread's counts to its own. Stop the set before its thread exits.");
}

static int ask_costs_by_id(struct anp_reply *reply, void *data)
{
    struct question *question = data;
    const int result = ask_costs(reply, question);

    if (result < 0 || ask_number(reply, question->thread->id) == question->thread->number)
        return result;
    return ask_final_costs(reply, question);
}

static int ask_first_costs_by_id(struct anp_reply *reply, void *data)
{
    struct question *question = data;

    question->thread->number = ask_number(reply, question->thread->id);
    if (!question->thread->number)
        return anp_fail_signal_safe(ANYPAPI_ETARGET, NULL, "the thread has exited.");
    return ask_costs_by_id(reply, question);
}

int anp_callgrind_find(struct anp_sim_thread *thread, struct anp_sim_reading *reading)
{
    thread->number = thread->found_at = 0;

    const int result = anp_sim_converse(thread->id ? ask_first_costs_by_id : ask_costs,
                                        &(struct question){thread, reading});
    thread->found_at = reading->costs[ANP_IR];
    return result;
}

int anp_callgrind_read(struct anp_sim_thread *thread, struct anp_sim_reading *reading)
{
    return anp_sim_converse(thread->id ? ask_costs_by_id : ask_costs,
                            &(struct question){thread, reading});
}
