#include "tools/event_list.h"
#include "tools/cli.h"
#include <errno.h>
#include <string.h>

/* Far more than the longest list that a set can hold: this stops @/dev/urandom and core files. */
enum { MOST_BYTES = 4 << 20 };

static void blank_comments(char *text)
{
    for (char *at = strchr(text, '#'); at; at = strchr(at, '#'))
        memset(at, ' ', strcspn(at, "\r\n"));
}

static bool read_file(const char *path, char *text)
{
    FILE *file = fopen(path, "re");
    const size_t length = file ? fread(text, 1, MOST_BYTES, file) : 0;
    const int error = !file || ferror(file) ? errno : 0;

    if (file)
        (void)fclose(file);
    if (error)
        return cli_fail("cannot read the list of events \"%s\": %s.", path, strerror(error));
    if (memchr(text, '\0', length))
        return cli_fail("\"%s\" has zero bytes, as UTF-16 does. Save the list as UTF-8.", path);
    if (length == MOST_BYTES)
        return cli_fail("\"%s\" is too large for a list of events.", path);
    text[length] = '\0';
    return true;
}

static int accept_name(const anypapi_entry *entry, void *data)
{
    (void)entry;
    (void)data;
    return 0;
}

/* Each part must be a list by itself, so that a stray brace is blamed on the part that has it. */
static bool append_text(char **list, const char *text, const char *path)
{
    if (anp_starts_with(text, ANP_BYTE_ORDER_MARK))
        text += strlen(ANP_BYTE_ORDER_MARK);
    if (anypapi_split(text, accept_name, NULL) < 0)
        return path ? cli_fail("%s: %s", path, anypapi_last_error()) : cli_fail_library();
    cli_append(list, "\n", text);
    return true;
}

bool event_list_append(char **list, const char *argument)
{
    if (argument[0] != '@')
        return append_text(list, argument, NULL);

    const char *path = argument + 1;
    char *text = cli_need(calloc(1, MOST_BYTES));
    bool done = read_file(path, text);
    if (done) {
        blank_comments(text);
        done = append_text(list, text, path);
    }
    free(text);
    return done;
}
