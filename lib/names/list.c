#include "lib/base/terms.h"
#include "lib/base/text.h"
#include "lib/names/resolve.h"

#define SEPARATORS "," ANP_SPACES

struct splitter {
    const char *at;
    anp_name_visitor visit;
    void *data;
    unsigned names, brace_pairs;
};

/* Between the slashes of pmu/.../, commas and spaces belong to the name. */
static int measure_name(const char *name, size_t *length)
{
    *length = strcspn(name, SEPARATORS "{}");

    const char *slash = memchr(name, '/', *length) ? anp_find_terms(name) : NULL;
    if (*length == 1 && strchr("+-*/", *name))
        return anp_fail(ANYPAPI_EINVAL,
                        "the list of events has the operator \"%c\", but a formula is never an "
                        "item of a list. List its events, or make it a metric.",
                        *name);
    if (!slash || slash >= name + *length)
        return 0;

    const char *closing = slash + 1 + strcspn(slash + 1, "/\n{}");
    if (*closing != '/')
        return anp_fail(ANYPAPI_EINVAL,
                        "\"%.*s\" lacks its closing slash. Write it as pmu/event/ or "
                        "pmu/term=value,.../.",
                        (int)(*length < 128 ? *length : 128), name);
    *length = (size_t)(closing - name) + strcspn(closing, SEPARATORS "{}");
    return 0;
}

static int take_name(struct splitter *splitter, const char *suffix, size_t suffix_length,
                     unsigned braces)
{
    char name[ANYPAPI_MAX_NAME + 1];
    size_t length = 0;
    const int result = measure_name(splitter->at, &length);

    if (result < 0)
        return result;
    if (length + suffix_length > ANYPAPI_MAX_NAME)
        return anp_fail(ANYPAPI_ELIMIT, "the name \"%.40s...\" is past the limit of %d bytes.",
                        splitter->at, ANYPAPI_MAX_NAME);
    memcpy(name, splitter->at, length);
    memcpy(name + length, suffix, suffix_length);
    name[length + suffix_length] = '\0';
    splitter->at += length;
    splitter->names++;
    return splitter->visit(name, braces, splitter->data);
}

static char next_item(struct splitter *splitter)
{
    splitter->at += strspn(splitter->at, SEPARATORS);
    return *splitter->at;
}

/* Modifiers after the closing brace go to each name inside. */
static int take_braces(struct splitter *splitter)
{
    const char *closing = ++splitter->at;
    int result = 0;

    closing += strcspn(closing, "{}");
    if (*closing != '}')
        return anp_fail(ANYPAPI_EINVAL, "the list of events has a \"{\" without its \"}\"%s.",
                        *closing ? ": braces do not nest" : "");

    const size_t suffix_length = closing[1] == ':' ? strcspn(closing + 1, SEPARATORS "{}") : 0;
    const unsigned names_before = splitter->names;
    /* perf's W asks for a weak group, which is split up if it does not fit. */
    const bool weak = memchr(closing + 1, 'W', suffix_length);
    splitter->brace_pairs += !weak;
    while (result == 0 && next_item(splitter) != '}')
        result = take_name(splitter, closing + 1, suffix_length, weak ? 0 : splitter->brace_pairs);
    if (result == 0 && splitter->names == names_before)
        return anp_fail(ANYPAPI_EINVAL, "the list of events has empty braces. Take them out.");
    splitter->at = closing + 1 + suffix_length;
    return result;
}

int anp_split_list(const char *list, anp_name_visitor visit, void *data)
{
    struct splitter splitter = {list, visit, data, 0, 0};
    int result = 0;

    if (anp_starts_with(list, ANP_BYTE_ORDER_MARK))
        splitter.at += strlen(ANP_BYTE_ORDER_MARK);
    while (result == 0 && next_item(&splitter)) {
        if (*splitter.at == '}')
            return anp_fail(ANYPAPI_EINVAL, "the list of events has a \"}\" without its \"{\".");
        result = *splitter.at == '{' ? take_braces(&splitter) : take_name(&splitter, "", 0, 0);
    }
    if (result == 0 && splitter.names == 0)
        return anp_fail(ANYPAPI_EINVAL, "the list of events is empty. Name at least one, such as "
                                        "\"page-faults\"; \"anypapi list\" shows them all.");
    return result;
}

static int count_name(const char *name, unsigned braces, void *data)
{
    (void)name;
    (void)braces;
    ++*(size_t *)data;
    return 0;
}

/* What follows "component:::" is that component's to read, and may hold spaces and commas. Only
 * another such prefix in a later word makes it a list. */
static bool is_for_a_component(const char *text)
{
    const char *colons = strstr(text, ":::");
    const char *later_words = text + strcspn(text, SEPARATORS "{}");

    return colons && colons < later_words && !strstr(later_words, ":::") &&
           !anp_starts_with_letters(text, "perf_event") && strlen(text) <= ANYPAPI_MAX_NAME;
}

int anp_take_one_name(const char *text, anp_name_visitor visit, void *data)
{
    if (is_for_a_component(text)) {
        anp_name_buffer name;

        memcpy(name, text, strlen(text) + 1);
        return visit(anp_trim(name), 0, data);
    }

    size_t count = 0;
    const int result = anp_split_list(text, count_name, &count);

    if (result < 0)
        return result;
    if (count > 1)
        return anp_fail(ANYPAPI_ENAME, "\"%.128s\" is a list, where one event's name is needed.",
                        text);
    return anp_split_list(text, visit, data);
}
