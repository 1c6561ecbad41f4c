/* What depends on where stat runs: the placeholders of -o, and the command's environment. */
#include "lib/report/launcher.h"
#include "tools/sim/simulation.h"
#include "tools/stat/stat.h"
#include <sys/utsname.h>
#include <unistd.h>

char *stat_host_name(void)
{
    struct utsname system;

    return cli_format("%s", uname(&system) == 0 ? system.nodename : "");
}

/* `text` begins with a brace. Gives NULL, and says why, if it stands for nothing. */
static char *value_of_placeholder(const char *text)
{
    if (anp_starts_with(text, "{host}"))
        return stat_host_name();
    if (anp_starts_with(text, "{pid}"))
        return cli_format("%d", getpid());
    if (!anp_starts_with(text, "{rank}"))
        (void)cli_fail("-o knows {rank}, {host} and {pid}, but not \"%.*s\". Write {{ for a brace.",
                       (int)strcspn(text, "}") + 1, text);
    else if (anp_launcher_rank() < 0)
        (void)cli_fail("-o has {rank}, but no launcher such as mpirun or srun has given one.");
    else
        return cli_format("%d", anp_launcher_rank());
    return NULL;
}

bool stat_fill_placeholders(const char *pattern, char **path)
{
    free(*path);
    *path = cli_format("%s", "");
    while (*pattern) {
        const bool is_placeholder = pattern[0] == '{' && pattern[1] != '{';
        char *piece = is_placeholder ? value_of_placeholder(pattern) : cli_format("%c", *pattern);

        if (!piece)
            return false;
        cli_append(path, "", piece);
        free(piece);
        pattern += is_placeholder ? strcspn(pattern, "}") + 1 : *pattern == '{' ? 2 : 1;
    }
    return true;
}

static void append(struct stat_variables *variables, const char *variable)
{
    *(const char **)cli_need(anp_append(&variables->all, &variables->count, sizeof variable)) =
        variable;
}

/* The place of the variable whose name `text` begins with, or the count. */
static size_t find(const char *const *all, size_t count, const char *text)
{
    const size_t length = strcspn(text, "=");
    size_t i = 0;

    while (i < count && !(strncmp(all[i], text, length) == 0 && all[i][length] == '='))
        i++;
    return i;
}

static void set(struct stat_variables *variables, const char *variable)
{
    const size_t place = find(variables->all, variables->count, variable);

    if (place < variables->count)
        variables->all[place] = variable;
    else
        append(variables, variable);
}

void stat_fix_environment(struct stat_request *request)
{
    /* A shell would otherwise set PWD to the folder's own name. */
    static const char *const fixed[] = {"PATH=/usr/local/bin:/usr/bin:/bin", "LC_ALL=C",
                                        "PWD=/proc/self/cwd"};

    if (request->fixed.count)
        return;
    for (size_t i = 0; i < ANP_LENGTH(fixed); i++)
        append(&request->fixed, fixed[i]);
    for (char **variable = environ; *variable; variable++)
        append(&request->users, *variable);
}

bool stat_add_variable(struct stat_request *request, const char *text)
{
    const struct stat_variables *users = &request->users;

    stat_fix_environment(request);
    if (strcspn(text, "=") == 0)
        return cli_fail("--env takes NAME or NAME=VALUE, not \"%s\".", text);

    const size_t place = find(users->all, users->count, text);
    if (!strchr(text, '=') && place == users->count)
        return cli_fail("--env: %s is not set. Set it, or write %s=VALUE.", text, text);
    set(&request->fixed, strchr(text, '=') ? text : users->all[place]);
    return true;
}

const char **stat_make_environment(const struct stat_request *request)
{
    const struct stat_variables *users = &request->users;
    struct stat_variables variables = {0};

    if (!request->fixed.count)
        return NULL;
    /* Only --env changes this, whatever the user's own environment holds. */
    if (sim_is_wanted(request->backend))
        append(&variables, SIM_WAIT_VARIABLE "=" SIM_WAIT_POLICY);
    for (size_t i = 0; i < request->fixed.count; i++)
        set(&variables, request->fixed.all[i]);
    /* What we have set ourselves since then is for the simulator. */
    for (char **variable = environ; *variable; variable++) {
        size_t i = 0;

        while (i < users->count && users->all[i] != *variable)
            i++;
        if (i == users->count && !anp_starts_with(*variable, SIM_WAIT_VARIABLE "="))
            set(&variables, *variable);
    }
    append(&variables, NULL);
    return variables.all;
}
