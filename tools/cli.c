#include "tools/cli.h"
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char program[32] = "anypapi";

void cli_set_command(const char *name)
{
    (void)snprintf(program, sizeof program, "anypapi %s", name);
}

__attribute__((format(printf, 1, 0))) static void print_message(const char *format,
                                                                va_list arguments)
{
    (void)fprintf(stderr, "%s: ", program);
    (void)vfprintf(stderr, format, arguments);
}

bool cli_fail(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
    (void)fputc('\n', stderr);
    return false;
}

bool cli_fail_library(void)
{
    return cli_fail("%s", anypapi_last_error());
}

int cli_usage_error(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, " See \"%s --help\".\n", program);
    return CLI_EXIT_USAGE;
}

bool cli_is_backend(int id)
{
    return id > ANYPAPI_BACKEND_AUTO && anypapi_backend_named(anypapi_backend_name(id)) == id;
}

/* Such as "auto, papi or perf". The caller frees it. */
static char *backend_choices(void)
{
    char *list = cli_format("%s", anypapi_backend_name(ANYPAPI_BACKEND_AUTO));

    for (int id = CLI_FIRST_BACKEND; cli_is_backend(id); id++)
        cli_append(&list, cli_is_backend(id + 1) ? ", " : " or ", anypapi_backend_name(id));
    return list;
}

int cli_help(const char *text)
{
    const char *mark = strstr(text, CLI_BACKENDS);
    char *choices = backend_choices();

    if (mark)
        printf("%.*s%s", (int)(mark - text), text, choices);
    (void)fputs(mark ? mark + strlen(CLI_BACKENDS) : text, stdout);
    free(choices);
    return EXIT_SUCCESS;
}

int cli_next_option(int argc, char **argv, const char *letters, const struct option *options)
{
    char *const name = argv[0];

    /* getopt's own messages begin with argv[0]. */
    argv[0] = program;

    const int option = getopt_long(argc, argv, letters, options, NULL);
    argv[0] = name;
    if (option == '?')
        (void)fprintf(stderr, "See \"%s --help\".\n", program);
    return option;
}

bool cli_parse_backend(const char *name, uint32_t *backend)
{
    const int id = anypapi_backend_named(name);

    if (id < 0) {
        char *choices = backend_choices();

        (void)cli_fail("there is no backend \"%s\". Choose %s.", name, choices);
        free(choices);
        return false;
    }
    *backend = (uint32_t)id;
    return true;
}

bool cli_check_definitions(void)
{
    return anypapi_load_definitions(NULL) == 0 || cli_fail_library();
}

bool cli_flush(FILE *file, const char *name)
{
    if (fflush(file) == 0 && !ferror(file))
        return true;
    return cli_fail("cannot write to %s: %s.", name, strerror(errno));
}

void *cli_need(void *memory)
{
    if (!memory) {
        (void)cli_fail("out of memory.");
        exit(EXIT_FAILURE);
    }
    return memory;
}

char *cli_format(const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return cli_need(length < 0 ? NULL : text);
}

void cli_append(char **text, const char *separator, const char *more)
{
    const char *start = *text ? *text : "";
    char *longer = cli_format("%s%s%s", start, start[0] ? separator : "", more);

    free(*text);
    *text = longer;
}

static pid_t spawn_into(int output, char *const *arguments)
{
    posix_spawn_file_actions_t actions;
    pid_t child = -1;

    if (posix_spawn_file_actions_init(&actions) != 0)
        return -1;
    if (posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) != 0 ||
        posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO) != 0 ||
        posix_spawn(&child, arguments[0], &actions, NULL, arguments, environ) != 0)
        child = -1;
    posix_spawn_file_actions_destroy(&actions);
    return child;
}

FILE *cli_spawn(char *const *arguments, pid_t *child)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) < 0)
        return NULL;
    *child = spawn_into(ends[1], arguments);
    close(ends[1]);
    return cli_need(fdopen(ends[0], "r"));
}

void cli_reap(FILE *output, pid_t child)
{
    (void)fclose(output);
    if (child > 0)
        (void)waitpid(child, NULL, 0);
}

char *cli_locate(const char *name)
{
    char *found = NULL;

    if (strchr(name, '/'))
        return realpath(name, NULL);

    const char *path = getenv("PATH");
    for (const char *at = path ? path : "/bin:/usr/bin"; at && !found; at = at[0] ? at + 1 : NULL) {
        const size_t length = strcspn(at, ":");
        char *candidate = cli_format("%.*s%s%s", (int)length, at, length ? "/" : "", name);

        if (access(candidate, X_OK) == 0)
            found = realpath(candidate, NULL);
        free(candidate);
        at += length;
    }
    return found;
}

const char *cli_kind_name(uint32_t kind)
{
    static const char *const names[] = {"preset",     "generic",    "native", "raw",      "sysfs",
                                        "tracepoint", "breakpoint", "user",   "component"};

    for (size_t i = 0; i < ANP_LENGTH(names); i++)
        if (kind == 1U << i)
            return names[i];
    return "other";
}

void cli_print_plain(FILE *out, const char *text)
{
    for (; *text; text++)
        (void)fputc(iscntrl((unsigned char)*text) ? ' ' : *text, out);
}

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

void cli_json_optional(struct anp_json *json, const char *key, const char *text)
{
    anp_json_text(json, key, text[0] ? text : NULL);
}

const char *const cli_json_modes[3] = {"user", "kernel", "hypervisor"};

void cli_json_domain(struct anp_json *json, uint32_t domain)
{
    anp_json_array(json, "domain");
    for (size_t i = 0; i < ANP_LENGTH(cli_json_modes); i++)
        if (domain & (1U << i))
            anp_json_text(json, NULL, cli_json_modes[i]);
    anp_json_end(json);
}

void cli_json_trial(struct anp_json *json, const struct trial *trial)
{
    anp_json_bool(json, "available", !trial->error);
    anp_json_text(json, "backend", trial->error ? NULL : anypapi_backend_name(trial->backend));
    cli_json_optional(json, "reason", trial->reason);
}
