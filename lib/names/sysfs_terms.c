#include "lib/base/cpu.h"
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
    if (!name[0] || name[0] == '.' || strchr(name, '/'))
        return 0;
    return anp_read_pmu_file(text, TEXT_BYTES, "%s/%s/%s%s", pmu, directory, name, suffix);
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

/* Reads a format such as "config:0-7,32-35" into the index of the config, or -1, and its bits. */
static int parse_format(char *format, uint64_t *mask)
{
    const int index = config_index(strsep(&format, ":"));

    *mask = 0;
    while (index >= 0 && format) {
        char *range = strsep(&format, ",");
        const char *low_text = strsep(&range, "-");
        uint64_t low = 0;
        uint64_t high = 0;

        if (!anp_parse_unsigned(low_text, 10, &low) ||
            !anp_parse_unsigned(range ? range : low_text, 10, &high) || low > high || high > 63)
            return -1;
        *mask |= UINT64_MAX >> (63 - high) & UINT64_MAX << low;
    }
    return *mask ? index : -1;
}

/* The format's bits take the value's from the lowest up. */
static int place_bits(const char *term, char *format, uint64_t value, struct anp_sysfs_event *event)
{
    uint64_t mask = 0;
    const int index = parse_format(format, &mask);
    uint64_t rest = value;

    if (index < 0)
        return anp_fail(ANYPAPI_ENOTSUP,
                        "the kernel lays out \"%s\" in a way that this library cannot set. "
                        "Give config, config1 and config2 as numbers.",
                        term);
    event->config[index] &= ~mask;
    for (; mask; mask &= mask - 1, rest >>= 1)
        event->config[index] |= rest & 1 ? mask & -mask : 0;
    if (rest)
        return anp_fail(ANYPAPI_EINVAL, "%#llx is too big for \"%s\". Check the PMU's format.",
                        (unsigned long long)value, term);
    return 0;
}

/* Every x86 core has these filters in the same place, so they need no PMU's files. Only Intel's
 * have "any". The files of a PMU that is there have the last word, unless it is another CPU's. */
static int find_fixed_format(const char *pmu, const char *name, char *format)
{
    static const char *const formats[][2] = {{"umask", "config:8-15"},
                                             {"edge", "config:18"},
                                             {"any", "config:21"},
                                             {"inv", "config:23"},
                                             {"cmask", "config:24-31"}};
    const struct anp_core_kinds *kinds = NULL;
    const struct anp_core_tables *tables = NULL;
    int result = anp_core_kinds(&kinds);

    if (result == 0)
        result = anp_core_tables(&tables);
    if (result != 0 || (pmu && !tables->stands_in) ||
        (anp_same_letters(name, "any") && !anp_is_intel(tables->all)))
        return result;
    for (size_t i = 0; kinds->all[0].id.vendor[0] && i < ANP_LENGTH(formats); i++)
        if (anp_same_letters(name, formats[i][0]))
            return snprintf(format, TEXT_BYTES, "%s", formats[i][1]) > 0;
    return result;
}

/* perf's terms for every event. Most shape samples or label the output, and change no count. */
static const struct general_term {
    const char *name;
    const char *remedy; /* NULL if it cannot change a count */
    bool zero_is_harmless;
} general_terms[] = {
    {.name = "name"},
    {.name = "metric-id"},
    {.name = "period"},
    {.name = "freq"},
    {.name = "time"},
    {.name = "branch_type"},
    {.name = "call-graph"},
    {.name = "stack-size"},
    {.name = "max-stack"},
    {.name = "overwrite"},
    {.name = "no-overwrite"},
    {.name = "aux-sample-size"},
    {"aux-output", "It is for tracing, with \"perf record\"", true},
    {"aux-action", "It is for tracing, with \"perf record\"", false},
    {"nr", "Leave it out to count every occurrence", false},
    {"inherit", "Children are counted for a whole set, with ANYPAPI_INHERIT", false},
    {"no-inherit", "Children are counted for a whole set, with ANYPAPI_INHERIT", false},
    {"percore", "Count each CPU of the core, and add the counts", true},
    {"cpu", "To count one CPU, make it the set's target (ANYPAPI_TARGET_CPU)", false},
    {"config3", "Use \"perf stat\"", true},
};

static const struct general_term *find_general_term(const char *name)
{
    for (size_t i = 0; i < ANP_LENGTH(general_terms); i++)
        if (anp_same_letters(name, general_terms[i].name))
            return &general_terms[i];
    return NULL;
}

static int check_general_term(const struct general_term *term, const char *value)
{
    uint64_t number = 1;

    if (strcmp(term->name, "name") == 0 && !anp_or_empty(value)[0])
        return anp_fail(ANYPAPI_EINVAL, "name needs a label, as in name=faults.");
    if (!term->remedy ||
        (term->zero_is_harmless && value && anp_parse_unsigned(value, 0, &number) && number == 0))
        return 0;
    return anp_fail(ANYPAPI_ENOTSUP, "the term \"%s\" is not supported. %s.", term->name,
                    term->remedy);
}

static int fail_no_term(const char *pmu, const char *name)
{
    if (!pmu)
        anp_record_failure(ANYPAPI_ENAME,
                           "it takes no term \"%s\". A PMU's own terms go between the slashes of "
                           "pmu/term=value,.../.",
                           name);
    else
        anp_record_failure(ANYPAPI_ENAME,
                           "the PMU %s has no event or term \"%s\". See \"anypapi list %s/\" "
                           "and " ANP_PMU_ROOT "/%s/format.",
                           pmu, name, pmu, pmu);
    return ANP_OTHER_FORM;
}

static int set_term(const char *pmu, bool raw, char *name, const char *value_text,
                    struct anp_sysfs_event *event)
{
    char format[TEXT_BYTES];
    uint64_t value = 1;
    const int index = config_index(name);
    int found = index >= 0;

    if (!found && pmu)
        found = find_file(pmu, "format", name, format);
    if (!found && raw)
        found = find_fixed_format(pmu, name, format);
    if (found < 0)
        return found;
    if (!found && find_general_term(name))
        return check_general_term(find_general_term(name), value_text);
    if (!found && raw && !value_text && name[0] == 'r' &&
        anp_parse_unsigned(name + 1, 16, &event->config[0]))
        return 0;
    if (!found)
        return fail_no_term(pmu, name);
    if (value_text && !anp_parse_unsigned(value_text, 0, &value))
        return anp_fail(ANYPAPI_EINVAL, "\"%s\" is no value for \"%s\". Write a number, as 0x2e.",
                        value_text, name);
    if (index < 0)
        return place_bits(name, format, value, event);
    event->config[index] = value;
    return 0;
}

static bool sets_term(const char *terms, const char *name)
{
    char copy[TEXT_BYTES];
    const char *value = NULL;

    (void)snprintf(copy, sizeof copy, "%s", terms);
    for (char *rest = copy; rest;)
        if (anp_same_letters(anp_next_term(&rest, &value), name) && value)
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
        char *name = anp_next_term(&definition, &value);

        if (!name[0] || sets_term(terms, name))
            continue;
        if (value && strcmp(value, "?") == 0)
            return anp_fail(ANYPAPI_EINVAL, "%s needs a value for \"%s\". Write %s/%s,%s=N/.",
                            alias, name, pmu, alias, name);
        result = set_term(pmu, true, name, value, event);
    }
    return result;
}

bool anp_sysfs_has_general_terms_only(const char *terms)
{
    char copy[TEXT_BYTES];
    const char *value = NULL;

    (void)snprintf(copy, sizeof copy, "%s", terms);
    for (char *rest = copy; rest;) {
        const char *name = anp_next_term(&rest, &value);

        if ((name[0] || value) && !find_general_term(name))
            return false;
    }
    return true;
}

int anp_sysfs_encode(const char *pmu, const char *terms, struct anp_sysfs_event *event)
{
    char copy[TEXT_BYTES];
    char definition[TEXT_BYTES];
    int result = 0;

    *event = (struct anp_sysfs_event){.scale = 1};
    if (anp_sysfs_has_general_terms_only(terms))
        return anp_fail(ANYPAPI_ENAME,
                        "it names no event between the slashes. See \"anypapi list "
                        "%s/\".",
                        pmu);
    (void)snprintf(copy, sizeof copy, "%s", terms);
    for (char *rest = copy; result == 0 && rest;) {
        const int start = (int)(rest - copy);
        const char *value = NULL;
        char *name = anp_next_term(&rest, &value);
        const int is_alias = value ? 0 : find_file(pmu, "events", name, definition);

        if (is_alias != 0)
            result = is_alias < 0 ? is_alias : apply_alias(pmu, name, definition, terms, event);
        else if (name[0] || value)
            result = set_term(pmu, true, name, value, event);
        if (result == ANP_OTHER_FORM && !is_alias && !value) {
            (void)snprintf(event->unknown, sizeof event->unknown, "%s", name);
            (void)snprintf(event->others, sizeof event->others, "%.*s%s", start, terms,
                           rest ? terms + (rest - copy) : "");
        }
    }
    return result;
}

int anp_sysfs_amend(const char *pmu, bool raw, const char *terms, struct anp_sysfs_event *event)
{
    char copy[TEXT_BYTES];
    int result = 0;

    (void)snprintf(copy, sizeof copy, "%s", terms);
    for (char *rest = copy; result == 0 && rest;) {
        const char *value = NULL;
        char *name = anp_next_term(&rest, &value);

        if (name[0] || value)
            result = set_term(pmu, raw, name, value, event);
    }
    return result == ANP_OTHER_FORM ? ANYPAPI_ENAME : result;
}

int anp_sysfs_check_bits(const char *pmu, const uint64_t config[3])
{
    char path[PATH_MAX];
    char format[TEXT_BYTES];
    struct dirent **entries;
    uint64_t unknown[] = {config[0], config[1], config[2]};

    (void)snprintf(path, sizeof path, ANP_PMU_ROOT "/%s/format", pmu);

    const int count = anp_list_directory(path, &entries);
    int result = anp_lacks_resources(count) ? anp_fail_system(-count, "list", path) : 0;
    for (int i = 0; result >= 0 && i < count; i++) {
        uint64_t mask = 0;

        result = read_file(pmu, "format", entries[i]->d_name, "", format);

        const int index = result > 0 ? parse_format(format, &mask) : -1;
        if (index >= 0)
            unknown[index] &= ~mask;
    }
    anp_free_entries(entries, count);
    for (size_t i = 0; result >= 0 && count > 0 && i < ANP_LENGTH(unknown); i++)
        if (unknown[i])
            result = anp_fail(ANYPAPI_EUNAVAILABLE,
                              "it sets the bits %#llx of config%.0zu, which this kernel's PMU %s "
                              "does not have. A newer kernel may.",
                              (unsigned long long)unknown[i], i, pmu);
    return result < 0 ? result : 0;
}

int anp_sysfs_has_event(const char *pmu, const char *name)
{
    char copy[TEXT_BYTES];
    char definition[TEXT_BYTES];

    (void)snprintf(copy, sizeof copy, "%s", name);
    return find_file(pmu, "events", copy, definition);
}
