/* Last-level cache and data-TLB misses of a walk through memory, loads and stores apart. */
#include <anypapi.h>
#include <inttypes.h>
#include <stdio.h>

enum { EVENTS = 5, BYTES = 16 << 20, STRIDE = 4096 + 64 };

static volatile char memory[BYTES];

static int fail(void)
{
    (void)fprintf(stderr, "%s\n", anypapi_last_error());
    return 1;
}

int main(void)
{
    const anypapi_options options = {
        .size = sizeof options, .domain = ANYPAPI_USER, .flags = ANYPAPI_SKIP_UNAVAILABLE};
    anypapi_set *set = anypapi_open(
        "LLC-load-misses, LLC-store-misses, dTLB-load-misses, dTLB-store-misses, page-faults",
        &options);
    int64_t counts[EVENTS];

    if (!set || anypapi_start(set) < 0)
        return fail();
    for (size_t i = 0; i < BYTES; i += STRIDE)
        memory[i] = 1;
    /* These are other lines, so the stores have not brought them in. */
    for (size_t i = STRIDE / 2; i < BYTES; i += STRIDE)
        (void)memory[i];
    if (anypapi_stop(set, counts) < 0)
        return fail();

    for (size_t i = 0; i < EVENTS; i++) {
        anypapi_count_info info = {.size = sizeof info};

        if (anypapi_describe(set, i, &info) < 0)
            return fail();
        if (counts[i] == ANYPAPI_NO_COUNT)
            printf("%-18s unavailable: %s\n", info.name, info.reason);
        else
            printf("%-18s %" PRId64 "\n", info.name, counts[i]);
    }
    anypapi_close(set);
    return 0;
}
