/* PAPI's interface, linked to the installed PAPI or to the drop-in. */
#include "bench/subject.h"
#include <papi.h>

#define CHECK(call)                                                                                \
    do {                                                                                           \
        const int code = (call);                                                                   \
        if (code < 0)                                                                              \
            give_up(#call, PAPI_strerror(code));                                                   \
    } while (0)

static char **names;
static int name_count;
static int set = PAPI_NULL;
static long long counts[MOST_EVENTS];

void subject_first_count(char **events, int count)
{
    names = events;
    name_count = count;
    CHECK(PAPI_library_init(PAPI_VER_CURRENT));
    subject_build();
    (void)subject_start_stop();
}

void subject_build(void)
{
    CHECK(PAPI_create_eventset(&set));
    for (int i = 0; i < name_count; i++)
        CHECK(PAPI_add_named_event(set, names[i]));
}

void subject_drop(void)
{
    CHECK(PAPI_cleanup_eventset(set));
    CHECK(PAPI_destroy_eventset(&set));
}

int64_t subject_start_stop(void)
{
    CHECK(PAPI_start(set));
    CHECK(PAPI_stop(set, counts));
    return counts[0];
}

void subject_start(void)
{
    CHECK(PAPI_start(set));
}

void subject_read(void)
{
    CHECK(PAPI_read(set, counts));
}

void subject_accumulate(void)
{
    CHECK(PAPI_accum(set, counts));
}

void subject_reset(void)
{
    CHECK(PAPI_reset(set));
}

void subject_stop(void)
{
    CHECK(PAPI_stop(set, counts));
}
