/* Valgrind writes to logs, so that the program's stderr stays its own. This reads them afterwards.
 */
#include "tools/cli.h"
#include "tools/sim/simulation.h"

struct findings {
    bool shows_all;
    bool met_unknown_instruction;
    bool died_of_it;
    bool has_too_many_threads;
};

/* Valgrind's own failures, and what it did not let the program do. */
static bool matters(const char *line)
{
    static const char *const signs[] = {"valgrind: ", "Valgrind: ", "Valgrind's memory management",
                                        "WARNING: unhandled ", "Can't execute setuid"};

    for (size_t i = 0; i < ANP_LENGTH(signs); i++)
        if (strstr(line, signs[i]))
            return true;
    return false;
}

static void take_line(char *line, struct findings *findings)
{
    const bool is_unknown = strstr(line, "Unrecognised instruction") != NULL;

    findings->met_unknown_instruction |= is_unknown;
    findings->died_of_it |= findings->met_unknown_instruction && strstr(line, "action of signal 4");
    if (findings->shows_all || (!is_unknown && matters(line)))
        (void)cli_fail("%s", anp_trim(line));
}

static void read_log(const char *log, void *data)
{
    struct findings *findings = data;
    FILE *file = fopen(log, "re");
    char *line = NULL;
    size_t room = 0;

    findings->met_unknown_instruction = false;
    while (file && getline(&line, &room, file) > 0) {
        findings->has_too_many_threads |= anp_starts_with(line, "Use --max-threads=");
        take_line(line, findings);
    }
    free(line);
    if (file)
        (void)fclose(file);
}

void sim_relay_messages(const char *path)
{
    const char *log = anp_or_empty(getenv("ANYPAPI_LOG"));
    struct findings findings = {.shows_all = log[0] && strcmp(log, "0") != 0};

    sim_directory_each_log(path, read_log, &findings);
    if (findings.has_too_many_threads)
        (void)cli_fail("Valgrind ended the program, because it cannot have 500 threads at once. "
                       "Run it with fewer.");
    if (findings.died_of_it)
        (void)cli_fail("the program used an instruction that Valgrind cannot simulate, such as one "
                       "of AVX-512 or SVE. Build it without -march=native, for example with "
                       "-march=x86-64-v3 or -march=armv8-a. ANYPAPI_LOG=1 shows where it is.");
}
