#include "lib/names/sysfs_terms.h"
#include "lib/base/pmus.h"
#include "lib/base/sysfile.h"
#include "lib/base/text.h"
#include "lib/names/forms.h"
#include <limits.h>
#include <stdio.h>

enum { TEXT_BYTES = ANYPAPI_MAX_NAME + 1 };

/* 1 if it was read, 0 if there is none, or an error. */
static int read_file(const char *pmu, const char *directory, const char *name, const char *suffix,
                     char *text)
{
    char path[PATH_MAX];

    if (!name[0] || name[0] == '.' || strchr(name, '/'))
        return 0;
    (void)snprintf(path, sizeof path, ANP_PMU_ROOT "/%s/%s/%s%s", pmu, directory, name, suffix);

    const int result = anp_read_text(path, text, TEXT_BYTES);
    return anp_lacks_resources(result) ? anp_fail_system(-result, "read", path) : result == 0;
}

bool anp_sysfs_is_event_file(const char *file)
{
    static const char *const suffixes[] = {".scale", ".unit", ".per-pkg", ".snapshot"};
    const char *dot = strrchr(file, '.');

    for (size_t i = 0; dot && i < ANP_LENGTH(suffixes); i++)
        if (strcmp(dot, suffixes[i]) == 0)
            return false;
    return true;
}

/* Corrects the letter case of `name` to that of the file. Returns as read_file(). */
static int find_file(const char *pmu, const char *directory, char *name, char *text)
{
    char path[PATH_MAX];
    struct dirent **entries;
    int found = anp_sysfs_is_event_file(name) ? read_file(pmu, directory, name, "", text) : 0;

    if (found != 0 || !anp_sysfs_is_event_file(name))
        return found;
    (void)snprintf(path, sizeof path, ANP_PMU_ROOT "/%s/%s", pmu, directory);

    const int count = anp_list_directory(path, &entries);
    for (int i = 0; found == 0 && i < count; i++) {
        if (anp_same_letters(entries[i]->d_name, name)) {
            memcpy(name, entries[i]->d_name, strlen(name));
            found = read_file(pmu, directory, name, "", text);
        }
    }
    anp_free_entries(entries, count);
    return anp_lacks_resources(count) ? anp_fail_system(-count, "list", path) : found;
}

static int config_index(const char *name)
{
    static const char *const names[] = {"config", "config1", "config2"};

    for (size_t i = 0; i < ANP_LENGTH(names); i++)
        if (anp_same_letters(name, names[i]))
            return (int)i;
    return -1;
}

/* A format such as "config:0-7,32-35" takes the value's bits from the lowest up. */
static int place_bits(const char *term, char *format, uint64_t value, struct anp_sysfs_event *event)
{
    const int index = config_index(strsep(&format, ":"));
    uint64_t rest = value;

    do {
        char *range = index < 0 ? NULL : strsep(&format, ",");
        const char *low_text = range ? strsep(&range, "-") : "";
        uint64_t low = 0;
        uint64_t high = 0;

        if (!anp_parse_unsigned(low_text, 10, &low) ||
            !anp_parse_unsigned(range ? range : low_text, 10, &high) || low > high || high > 63)
            return anp_fail(ANYPAPI_ENOTSUP,
                            "the kernel lays out \"%s\" in a way that this library cannot set. "
                            "Give config, config1 and config2 as numbers.",
                            term);
        for (uint64_t bit = low; bit <= high; bit++, rest >>= 1)
            event->config[index] = (event->config[index] & ~(UINT64_C(1) << bit)) | (rest & 1)
                                                                                        << bit;
    } while (format);
    if (rest)
        return anp_fail(ANYPAPI_EINVAL, "%#llx is too big for \"%s\". Check the PMU's format.",
                        (unsigned long long)value, term);
    return 0;
}

static int fail_no_term(const char *pmu, const char *name)
{
    anp_record_failure(ANYPAPI_ENAME,
                       "the PMU %s has no event or term \"%s\". See \"anypapi list %s/\" "
                       "and " ANP_PMU_ROOT "/%s/format.",
                       pmu, name, pmu, pmu);
    return ANP_OTHER_FORM;
}

static int set_term(const char *pmu, char *name, const char *value_text,
                    struct anp_sysfs_event *event)
{
    char format[TEXT_BYTES];
    uint64_t value = 1;

    /* perf's label for the event, which changes nothing. */
    if (value_text && anp_same_letters(name, "name"))
        return 0;
    if (value_text && !anp_parse_unsigned(value_text, 0, &value))
        return anp_fail(ANYPAPI_EINVAL, "\"%s\" is no value for \"%s\". Write a number, as 0x2e.",
                        value_text, name);
    if (config_index(name) >= 0) {
        event->config[config_index(name)] = value;
        return 0;
    }

    const int found = find_file(pmu, "format", name, format);
    if (found != 0)
        return found < 0 ? found : place_bits(name, format, value, event);
    if (!value_text && name[0] == 'r' && anp_parse_unsigned(name + 1, 16, &event->config[0]))
        return 0;
    return fail_no_term(pmu, name);
}

/* Splits the next name=value off the list. The value is NULL if there is none. */
static char *next_term(char **list, const char **value)
{
    char *term = strsep(list, ",");
    char *name = anp_trim(strsep(&term, "="));

    *value = term ? anp_trim(term) : NULL;
    return name;
}

static bool sets_term(const char *terms, const char *name)
{
    char copy[TEXT_BYTES];
    const char *value = NULL;

    (void)snprintf(copy, sizeof copy, "%s", terms);
    for (char *rest = copy; rest;)
        if (anp_same_letters(next_term(&rest, &value), name) && value)
            return true;
    return false;
}

static int read_scale_and_unit(const char *pmu, const char *name, struct anp_sysfs_event *event)
{
    char text[TEXT_BYTES];
    int found = read_file(pmu, "events", name, ".snapshot", text);

    if (found > 0 && text[0] == '1')
        return anp_fail(ANYPAPI_ENOTSUP,
                        "it is a level and not a count. Use \"perf stat\" for it.");
    if (found >= 0)
        found = read_file(pmu, "events", name, ".scale", text);
    if (found > 0 && !anp_parse_double(anp_trim(text), &event->scale))
        return anp_fail(ANYPAPI_ENOTSUP, "the kernel gives its scale as \"%.32s\", not a number.",
                        text);
    if (found >= 0)
        found = read_file(pmu, "events", name, ".unit", text);
    if (found > 0)
        (void)snprintf(event->unit, sizeof event->unit, "%.31s", anp_trim(text));
    return found < 0 ? found : 0;
}

/* A value of "?" is one that the user must give. */
static int apply_alias(const char *pmu, const char *alias, char *definition, const char *terms,
                       struct anp_sysfs_event *event)
{
    int result = read_scale_and_unit(pmu, alias, event);

    while (result == 0 && definition) {
        const char *value = NULL;
        char *name = next_term(&definition, &value);

        if (!name[0] || sets_term(terms, name))
            continue;
        if (value && strcmp(value, "?") == 0)
            return anp_fail(ANYPAPI_EINVAL, "%s needs a value for \"%s\". Write %s/%s,%s=N/.",
                            alias, name, pmu, alias, name);
        result = set_term(pmu, name, value, event);
    }
    return result;
}

int anp_sysfs_encode(const char *pmu, const char *terms, struct anp_sysfs_event *event)
{
    char copy[TEXT_BYTES];
    char definition[TEXT_BYTES];
    int result = 0;

    *event = (struct anp_sysfs_event){.scale = 1};
    if (!terms[strspn(terms, "," ANP_SPACES)])
        return anp_fail(ANYPAPI_ENAME,
                        "it names no event between the slashes. See \"anypapi list "
                        "%s/\".",
                        pmu);
    (void)snprintf(copy, sizeof copy, "%s", terms);
    for (char *rest = copy; result == 0 && rest;) {
        const char *value = NULL;
        char *name = next_term(&rest, &value);
        const int is_alias = value ? 0 : find_file(pmu, "events", name, definition);

        if (is_alias != 0)
            result = is_alias < 0 ? is_alias : apply_alias(pmu, name, definition, terms, event);
        else if (name[0] || value)
            result = set_term(pmu, name, value, event);
    }
    return result;
}

int anp_sysfs_has_event(const char *pmu, const char *name)
{
    char copy[TEXT_BYTES];
    char definition[TEXT_BYTES];

    (void)snprintf(copy, sizeof copy, "%s", name);
    return find_file(pmu, "events", copy, definition);
}
