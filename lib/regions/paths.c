/* A thread's call paths, found by parent and name. */
#include "lib/base/error.h"
#include "lib/regions/recorder.h"
#include <stdlib.h>
#include <string.h>

enum { FIRST_BUCKETS = 16 };

struct anp_path *anp_path_new(const struct anp_recorder *recorder, const char *name)
{
    const size_t count = recorder->column_count;
    const size_t size =
        sizeof(struct anp_path) + count * (sizeof(struct anp_path_column) + sizeof(int64_t));
    const size_t name_size = strlen(name) + 1;
    struct anp_path *path = malloc(size + name_size);

    if (!path)
        return NULL;
    explicit_bzero(path, size);
    path->number = -1;
    path->start = (int64_t *)&path->columns[count];
    path->name = path->literal = memcpy((char *)path + size, name, name_size);
    for (size_t i = 0; i < count; i++) {
        ANP_SET(path->columns[i].minimum, INT64_MAX);
        ANP_SET(path->columns[i].maximum, ANP_MISSING);
    }
    return path;
}

static uint32_t hash_of(const struct anp_path *parent, const char *name)
{
    return anp_hash_name(name) + (parent ? (uint32_t)parent->number * 2654435761U : 0);
}

static void add_to_bucket(struct anp_recorder *recorder, struct anp_path *path)
{
    struct anp_path **bucket = &recorder->buckets[path->hash & (recorder->bucket_count - 1)];

    path->same_bucket = *bucket;
    atomic_signal_fence(memory_order_seq_cst);
    *bucket = path;
}

/* The pointer to the path, or NULL. A prepared path has no parent. */
static struct anp_path **find(const struct anp_recorder *recorder, const struct anp_path *parent,
                              const char *name)
{
    const uint32_t hash = hash_of(parent, name);

    if (!recorder->buckets)
        return NULL;
    for (struct anp_path **link = &recorder->buckets[hash & (recorder->bucket_count - 1)]; *link;
         link = &(*link)->same_bucket)
        if ((*link)->hash == hash && (*link)->parent == parent && strcmp((*link)->name, name) == 0)
            return link;
    return NULL;
}

static bool make_room(struct anp_recorder *recorder)
{
    struct anp_path **const old = recorder->buckets;
    const size_t old_count = recorder->bucket_count;
    const size_t count = old_count ? 2 * old_count : FIRST_BUCKETS;

    if (recorder->path_count < old_count)
        return true;

    struct anp_path **buckets = calloc(count, sizeof(void *));
    if (!buckets)
        return false;
    recorder->buckets = buckets;
    recorder->bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        for (struct anp_path *path = old[i], *next; path; path = next) {
            next = path->same_bucket;
            add_to_bucket(recorder, path);
        }
    }
    free(old);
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
    if (recorder->path_count == ANYPAPI_MAX_REGIONS)
        return anp_fail(ANYPAPI_ELIMIT,
                        "the region \"%s\" is past the limit of %d distinct regions in a thread. "
                        "Use fewer names.",
                        name, ANYPAPI_MAX_REGIONS);
    return 0;
}

static int add_prepared(struct anp_recorder *recorder, const char *name)
{
    const int result = check_limits(recorder, name);

    if (result < 0)
        return result;

    struct anp_path *prepared = make_room(recorder) ? anp_path_new(recorder, name) : NULL;
    if (!prepared)
        return anp_fail_memory();
    prepared->hash = hash_of(NULL, name);
    add_to_bucket(recorder, prepared);
    recorder->path_count++;
    return 0;
}

/* The path that a begin would take now, a prepared path for it, or NULL. */
static struct anp_path **find_for_begin(const struct anp_recorder *recorder, const char *name)
{
    struct anp_path **link = find(recorder, recorder->current, name);

    return link || recorder->current->depth == ANYPAPI_MAX_REGION_DEPTH
               ? link
               : find(recorder, NULL, name);
}

int anp_path_prepare(struct anp_recorder *recorder, const char *name)
{
    sigset_t mask;

    if (find_for_begin(recorder, name))
        return 0;
    anp_pause_marks(&mask);

    const int result = add_prepared(recorder, name);
    anp_resume_marks(&mask);
    return result;
}

/* In this order, a longjmp from a signal handler can waste the path, but cannot hide its calls. */
static struct anp_path *use_prepared(struct anp_recorder *recorder, struct anp_path **link)
{
    struct anp_path *path = *link;

    *link = path->same_bucket;
    atomic_signal_fence(memory_order_seq_cst);
    path->parent = recorder->current;
    path->depth = path->parent->depth + 1;
    path->number = recorder->newest->number + 1;
    path->hash = hash_of(path->parent, path->name);
    atomic_store_explicit(&recorder->newest->next, path, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    recorder->newest = path;
    add_to_bucket(recorder, path);
    return path;
}

struct anp_path *anp_path_inside(struct anp_recorder *recorder, const char *name)
{
    struct anp_path **link;

    while (!(link = find_for_begin(recorder, name)))
        if (anp_path_prepare(recorder, name) < 0)
            return NULL;

    struct anp_path *path = (*link)->parent ? *link : use_prepared(recorder, link);
    if (anp_is_literal(name))
        path->literal = name;
    return path;
}

static bool is_open(const struct anp_recorder *recorder, const struct anp_path *path)
{
    const struct anp_path *open = recorder->current;

    while (open->depth > path->depth)
        open = open->parent;
    return open == path;
}

/* A path is newer than its parent, so the open ones stay in order. */
void anp_drop_closed_paths(struct anp_recorder *recorder)
{
    struct anp_path *next = ANP_GET(recorder->root->next);

    recorder->path_count = 0;
    for (size_t i = 0; i < recorder->bucket_count; i++) {
        for (struct anp_path **link = &recorder->buckets[i], *path; (path = *link);) {
            if (path->parent && !is_open(recorder, path)) {
                *link = path->same_bucket;
            } else {
                link = &path->same_bucket;
                recorder->path_count++;
            }
        }
    }
    memset(recorder->recent, 0, ANP_RECENT_PATHS * sizeof(void *));
    recorder->newest = recorder->root;
    for (struct anp_path *path; (path = next);) {
        next = ANP_GET(path->next);
        if (is_open(recorder, path)) {
            ANP_SET(recorder->newest->next, path);
            recorder->newest = path;
        } else {
            free(path);
        }
    }
    ANP_SET(recorder->newest->next, NULL);
}

void anp_free_lookups(struct anp_recorder *recorder)
{
    for (size_t i = 0; i < recorder->bucket_count; i++) {
        for (struct anp_path *path = recorder->buckets[i], *next; path; path = next) {
            next = path->same_bucket;
            if (!path->parent)
                free(path);
        }
    }
    free(recorder->recent);
    free(recorder->buckets);
    recorder->recent = recorder->buckets = NULL;
    recorder->bucket_count = 0;
}
