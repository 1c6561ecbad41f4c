/*
 * The least that the kernel and libpfm4 allow: one group, with no check of its coverage. Its first
 * count is pfm_initialize alone, and anypapi encodes its events outside the timed parts.
 */
#include "backends/perf/page.h"
#include "bench/subject.h"
#include <anypapi.h>
#include <perfmon/pfmlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static char **names;
static int name_count;
static struct perf_event_attr attrs[MOST_EVENTS];
static int fds[MOST_EVENTS];
static anp_page *pages[MOST_EVENTS];
static bool is_built;
static uint64_t counts[MOST_EVENTS + 1];

void subject_first_count(char **events, int count)
{
    names = events;
    name_count = count;
    if (pfm_initialize() != PFM_SUCCESS)
        give_up("pfm_initialize", "failed");
}

static void encode(int i)
{
    const anypapi_options direct = {sizeof direct, .backend = ANYPAPI_BACKEND_PERF,
                                    .flags = ANYPAPI_STRICT_DOMAIN};
    anypapi_event *event = anypapi_resolve(names[i], &direct);
    anypapi_term_info term = {.size = sizeof term};

    if (!event || anypapi_event_term(event, 0, &term) < 0)
        give_up(names[i], anypapi_last_error());
    attrs[i] = *term.attr;
    attrs[i].disabled = i == 0;
    attrs[i].read_format = PERF_FORMAT_GROUP;
    if (attrs[i].type != PERF_TYPE_SOFTWARE)
        attrs[i].config1 |= ANP_ARCH_USER_ACCESS_CONFIG1;
    anypapi_event_free(event);
}

void subject_build(void)
{
    is_built = true;
    for (int i = 0; i < name_count; i++) {
        if (!attrs[i].size)
            encode(i);
        fds[i] = (int)syscall(SYS_perf_event_open, &attrs[i], 0, -1, i ? fds[0] : -1, 0);
        if (fds[i] < 0)
            give_up(names[i], "perf_event_open refuses it");
        if (attrs[i].type == PERF_TYPE_SOFTWARE)
            continue;
        pages[i] = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, fds[i], 0);
        if (pages[i] == MAP_FAILED)
            give_up(names[i], "mmap refuses it");
        (void)pages[i]->lock;
    }
}

void subject_drop(void)
{
    for (int i = name_count; i-- > 0;) {
        if (pages[i])
            munmap((void *)pages[i], (size_t)getpagesize());
        close(fds[i]);
    }
}

void subject_start(void)
{
    ioctl(fds[0], PERF_EVENT_IOC_ENABLE, 0);
}

void subject_stop(void)
{
    ioctl(fds[0], PERF_EVENT_IOC_DISABLE, 0);
}

int64_t subject_start_stop(void)
{
    if (!is_built)
        subject_build();
    subject_start();
    subject_stop();
    return -1;
}

void subject_read(void)
{
    int i = 0;

    while (i < name_count && pages[i] && anp_page_read(pages[i], &counts[i]))
        i++;
    if (i < name_count && read(fds[0], counts, sizeof counts) < 0)
        give_up("read", "failed");
}

void subject_accumulate(void)
{
    subject_read();
}

void subject_reset(void)
{
    subject_read();
}
