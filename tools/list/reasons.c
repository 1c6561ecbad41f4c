#include "tools/list/reasons.h"
#include "tools/cli.h"
#include <string.h>

static size_t number_of(struct reasons *reasons, const char *text, size_t length)
{
    for (size_t i = 0; i < reasons->count; i++)
        if (strncmp(reasons->texts[i], text, length) == 0 && !reasons->texts[i][length])
            return i + 1;

    char **added = cli_need(anp_append(&reasons->texts, &reasons->count, sizeof *added));
    *added = cli_need(strndup(text, length));
    return reasons->count;
}

/* A metric's explanation begins with the event that failed. That belongs in its row. */
static const char *cite_subject(const char *explanation)
{
    static const char opening[] = "cannot count \"";
    const char *closing = strstr(explanation, "\": ");

    if (!anp_starts_with(explanation, opening) || !closing)
        return explanation;

    const char *name = explanation + strlen(opening);
    printf("needs %.*s; ", (int)(closing - name), name);
    return closing + strlen("\": ");
}

void reasons_cite(struct reasons *reasons, const char *explanation)
{
    (void)fputs(" [", stdout);

    const char *line = cite_subject(explanation);
    (void)fputs(strchr(line, '\n') ? "reasons" : "reason", stdout);
    for (bool more = true; more;) {
        const size_t length = strcspn(line, "\n");

        more = line[length];
        printf(" %zu%c", number_of(reasons, line, length), more ? ',' : ']');
        line += length + 1;
    }
}

void reasons_print(const struct reasons *reasons)
{
    if (reasons->count)
        puts("\nreasons:");
    for (size_t i = 0; i < reasons->count; i++) {
        printf("%4zu. ", i + 1);
        cli_print_plain(stdout, reasons->texts[i]);
        putchar('\n');
    }
}

void reasons_free(struct reasons *reasons)
{
    for (size_t i = 0; i < reasons->count; i++)
        free(reasons->texts[i]);
    free(reasons->texts);
}
