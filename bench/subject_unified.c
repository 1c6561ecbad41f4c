/* The unified API, on the backend that ANYPAPI_BACKEND names. */
#include "bench/subject.h"
#include <anypapi.h>

static char **names;
static int name_count;
static anypapi_set *set;
static int64_t counts[MOST_EVENTS];

static inline void check(int result)
{
    if (result < 0)
        give_up("anypapi", anypapi_last_error());
}

void subject_first_count(char **events, int count)
{
    names = events;
    name_count = count;
    subject_build();
    (void)subject_start_stop();
}

void subject_build(void)
{
    set = anypapi_create(NULL);
    for (int i = 0; i < name_count; i++)
        check(anypapi_add_event(set, names[i]));
}

void subject_drop(void)
{
    anypapi_close(set);
}

int64_t subject_start_stop(void)
{
    check(anypapi_start(set));
    check(anypapi_stop(set, counts));
    return counts[0];
}

void subject_start(void)
{
    check(anypapi_start(set));
}

void subject_read(void)
{
    check(anypapi_read(set, counts));
}

void subject_accumulate(void)
{
    check(anypapi_accumulate(set, counts));
}

void subject_reset(void)
{
    check(anypapi_reset(set));
}

void subject_stop(void)
{
    check(anypapi_stop(set, counts));
}
