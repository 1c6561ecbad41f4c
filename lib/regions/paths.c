/* A thread's call paths, found by parent and name. */
#include "lib/base/error.h"
#include "lib/regions/recorder.h"
#include <stdlib.h>
#include <string.h>

enum { FIRST_BUCKETS = 16, NAME_BUCKETS = 1024 };

/* Callers may keep a name for good, while the paths of exited threads are freed. */
struct name {
    struct name *next;
    char text[];
};

static _Atomic(struct name *) names[NAME_BUCKETS];

/* FNV-1a. */
uint32_t anp_hash_name(const char *name)
{
    uint32_t hash = 2166136261U;

    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 16777619U;
    return hash;
}

/* Two threads may add the same name at once, which does no harm. */
static const char *keep_name(const char *text)
{
    _Atomic(struct name *) *bucket = &names[anp_hash_name(text) % NAME_BUCKETS];
    const size_t size = strlen(text) + 1;

    for (const struct name *known = atomic_load(bucket); known; known = known->next)
        if (strcmp(known->text, text) == 0)
            return known->text;

    struct name *name = malloc(sizeof *name + size);
    if (!name)
        return NULL;
    memcpy(name->text, text, size);
    name->next = atomic_load(bucket);
    while (!atomic_compare_exchange_weak(bucket, &name->next, name))
        continue;
    return name->text;
}

struct anp_path *anp_path_new(const struct anp_recorder *recorder, struct anp_path *parent,
                              const char *name)
{
    const size_t count = recorder->column_count;
    const char *kept = keep_name(name);
    const size_t size =
        sizeof(struct anp_path) + count * (sizeof(struct anp_path_column) + sizeof(int64_t));
    struct anp_path *path = kept ? malloc(size) : NULL;

    if (!path)
        return NULL;
    explicit_bzero(path, size);
    path->parent = parent;
    path->depth = parent ? parent->depth + 1 : 0;
    path->number = parent ? recorder->newest->number + 1 : -1;
    path->start = (int64_t *)&path->columns[count];
    path->name = kept;
    for (size_t i = 0; i < count; i++) {
        ANP_SET(path->columns[i].minimum, INT64_MAX);
        ANP_SET(path->columns[i].maximum, ANP_MISSING);
    }
    return path;
}

static void add_to_bucket(struct anp_recorder *recorder, struct anp_path *path)
{
    struct anp_path **bucket = &recorder->buckets[path->hash & (recorder->bucket_count - 1)];

    path->same_bucket = *bucket;
    *bucket = path;
}

static bool make_room(struct anp_recorder *recorder)
{
    const size_t count = recorder->bucket_count ? 2 * recorder->bucket_count : FIRST_BUCKETS;

    if (recorder->newest->number + 1 < (int32_t)recorder->bucket_count)
        return true;

    struct anp_path **buckets = calloc(count, sizeof(void *));
    if (!buckets)
        return false;
    free(recorder->buckets);
    recorder->buckets = buckets;
    recorder->bucket_count = count;
    for (struct anp_path *path = recorder->root; (path = ANP_GET(path->next));)
        add_to_bucket(recorder, path);
    return true;
}

static int check_limits(const struct anp_recorder *recorder, const char *name)
{
    if (!*name)
        return anp_fail(ANYPAPI_EINVAL, "a region's name must not be empty.");
    if (strlen(name) > ANYPAPI_MAX_NAME)
        return anp_fail(ANYPAPI_ELIMIT, "the region \"%.40s...\" is past the limit of %d bytes.",
                        name, ANYPAPI_MAX_NAME);
    if (recorder->current->depth == ANYPAPI_MAX_REGION_DEPTH)
        return anp_fail(ANYPAPI_ELIMIT,
                        "the region \"%s\" is past the limit of %d nested regions. Is an end "
                        "missing?",
                        name, ANYPAPI_MAX_REGION_DEPTH);
    if (recorder->newest->number + 1 == ANYPAPI_MAX_REGIONS)
        return anp_fail(ANYPAPI_ELIMIT,
                        "the region \"%s\" is past the limit of %d distinct regions in a thread. "
                        "Use fewer names.",
                        name, ANYPAPI_MAX_REGIONS);
    return 0;
}

static struct anp_path *add_path(struct anp_recorder *recorder, const char *name, uint32_t hash)
{
    if (check_limits(recorder, name) < 0)
        return NULL;

    struct anp_path *path =
        make_room(recorder) ? anp_path_new(recorder, recorder->current, name) : NULL;
    if (!path) {
        (void)anp_fail_memory();
        return NULL;
    }
    path->hash = hash;
    add_to_bucket(recorder, path);
    atomic_store_explicit(&recorder->newest->next, path, memory_order_release);
    recorder->newest = path;
    return path;
}

struct anp_path *anp_path_inside(struct anp_recorder *recorder, const char *name)
{
    const struct anp_path *parent = recorder->current;
    const uint32_t hash = anp_hash_name(name) + (uint32_t)parent->number * 2654435761U;
    struct anp_path *path =
        recorder->buckets ? recorder->buckets[hash & (recorder->bucket_count - 1)] : NULL;
    sigset_t mask;

    for (; path; path = path->same_bucket)
        if (path->hash == hash && path->parent == parent && strcmp(path->name, name) == 0)
            return path;
    anp_pause_marks(&mask);
    path = add_path(recorder, name, hash);
    anp_resume_marks(&mask);
    return path;
}
