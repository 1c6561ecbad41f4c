/* subsystem:name, by its id in tracefs. A pattern such as syscalls:sys_enter_* is the sum of the
 * tracepoints that match it. */
#include "lib/base/sysfile.h"
#include "lib/base/text.h"
#include "lib/names/forms.h"
#include <fnmatch.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdio.h>

static const char *const roots[] = {"/sys/kernel/tracing/events",
                                    "/sys/kernel/debug/tracing/events"};

/* The first root that can be read, or NULL with the reason as a negative errno. */
static const char *find_root(int *error)
{
    *error = -ENOENT;
    /* Reading tracefs takes rights, so nothing that is found out there may be remembered. */
    anp_change_count++;
    for (size_t i = 0; i < ANP_LENGTH(roots); i++) {
        char path[PATH_MAX];
        char text[2];

        (void)snprintf(path, sizeof path, "%s/header_page", roots[i]);

        const int result = anp_read_text(path, text, sizeof text);
        if (result == 0)
            return roots[i];
        if (i == 0 || anp_lacks_resources(result))
            *error = result;
    }
    return NULL;
}

/* Subsystems are in lower case, which tells them from misspelt native events. */
static int fail_without_tracefs(const char *name, int error)
{
    if (anp_lacks_resources(error))
        return anp_fail_system(-error, "read", "tracefs");
    if (name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_*?")] != ':')
        return ANP_OTHER_FORM;
    if (error == -EACCES)
        return anp_fail(ANYPAPI_EPERM, "it may be a tracepoint, but this user cannot read tracefs. "
                                       "Run as root, or let the user read /sys/kernel/tracing.");
    return anp_fail(ANYPAPI_EUNAVAILABLE,
                    "it may be a tracepoint, but tracefs is not mounted. Run \"sudo mount -t "
                    "tracefs nodev /sys/kernel/tracing\".");
}

static int read_id(const char *root, const char *name, bool lower_case, uint64_t *id)
{
    char path[PATH_MAX];
    char text[32];

    (void)snprintf(path, sizeof path, "%s/%s/id", root, name);
    for (char *at = path + strlen(root); *at; at++) {
        if (*at == ':')
            *at = '/';
        else if (lower_case && *at >= 'A' && *at <= 'Z')
            *at = (char)(*at - 'A' + 'a');
    }

    const int result = anp_read_text(path, text, sizeof text);
    return result == 0 && !anp_parse_unsigned(text, 10, id) ? -ENOENT : result;
}

struct search {
    const char *root, *pattern;
    const struct anp_lookup *lookup;
    struct anp_event **event;
};

static int add_if_matching(const anypapi_entry *entry, void *data)
{
    const struct search *search = data;
    uint64_t id = 0;

    if (fnmatch(search->pattern, entry->name, FNM_CASEFOLD) != 0)
        return 0;

    /* Some of ftrace's own entries have no id. */
    const int found = read_id(search->root, entry->name, false, &id);
    if (found < 0)
        return found == -ENOENT ? 0 : fail_without_tracefs(entry->name, found);

    const struct anp_term term = anp_term_of(PERF_TYPE_TRACEPOINT, id, search->lookup);
    const int result = *search->event ? 0 : anp_event_new(ANYPAPI_KIND_TRACEPOINT, search->event);
    return result < 0 ? result : anp_event_add_term(search->event, &term, entry->name);
}

static int resolve_pattern(const char *root, const char *pattern, const struct anp_lookup *lookup,
                           struct anp_event **event)
{
    int result =
        anp_list_tracepoints(add_if_matching, &(struct search){root, pattern, lookup, event});

    if (result == 0 && !*event)
        return anp_fail(ANYPAPI_ENAME, "no tracepoint matches it. \"anypapi list\" shows them.");
    if (result == 0)
        result = anp_write_out_sum(*event);
    return result != 0 ? result : anp_describe_as(*event, lookup, "The sum of kernel tracepoints");
}

int anp_resolve_tracepoint(const char *name, const struct anp_lookup *lookup,
                           struct anp_event **event)
{
    const char *colon = strchr(name, ':');
    uint64_t id = 0;
    int result = 0;

    if (!colon || colon == name || !colon[1] || strchr(colon + 1, ':') || strpbrk(name, "./="))
        return ANP_OTHER_FORM;

    const char *root = find_root(&result);
    if (!root)
        return fail_without_tracefs(name, result);
    if (strpbrk(name, "*?["))
        return resolve_pattern(root, name, lookup, event);
    result = read_id(root, name, false, &id);
    if (result == -ENOENT)
        result = read_id(root, name, true, &id);
    if (result < 0)
        return result == -EACCES || anp_lacks_resources(result) ? fail_without_tracefs(name, result)
                                                                : ANP_OTHER_FORM;

    const struct anp_term term = anp_term_of(PERF_TYPE_TRACEPOINT, id, lookup);
    result = anp_event_of_term(ANYPAPI_KIND_TRACEPOINT, &term, name, event);
    return result < 0 ? result : anp_describe_as(*event, lookup, "A kernel tracepoint");
}

static int list_subsystem(const char *root, const char *subsystem, anypapi_visitor visit,
                          void *data)
{
    char path[PATH_MAX];
    struct dirent **entries;
    int result = 0;

    (void)snprintf(path, sizeof path, "%s/%s", root, subsystem);

    const int count = anp_list_directory(path, &entries);
    for (int i = 0; result == 0 && i < count; i++) {
        char name[2 * NAME_MAX + 2];

        (void)snprintf(name, sizeof name, "%s:%s", subsystem, entries[i]->d_name);
        if (entries[i]->d_type == DT_DIR)
            result = anp_visit(visit, data, ANYPAPI_KIND_TRACEPOINT, name, "A kernel tracepoint",
                               subsystem);
    }
    anp_free_entries(entries, count);
    return anp_lacks_resources(count) ? anp_fail_system(-count, "list", path) : result;
}

int anp_list_tracepoints(anypapi_visitor visit, void *data)
{
    struct dirent **entries = NULL;
    int count = 0;
    int result = 0;
    const char *root = find_root(&count);

    if (root)
        count = anp_list_directory(root, &entries);
    for (int i = 0; root && result == 0 && i < count; i++)
        result = list_subsystem(root, entries[i]->d_name, visit, data);
    anp_free_entries(entries, root ? count : 0);
    return anp_lacks_resources(count) ? anp_fail_system(-count, "list", "tracefs") : result;
}
