/* anypapi prefix: where the drop-in libpapi is. */
#include "tools/cli.h"
#include <libgen.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Usage: anypapi prefix\n"
    "Prints the directory of the drop-in libpapi, which looks like an installation of PAPI.\n\n"
    "Examples:\n"
    "  ./configure --with-papi=\"$(anypapi prefix)\"\n"
    "  export PKG_CONFIG_PATH=\"$(anypapi prefix)/lib/pkgconfig\"\n"
    "  cc program.c $(pkg-config --cflags --libs papi)\n";

/* Takes `candidate`. */
static char *accept_prefix(char *candidate, const char *file)
{
    char *header = cli_format("%s/%s", candidate, file);
    char *prefix = access(header, F_OK) == 0 ? realpath(candidate, NULL) : NULL;

    free(header);
    free(candidate);
    return prefix;
}

/* The way from the configured directory of commands to the configured prefix, taken from `here`. */
static char *relocate(const char *here, const char *installed)
{
    static const char commands[] = INSTALLED_BINDIR "/";
    size_t shared = 0;
    char *path = cli_format("%s", here);

    for (size_t i = 0; commands[i] && commands[i] == installed[i]; i++)
        if (commands[i] == '/')
            shared = i + 1;
    for (const char *at = commands + shared; *at; at++)
        if (at[0] != '/' && at[1] == '/')
            cli_append(&path, "/", "..");
    cli_append(&path, "/", &installed[shared]);
    return path;
}

static char *find_near(const char *here, const char *installed, const char *built, const char *file)
{
    const char *name = strrchr(here, '/');

    /* Uninstalled, the command is in tools/ or, under libtool's wrapper, in tools/.libs/. */
    if (name && strcmp(name, "/.libs") == 0)
        return accept_prefix(cli_format("%s/../../%s", here, built), file);

    char *prefix = accept_prefix(relocate(here, installed), file);
    if (!prefix && name && strcmp(name, "/tools") == 0)
        prefix = accept_prefix(cli_format("%s/../%s", here, built), file);
    return prefix;
}

char *cli_find_installed(const char *installed, const char *built, const char *file)
{
    char *self = realpath("/proc/self/exe", NULL);
    char *prefix = self ? find_near(dirname(self), installed, built, file) : NULL;

    free(self);
    return prefix ? prefix : accept_prefix(cli_format("%s", installed), file);
}

char *find_dropin_prefix(void)
{
    char *prefix = cli_find_installed(INSTALLED_DROPIN, "papi", "include/fpapi.h");

    if (!prefix)
        (void)cli_fail("the drop-in is not in %s. Install anypapi again.", INSTALLED_DROPIN);
    return prefix;
}

int command_prefix(int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {NULL, 0, NULL, 0}};
    const int option = cli_next_option(argc, argv, "h", options);

    if (option != -1)
        return option == 'h' ? cli_help(help) : CLI_EXIT_USAGE;
    if (optind < argc)
        return cli_usage_error("it takes no argument, but got \"%s\".", argv[optind]);

    char *prefix = find_dropin_prefix();
    if (!prefix)
        return EXIT_FAILURE;
    puts(prefix);
    free(prefix);
    return EXIT_SUCCESS;
}
