#include "hl.h"
#include "lib/base/array.h"
#include <errno.h>
#include <stdlib.h>

/* What the calls of about one length have counted of an event, and in how much running time. */
struct rate {
    int length;
    double count, nanoseconds;
    double remainder; /* of the estimates so far */
};

struct rates {
    struct rate *by_length;
    size_t count;
};

struct anpd_hl_region {
    const char *name;
    struct anpd_hl_region *branches[2];
    struct rates events[];
};

/* A logarithm of the call's running time, in steps of about a tenth. */
static int length_of(const struct anpd_hl_record *record)
{
    const uint64_t nanoseconds = (uint64_t)record->running_ns + 8;
    const int shift = 60 - __builtin_clzll(nanoseconds);

    return 8 * shift + (int)(nanoseconds >> shift);
}

static struct rate *nearest(const struct rates *rates, int length)
{
    struct rate *best = NULL;

    for (size_t i = 0; i < rates->count; i++)
        if (!best || abs(rates->by_length[i].length - length) < abs(best->length - length))
            best = &rates->by_length[i];
    return best;
}

/* Where the region is, or belongs. The bits of a hash choose the branches, which keeps the tree
 * low. */
static struct anpd_hl_region **place_of(struct anpd_hl_region **place, const char *name)
{
    uint64_t hash = 0;

    for (const char *at = name; *at; at++)
        hash = (hash + (unsigned char)*at) * UINT64_C(0x9e3779b97f4a7c15);
    for (; *place && strcmp((*place)->name, name) != 0; hash <<= 1)
        place = &(*place)->branches[hash >> 63];
    return place;
}

static struct anpd_hl_region *find_region(const struct anpd_hl_rates *rates, const char *name)
{
    struct anpd_hl_region *root = rates->by_name;

    return *place_of(&root, name);
}

static struct anpd_hl_region *add_region(struct anpd_hl_rates *rates, const char *name)
{
    struct anpd_hl_region *region =
        anp_allocate(sizeof *region + anpd_hl_settings.event_count * sizeof *region->events);

    if (!region)
        return NULL;
    region->name = name;
    *place_of(&rates->by_name, name) = region;
    return region;
}

static int learn(struct anpd_hl_rates *rates, const struct anpd_hl_record *record)
{
    struct anpd_hl_region *region = find_region(rates, record->name);
    const int length = length_of(record);

    if (!region && !(region = add_region(rates, record->name)))
        return ENOMEM;
    for (size_t i = 0; i < anpd_hl_settings.event_count; i++) {
        const int64_t count = record->values[ANPD_HL_EVENTS + i];
        struct rates *known = &region->events[i];
        struct rate *rate = nearest(known, length);

        if (count == ANP_MISSING || count == ANPD_HL_NO_TURN)
            continue;
        if (!rate || rate->length != length)
            rate = anp_append(&known->by_length, &known->count, sizeof *rate);
        if (!rate)
            return ENOMEM;
        rate->length = length;
        rate->count += (double)count;
        rate->nanoseconds += (double)record->running_ns;
    }
    return 0;
}

int anpd_hl_learn_rates(struct anpd_hl_rates *rates, struct anpd_spool *spool, int64_t *index)
{
    int64_t buffer[ANPD_HL_WORDS(&anpd_hl_settings)];
    const int64_t end = anpd_spool_count(spool);

    for (; *index < end; ++*index) {
        const struct anpd_hl_record *record = anpd_spool_load(spool, *index, buffer);
        const int64_t kind = atomic_load_explicit(&record->kind, memory_order_acquire);

        if (kind == ANPD_HL_THREAD)
            break;
        if (kind == ANPD_HL_FINISHED && record->running_ns > 0 && learn(rates, record) != 0)
            return ENOMEM;
    }
    return 0;
}

/* The fraction goes on to the next call, or a rare event would vanish from the total. */
static int64_t estimate(struct rate *rate, const struct anpd_hl_record *record)
{
    const double count =
        rate->count / rate->nanoseconds * (double)record->running_ns + rate->remainder;

    if (count < -0x1p62 || count > 0x1p62)
        return ANP_MISSING;
    if (record->kind == ANPD_HL_FINISHED)
        rate->remainder = count - (double)(int64_t)count;
    return (int64_t)count;
}

int64_t anpd_hl_value(const struct anpd_hl_rates *rates, const char *name,
                      const struct anpd_hl_record *record, size_t value)
{
    if (record->values[value] != ANPD_HL_NO_TURN)
        return record->values[value];

    const size_t event = value - ANPD_HL_EVENTS;
    for (; rates && !anpd_hl_settings.events[event].instant; rates = rates->wider) {
        const struct anpd_hl_region *region = find_region(rates, name);
        struct rate *rate = region ? nearest(&region->events[event], length_of(record)) : NULL;

        if (rate)
            return estimate(rate, record);
    }
    return ANP_MISSING;
}
