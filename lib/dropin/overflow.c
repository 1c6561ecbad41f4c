/* Overflow handlers, and the histograms of PAPI_profil(). */
#include "components.h"
#include "defaults.h"
#include <stdlib.h>

/*
 * libsde, PAPI's library for software-defined events, looks these up among all that the program
 * exports. It calls them when a counter changes or appears, so that it can overflow.
 */

#define EXPORTED __attribute__((visibility("default")))

EXPORTED void papi_sde_check_overflow_status(uint32_t counter, long long value);
EXPORTED int papi_sde_set_timer_for_overflow(void);

/* The installed PAPI's. NULL until an overflow is asked for, so a counter never loads PAPI. */
static _Atomic(void (*)(uint32_t, long long)) check_overflow;
static _Atomic(int (*)(void)) set_timer;

void papi_sde_check_overflow_status(uint32_t counter, long long value)
{
    void (*const theirs)(uint32_t, long long) = atomic_load(&check_overflow);

    if (theirs)
        theirs(counter, value);
}

int papi_sde_set_timer_for_overflow(void)
{
    int (*const theirs)(void) = atomic_load(&set_timer);

    return theirs ? theirs() : PAPI_OK;
}

static int find_hooks(const anypapi_papi_info *papi, void *data)
{
    (void)data;
    atomic_store(&check_overflow, ANPD_REAL(papi, papi_sde_check_overflow_status));
    atomic_store(&set_timer, ANPD_REAL(papi, papi_sde_set_timer_for_overflow));
    return 0;
}

/* Sends libsde's reports of its counters on to the installed PAPI, which watches for overflows. */
static void connect_sde_hooks(void)
{
    (void)anpd_with_papi(find_hooks, NULL);
}

enum { VECTOR_BITS = 64 };

struct anpd_profile {
    int flags;
    unsigned seed;
    int count;
    PAPI_sprofil_t regions[];
};

/* The amount to add to a bucket that holds `held`. */
static uint64_t sample_weight(struct anpd_profile *profile, uint64_t held, uint64_t periods)
{
    if ((profile->flags & PAPI_PROFIL_RANDOM) && rand_r(&profile->seed) % 4 == 0)
        return 0;
    if ((profile->flags & PAPI_PROFIL_COMPRESS) &&
        (uint64_t)(rand_r(&profile->seed) & 0xffff) < held)
        return 0;
    return profile->flags & PAPI_PROFIL_WEIGHTED ? periods : 1;
}

/* A full bucket stays full. */
#define FILL_BUCKET(type)                                                                          \
    do {                                                                                           \
        if (index < region->pr_size / sizeof(type)) {                                              \
            const uint64_t held = ((type *)region->pr_base)[index];                                \
            const uint64_t sum = held + sample_weight(profile, held, periods);                     \
            ((type *)region->pr_base)[index] = sum == (type)sum ? (type)sum : (type)-1;            \
        }                                                                                          \
    } while (0)

static bool add_to_region(struct anpd_profile *profile, const PAPI_sprofil_t *region,
                          uintptr_t address, uint64_t periods)
{
    const bool takes_the_rest = !region->pr_off && region->pr_scale == 2;
    const size_t width = (size_t)(profile->flags & PAPI_PROFIL_BUCKETS) / 4;
    uint64_t index = 0;

    if (!takes_the_rest &&
        __builtin_mul_overflow(address - (uintptr_t)region->pr_off, region->pr_scale, &index))
        return false;
    index >>= 17;
    if (width == sizeof(uint16_t))
        FILL_BUCKET(uint16_t);
    else if (width == sizeof(uint32_t))
        FILL_BUCKET(uint32_t);
    else
        FILL_BUCKET(uint64_t);
    return index < region->pr_size / width;
}

static void deliver(const anypapi_overflow *overflow, void *data)
{
    const struct anpd_set *set = data;
    struct anpd_profile *profile = set->members[overflow->index].profile;
    const uintptr_t address = (uintptr_t)overflow->address;

    if (!profile) {
        set->handler(set->handle, overflow->address, (long long)(1ULL << overflow->index),
                     overflow->context);
        return;
    }
    for (int i = 0; i < profile->count; i++)
        if (address >= (uintptr_t)profile->regions[i].pr_off &&
            add_to_region(profile, &profile->regions[i], address, overflow->periods))
            return;
}

int anpd_arm_overflow(struct anpd_set *set, size_t position, int threshold, bool on_timer)
{
    anypapi_count_info about = {.size = sizeof about};
    int result = anypapi_describe(set->counters, position, &about);

    if (result < 0)
        return result;
    if (about.backend == ANYPAPI_BACKEND_PAPI)
        connect_sde_hooks();
    if (!on_timer && about.terms <= 1) {
        result = anypapi_on_overflow(set->counters, position, threshold, 0, deliver, set);
        /* These come from a counter that cannot interrupt. */
        if (result != ANYPAPI_ENOTSUP && result != ANYPAPI_EUNAVAILABLE)
            return result;
    }
    return anypapi_on_overflow(set->counters, position, threshold, anpd_timer_ns(), deliver, set);
}

/* Takes `profile`, which is NULL for a handler, if it succeeds. */
static int set_threshold(struct anpd_set *set, int code, int threshold, bool on_timer,
                         struct anpd_profile *profile)
{
    const int position = anpd_set_position(set, code);

    if (position < 0)
        return anpd_fail(PAPI_ENOEVNT, "event %#x is not in event set %d. Add it first.",
                         (unsigned)code, set->handle);

    struct anpd_member *member = &set->members[position];
    if (threshold < 0 || (threshold == 0 && !member->threshold))
        return anpd_fail(PAPI_EINVAL, "the threshold must be above 0, or 0 to end an earlier one.");
    if (!profile && threshold && position >= VECTOR_BITS)
        return anpd_fail(PAPI_ECOUNT, "only the first %d events of a set fit the overflow vector.",
                         VECTOR_BITS);

    const int result = anpd_translate(
        threshold ? anpd_arm_overflow(set, (size_t)position, threshold, on_timer)
                  : anypapi_on_overflow(set->counters, (size_t)position, 0, 0, NULL, NULL));
    if (result == PAPI_OK) {
        free(member->profile);
        member->profile = profile;
        member->threshold = threshold;
        member->on_timer = on_timer;
    }
    return result;
}

int PAPI_overflow(int set, int code, int threshold, int flags, PAPI_overflow_handler_t handler)
{
    struct anpd_set *found;
    int result = anpd_set_find_stopped(set, &found);

    if (result == PAPI_OK && threshold > 0 && !handler)
        result = anpd_fail_null("the handler");
    if (result == PAPI_OK)
        result = set_threshold(found, code, threshold, flags & PAPI_OVERFLOW_FORCE_SW, NULL);
    if (result == PAPI_OK && threshold > 0)
        found->handler = handler;
    return result;
}

int PAPI_get_overflow_event_index(int set, long long vector, int *positions, int *count)
{
    struct anpd_set *found;
    int filled = 0;

    if (!vector || !positions || !count || *count < 1)
        return anpd_fail(PAPI_EINVAL, "pass the handler's vector, an array and its length.");

    const int result = anpd_set_find(set, &found);
    if (result < 0)
        return result;
    if (!found->count)
        return anpd_fail(PAPI_EINVAL, "event set %d has no events.", set);
    for (int i = 0; i < found->count && i < VECTOR_BITS && filled < *count; i++)
        if ((unsigned long long)vector >> i & 1)
            positions[filled++] = i;
    *count = filled;
    return PAPI_OK;
}

static int check_profile(const PAPI_sprofil_t *regions, int count, int flags)
{
    const int buckets = flags & PAPI_PROFIL_BUCKETS;

    if (flags & (PAPI_PROFIL_DATA_EAR | PAPI_PROFIL_INST_EAR))
        return anpd_fail(PAPI_ENOSUPP, "only Itanium has event address registers.");
    if (flags < 0 || flags >= PAPI_PROFIL_DATA_EAR || (buckets & (buckets - 1)))
        return anpd_fail(PAPI_EINVAL, "the flags %#x are not PAPI_PROFIL_* with one bucket size.",
                         (unsigned)flags);
    if (!regions || count < 1)
        return anpd_fail(PAPI_EINVAL, "a profile needs at least one region.");
    for (int i = 0; i < count; i++)
        if (!regions[i].pr_base)
            return anpd_fail_null("a profile's buckets");
    return PAPI_OK;
}

static int highest_first(const void *left, const void *right)
{
    const uintptr_t first = (uintptr_t)((const PAPI_sprofil_t *)left)->pr_off;
    const uintptr_t second = (uintptr_t)((const PAPI_sprofil_t *)right)->pr_off;

    return (first < second) - (first > second);
}

int PAPI_sprofil(PAPI_sprofil_t *regions, int count, int set, int code, int threshold, int flags)
{
    struct anpd_set *found;
    int result = anpd_set_find_stopped(set, &found);

    if (result < 0)
        return result;
    if (threshold <= 0)
        return set_threshold(found, code, threshold, false, NULL);
    result = check_profile(regions, count, flags);
    if (result < 0)
        return result;

    struct anpd_profile *profile = malloc(sizeof *profile + (size_t)count * sizeof *regions);
    if (!profile)
        return anpd_fail_memory();
    profile->flags = flags & PAPI_PROFIL_BUCKETS ? flags : flags | PAPI_PROFIL_BUCKET_16;
    profile->seed = 1;
    profile->count = count;
    memcpy(profile->regions, regions, (size_t)count * sizeof *regions);
    qsort(profile->regions, (size_t)count, sizeof *regions, highest_first);
    result = set_threshold(found, code, threshold, flags & PAPI_PROFIL_FORCE_SW, profile);
    if (result < 0)
        free(profile);
    return result;
}

int PAPI_profil(void *buckets, unsigned bytes, vptr_t offset, unsigned scale, int set, int code,
                int threshold, int flags)
{
    return PAPI_sprofil(&(PAPI_sprofil_t){buckets, bytes, offset, scale}, 1, set, code, threshold,
                        flags);
}
