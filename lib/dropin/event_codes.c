/* From names to codes and back, and whether an event can be counted. */
#include "components.h"
#include "defaults.h"
#include "events.h"
#include "lib/base/text.h"
#include <stdlib.h>

enum { BUCKETS = 1024, CHUNK = 512, CHUNKS = 8192 };

/* PAPI 7.3 added these after the others. Only an installed PAPI that defines them counts them. */
static const anypapi_entry presets_of_7_3[ANPD_MOST_PRESETS - PAPI_END_idx] = {
    {.name = "PAPI_HP_OPS",
     .label = "HP operations",
     .description = "Floating-point operations in half precision",
     .categories = "INS,FP"},
    {.name = "PAPI_VEC_HP",
     .label = "HP vector instructions",
     .description = "Vector instructions in half precision",
     .categories = "INS,FP"},
};

typedef _Atomic(struct anpd_event *) event_pointer;

/* Events are only ever added, so finding one takes no lock, even in an overflow handler. */
event_pointer anpd_presets[ANPD_MOST_PRESETS];
static event_pointer buckets[BUCKETS];
static _Atomic(event_pointer *) chunks[CHUNKS];
static int natives;

static struct anpd_event *new_event(const char *name, const char *label, const char *description)
{
    const size_t size = strlen(name) + strlen(label) + (description ? strlen(description) : 0) + 3;
    struct anpd_event *event = calloc(1, sizeof *event + size);

    if (event) {
        char *end = stpcpy(event->name, name) + 1;

        event->label = end;
        end = stpcpy(end, label) + 1;
        if (description)
            event->description = memcpy(end, description, strlen(description));
    }
    return event;
}

static event_pointer *bucket_of(const char *name)
{
    return &buckets[anp_hash_letters(name) % BUCKETS];
}

static struct anpd_event *find_spelling(const char *name)
{
    struct anpd_event *event = atomic_load(bucket_of(name));

    while (event && strcmp(event->name, name) != 0)
        event = event->same_hash;
    return event;
}

/* With the lock held. */
static void add_spelling(struct anpd_event *event)
{
    event->same_hash = atomic_load(bucket_of(event->name));
    atomic_store(bucket_of(event->name), event);
}

static unsigned parse_categories(const char *list)
{
    static const char *const names[] = {"MSC",  "INS", "IDL", "BR", "CND", "MEM",
                                        "CACH", "L1",  "L2",  "L3", "TLB", "FP"};
    unsigned bits = 0;

    /* No name is part of another. */
    for (size_t i = 0; i < ANP_LENGTH(names); i++)
        if (strstr(list, names[i]))
            bits |= (unsigned)PAPI_PRESET_BIT_MSC << i;
    return bits;
}

struct preset_search {
    const char *name; /* or NULL, to find `wanted` */
    int wanted;
    int index;
    struct anpd_event *found;
};

static int consider_preset(const anypapi_entry *entry, void *data)
{
    struct preset_search *search = data;

    if (++search->index >= anpd_preset_count() ||
        (search->name ? strcasecmp(entry->name, search->name) != 0
                      : search->index != search->wanted))
        return 0;
    search->found = new_event(entry->name, entry->label, entry->description);
    if (search->found) {
        search->found->code = PAPI_PRESET_MASK | search->index;
        search->found->categories = parse_categories(entry->categories);
    }
    return 1;
}

/* Leaves `event` alone if there is no such preset. */
static int find_preset(const char *name, int index, struct anpd_event **event)
{
    struct preset_search search = {name, index, -1, NULL};
    int result = anypapi_list(ANYPAPI_KIND_PRESET, consider_preset, &search);

    for (size_t i = 0; result == 0 && i < ANP_LENGTH(presets_of_7_3); i++)
        result = consider_preset(&presets_of_7_3[i], &search);
    if (!search.found)
        return result > 0 ? anpd_fail_memory() : anpd_translate(result);
    anp_lock();
    *event = atomic_load(&anpd_presets[search.index]);
    if (*event) {
        free(search.found);
    } else {
        *event = search.found;
        add_spelling(*event);
        atomic_store(&anpd_presets[search.index], *event);
    }
    anp_unlock();
    return PAPI_OK;
}

int anpd_event_by_code(int code, struct anpd_event **event)
{
    const int index = code & PAPI_UE_AND_MASK;
    /* Programs name presets in static initialisers, and in reports after the shutdown. */
    const bool may_exist = IS_PRESET(code) || PAPI_is_initialized();
    int result = PAPI_OK;

    *event = NULL;
    if (!may_exist)
        return anpd_fail(PAPI_ENOEVNT, "only presets have codes before PAPI_library_init.");
    if (IS_PRESET(code) && index < anpd_preset_count()) {
        *event = atomic_load(&anpd_presets[index]);
        if (!*event)
            result = find_preset(NULL, index, event);
    } else if (index / CHUNK < CHUNKS) {
        event_pointer *chunk = atomic_load(&chunks[index / CHUNK]);

        *event = chunk ? atomic_load(&chunk[index % CHUNK]) : NULL;
    }
    if (result < 0 || (*event && (*event)->code == code))
        return result;
    return anpd_fail(PAPI_ENOEVNT,
                     "no event has the code %#x. Get one from PAPI_event_name_to_code.",
                     (unsigned)code);
}

struct anpd_event *anpd_event_intern(const char *name, int code_mask)
{
    struct anpd_event *event = find_spelling(name);

    if (event || natives == CHUNK * CHUNKS)
        return event;

    event_pointer *chunk = atomic_load(&chunks[natives / CHUNK]);
    if (!chunk)
        chunk = calloc(CHUNK, sizeof *chunk);
    atomic_store(&chunks[natives / CHUNK], chunk);
    event = chunk ? new_event(name, "", NULL) : NULL;
    if (event) {
        event->code = code_mask | natives;
        atomic_store(&chunk[natives++ % CHUNK], event);
        add_spelling(event);
    }
    return event;
}

int anpd_event_enter(const char *name, struct anpd_event **event)
{
    anp_lock();
    *event = anpd_event_intern(name, PAPI_NATIVE_MASK);
    anp_unlock();
    return *event ? PAPI_OK : anpd_fail_memory();
}

int anpd_event_recall(const char *name, struct anpd_event **event)
{
    int result = anpd_require_init();

    *event = NULL;
    if (result < 0)
        return result;
    if (!name || !name[0])
        return anpd_fail(PAPI_EINVAL, "the event's name must not be NULL or empty.");
    if (strnlen(name, ANYPAPI_MAX_NAME + 1) > ANYPAPI_MAX_NAME)
        return anpd_fail(PAPI_ENOEVNT, "the name \"%.32s...\" is past the limit of %d bytes.", name,
                         ANYPAPI_MAX_NAME);
    *event = find_spelling(name);
    if (*event && IS_PRESET((*event)->code) &&
        ((*event)->code & PAPI_PRESET_AND_MASK) >= anpd_preset_count())
        return anpd_fail(PAPI_ENOEVNT, "%s is newer than the program's papi.h.", name);
    if (!(*event && IS_PRESET((*event)->code)) && strncasecmp(name, "PAPI_", 5) == 0)
        result = find_preset(name, 0, event);
    if (result == PAPI_OK && !*event) {
        /* Listing them gives the user's events their kind of code. A bad file fails only them. */
        (void)anpd_first_user_event(event);
        *event = find_spelling(name);
    }
    return result;
}

static int stop_listing(const anypapi_entry *entry, void *data)
{
    (void)entry;
    (void)data;
    return 1;
}

/* An event that needs a unit mask has a code without one, by which its masks are enumerated. */
static bool lacks_only_a_mask(const char *name)
{
    const char *colon = strrchr(name, ':');

    return (!colon || (colon > name && colon[-1] == ':')) &&
           anypapi_list_masks(name, stop_listing, NULL) > 0;
}

static int look_up(const char *name, struct anpd_event **event)
{
    const uint64_t circumstances = anpd_circumstances();
    int result = anpd_fail_if_unknown(name, circumstances);

    if (result < 0)
        return anpd_translate(result);

    anp_local.wants_no_cause = !anpd_explains();
    anypapi_event *definition = anpd_resolve(name);
    anp_local.wants_no_cause = false;

    anypapi_event_info about = {.size = sizeof about};
    result = definition ? anypapi_event_describe(definition, &about) : anypapi_last_code();
    anypapi_event_free(definition);
    if (about.kind == ANYPAPI_KIND_COMPONENT || (result == ANYPAPI_ENAME && strchr(name, ' '))) {
        const int found = anpd_find_in_components(name, event);

        if (found < 0 || *event)
            return found;
    }
    if (result >= 0 || lacks_only_a_mask(name))
        return anpd_event_enter(name, event);
    anpd_note_unknown(name, circumstances, result);
    return anpd_translate(result);
}

int PAPI_event_name_to_code(const char *name, int *code)
{
    struct anpd_event *event;
    int result = code ? anpd_event_recall(name, &event) : anpd_fail_null("the pointer to the code");

    if (result == PAPI_OK && !event)
        result = look_up(name, &event);
    if (result == PAPI_OK)
        *code = event->code;
    return result;
}

int PAPI_event_code_to_name(int code, char *name)
{
    struct anpd_event *event;
    const int result = name ? anpd_event_by_code(code, &event) : anpd_fail_null("the name's array");

    if (result < 0)
        return result;
    anpd_copy(name, PAPI_MAX_STR_LEN, event->name);
    if (strlen(event->name) >= PAPI_MAX_STR_LEN)
        return anpd_fail(PAPI_EBUF,
                         "\"%s\" is longer than PAPI_MAX_STR_LEN. Use "
                         "PAPI_get_event_info.",
                         event->name);
    return PAPI_OK;
}

int PAPI_get_event_component(int code)
{
    struct anpd_event *event;
    const int result = anpd_event_by_code(code, &event);

    return result < 0 ? result : anpd_component_of(event->name);
}

static int query(struct anpd_event *event)
{
    const int component = anpd_component_for_counting(event->name);

    return component < 0 ? component : anpd_translate(anpd_require_available(event));
}

int PAPI_query_event(int code)
{
    struct anpd_event *event;
    const int result = anpd_event_by_code(code, &event);

    if (result == PAPI_OK && !PAPI_is_initialized())
        return anpd_fail(PAPI_ENOEVNT, "no event is available before PAPI_library_init.");
    return result < 0 ? result : query(event);
}

int PAPI_query_named_event(const char *name)
{
    struct anpd_event *event;
    int result = anpd_event_recall(name, &event);

    if (result == PAPI_OK && !event && (result = anpd_component_for_counting(name)) >= 0)
        result = look_up(name, &event);
    return result < 0 ? result : query(event);
}
