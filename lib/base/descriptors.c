#include "lib/base/descriptors.h"
#include "lib/base/error.h"
#include "lib/base/sysfile.h"
#include "lib/base/thread.h"
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define MAY_HAVE_THREADS (!__libc_single_threaded)
#else
#define MAY_HAVE_THREADS false
#endif

enum { SPARE_DESCRIPTORS = 3 };

/* The kernel's table reaches to the highest number in use, and every fork copies it. So numbers
 * are taken downwards from here, and from twice as high once they have come down to half. */
enum { FIRST_CEILING = 8192, HIGHEST_LIMIT = 1 << 30 };

/* We never hold more than we leave free, until an eighth of the limit or this many are left. */
enum { MOST_RESERVED = 256 };

/* A bit for each number that we remember. If the program has closed one, it must not come back as
 * another counter of ours. */
static uint64_t *held;
static int held_limit, held_count;

int anp_require_descriptors(const char *library)
{
    int fds[SPARE_DESCRIPTORS];
    int opened = 0;

    while (opened < SPARE_DESCRIPTORS && (fds[opened] = open("/", O_PATH | O_CLOEXEC)) >= 0)
        opened++;

    const int error = opened < SPARE_DESCRIPTORS ? errno : 0;
    while (opened > 0)
        close(fds[--opened]);
    return anp_lacks_resources(-error) ? anp_fail_system(error, "start", library) : 0;
}

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

static int reserve_beside(int taken, int limit)
{
    return smaller(taken, smaller(limit / 8, MOST_RESERVED));
}

static uint64_t bit_of(int number)
{
    return UINT64_C(1) << (unsigned)number % 64;
}

static bool cover(int ceiling)
{
    const size_t before = (size_t)held_limit / 64;
    const size_t words = ((size_t)ceiling + 63) / 64;

    if (words <= before)
        return true;

    uint64_t *grown = realloc(held, words * sizeof *held);
    if (!grown)
        return false;
    memset(grown + before, 0, (words - before) * sizeof *held);
    held = grown;
    held_limit = (int)words * 64;
    return true;
}

/* The highest number that is free from `lowest` up to below `ceiling`, as a copy of `fd`. */
static int copy_into(int fd, int lowest, int ceiling)
{
    for (int number = ceiling - 1; number >= lowest; number--) {
        if (held[number / 64] == UINT64_MAX)
            number -= number % 64;
        if (held[number / 64] & bit_of(number))
            continue;

        const int copy = fcntl(fd, F_DUPFD_CLOEXEC, number);
        if (copy == number || (copy < 0 && errno != EMFILE))
            return copy < 0 ? -errno : copy;
        if (copy >= 0)
            close(copy);
    }
    return -EMFILE;
}

static int copy_up(int fd, int limit)
{
    /* `fd` was the lowest free number, so those between it and its copy are taken to be free. */
    const int lowest = fd + 1 + reserve_beside(held_count, limit);

    for (int ceiling = FIRST_CEILING;; ceiling *= 2) {
        const bool is_last = ceiling >= limit;
        const int floor = is_last || lowest > ceiling / 2 ? lowest : ceiling / 2;
        const int top = smaller(ceiling, limit);
        const int result = cover(top) ? copy_into(fd, floor, top) : -ENOMEM;

        if (result != -EMFILE || is_last)
            return result;
    }
}

static int read_limit(void)
{
    struct rlimit files = {FIRST_CEILING, 0};

    (void)getrlimit(RLIMIT_NOFILE, &files);
    return files.rlim_cur < HIGHEST_LIMIT ? (int)files.rlim_cur : HIGHEST_LIMIT;
}

/* Growing the kernel's table takes microseconds in a process with one thread, and a sleep of about
 * 10 ms in any other. The table never shrinks, but a forked child gets one that just fits. */
static void grow_table(void)
{
    const int error = errno;
    const int low = open("/", O_PATH | O_CLOEXEC);

    if (low >= 0) {
        const int high = fcntl(low, F_DUPFD_CLOEXEC, smaller(FIRST_CEILING, read_limit()) - 1);

        if (high >= 0)
            close(high);
        close(low);
    }
    errno = error;
}

ANP_AT_LOAD(0) static void grow_table_while_alone(void)
{
    static struct anp_thread_hooks hooks = {.in_child = grow_table};

    anp_add_thread_hooks(&hooks);
    if (!MAY_HAVE_THREADS)
        grow_table();
}

bool anp_leaves_enough_descriptors(int newest, int low_count)
{
    const int limit = read_limit();

    return limit - (newest + 1) - held_count >= reserve_beside(low_count + held_count, limit);
}

int anp_move_descriptor_up(int fd)
{
    static int limit;
    int result = held_count > 0 ? copy_up(fd, limit) : -EINVAL;

    /* The program may have changed its limit. */
    if (result < 0) {
        limit = read_limit();
        result = copy_up(fd, limit);
    }
    close(fd);
    if (result >= 0) {
        held[result / 64] |= bit_of(result);
        held_count++;
    }
    return result;
}

bool anp_forget_descriptor(int fd)
{
    if (fd < 0 || fd >= held_limit || !(held[fd / 64] & bit_of(fd)))
        return false;
    held[fd / 64] &= ~bit_of(fd);
    held_count--;
    return true;
}
