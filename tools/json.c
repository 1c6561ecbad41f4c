#include "tools/json.h"
#include "tools/cli.h"
#include <string.h>

#ifndef HAVE_JANSSON

bool cli_json_available(void)
{
    return cli_fail("this anypapi was built without Jansson, so it has no JSON. Install "
                    "libjansson-dev or jansson-devel, and build it again.");
}

#else

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

enum { LONGEST_CHARACTER = 4 };

bool cli_json_available(void)
{
    return true;
}

json_t *cli_json_document(const char *format)
{
    return cli_need(json_pack("{s:s, s:i}", "format", format, "version", 1));
}

/* The length of the first character, or 0 if Jansson does not take it for UTF-8. */
static size_t character_length(const char *text)
{
    for (size_t length = 1; length <= LONGEST_CHARACTER && text[length - 1]; length++) {
        json_t *character = json_stringn(text, length);

        if (character) {
            json_decref(character);
            return length;
        }
    }
    return 0;
}

json_t *cli_json_text(const char *text)
{
    json_t *string = json_string(text);

    if (string)
        return string;

    char *mended = cli_need(calloc(strlen(text) + 1, strlen(REPLACEMENT_CHARACTER)));
    for (char *end = mended; *text;) {
        const size_t length = character_length(text);

        end = length ? mempcpy(end, text, length) : stpcpy(end, REPLACEMENT_CHARACTER);
        text += length ? length : 1;
    }
    string = json_string(mended);
    free(mended);
    return cli_need(string);
}

json_t *cli_json_optional(const char *text)
{
    return text[0] ? cli_json_text(text) : json_null();
}

json_t *cli_json_domain(uint32_t domain)
{
    static const char *const modes[] = {"user", "kernel", "hypervisor"};
    json_t *list = json_array();

    for (size_t i = 0; i < LENGTH(modes); i++)
        if (domain & (1U << i))
            cli_json_append(list, json_string(modes[i]));
    return list;
}

void cli_json_set(json_t *object, const char *key, json_t *value)
{
    (void)cli_need(json_object_set_new(object, key, value) == 0 ? object : NULL);
}

void cli_json_append(json_t *array, json_t *value)
{
    (void)cli_need(json_array_append_new(array, value) == 0 ? array : NULL);
}

void cli_json_add_trial(json_t *object, const struct trial *trial)
{
    cli_json_set(object, "available", json_boolean(!trial->error));
    cli_json_set(object, "backend",
                 trial->error ? json_null() : json_string(anypapi_backend_name(trial->backend)));
    cli_json_set(object, "reason", cli_json_optional(trial->reason));
}

void cli_json_print(FILE *out, json_t *document)
{
    char *text = cli_need(json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(15)));

    (void)fprintf(out, "%s\n", text);
    free(text);
    json_decref(document);
}

#endif
