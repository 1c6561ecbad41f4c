/* The library sums the tracepoints that match a pattern. As in perf, here each gets a line. */
#include "tools/stat/request.h"

#define BREAKS ",{}" ANP_SPACES

/* The matching names, each with the pattern's modifiers; or NULL if the word is no such pattern. */
static char *expand(const char *word)
{
    const anypapi_options direct = {sizeof direct, .backend = ANYPAPI_BACKEND_PERF};
    const char *colon = strchr(word, ':');
    anypapi_event_info info = {.size = sizeof info};
    anypapi_term_info term = {.size = sizeof term};
    char *names = NULL;

    if (!colon || !strpbrk(word, "*?[") || strchr(word, '/') || strstr(word, "::"))
        return NULL;

    anypapi_event *event = anypapi_resolve(word, &direct);
    if (event && anypapi_event_describe(event, &info) == 0 &&
        info.kind == ANYPAPI_KIND_TRACEPOINT) {
        for (size_t i = 0; i < info.terms && anypapi_event_term(event, i, &term) == 0; i++) {
            cli_append(&names, ",", term.name);
            cli_append(&names, "", strchrnul(colon + 1, ':'));
        }
    }
    anypapi_event_free(event);
    return names;
}

void stat_expand_patterns(char **list)
{
    struct anp_text expanded = {0};

    if (!*list || !strpbrk(*list, "*?["))
        return;
    for (const char *at = *list; *at;) {
        const int length = (int)strcspn(at, BREAKS);
        const int gap = (int)strspn(at + length, BREAKS);
        char *word = cli_format("%.*s", length, at);
        char *names = expand(word);

        anp_text_add(&expanded, "%s%.*s", names ? names : word, gap, at + length);
        free(names);
        free(word);
        at += length + gap;
    }
    free(*list);
    if (anp_text_finish(&expanded, list) < 0)
        cli_need(NULL);
}
