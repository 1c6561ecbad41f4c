/* Valgrind writes to logs, so that the program's stderr stays its own. This reads them afterwards.
 */
#include "tools/cli.h"
#include "tools/sim/directory.h"
#include <unistd.h>

struct findings {
    bool shows_all;
    bool met_unknown_instruction;
    bool died_of_it;
    bool has_too_many_threads;
    bool has_unreadable_dwarf;
};

/* Valgrind's own failures, and what it did not let the program do. */
static bool matters(const char *line)
{
    static const char *const signs[] = {
        "valgrind: ",          "Valgrind: ",          "Callgrind: ", "Valgrind's memory management",
        "WARNING: unhandled ", "Can't execute setuid"};

    for (size_t i = 0; i < ANP_LENGTH(signs); i++)
        if (strstr(line, signs[i]))
            return true;
    return false;
}

/* The lines of the replies to the backend's reads are "key: value". Messages have other starts. */
static bool is_message(const char *line)
{
    return anp_starts_with(line, "==") || anp_starts_with(line, "--") ||
           anp_starts_with(line, "vex") || anp_starts_with_letters(line, "valgrind: ") ||
           anp_starts_with(line, "Callgrind: ");
}

static void take_line(char *line, struct findings *findings)
{
    const bool is_unknown = strstr(line, "Unrecognised instruction") != NULL;

    findings->met_unknown_instruction |= is_unknown;
    findings->died_of_it |= findings->met_unknown_instruction && strstr(line, "action of signal 4");
    findings->has_unreadable_dwarf |= strstr(line, "Possibly corrupted debuginfo") != NULL;
    if (findings->shows_all || (!is_unknown && matters(line)))
        (void)cli_fail("%s", anp_trim(line));
}

/* The backend turns old replies into holes, which read as zeros and may be gigabytes long. */
static bool skip_holes(FILE *file)
{
    int next;

    while ((next = getc(file)) == '\0') {
        const off_t position = ftello(file);

        if (position % BUFSIZ != 0 || fflush(file) != 0)
            continue;

        const off_t data = lseek(fileno(file), position, SEEK_DATA);
        if (data < 0 || fseeko(file, data, SEEK_SET) < 0)
            return false;
    }
    return ungetc(next, file) != EOF;
}

static void read_log(const char *log, void *data)
{
    struct findings *findings = data;
    FILE *file = fopen(log, "re");
    char *line = NULL;
    size_t room = 0;

    findings->met_unknown_instruction = false;
    while (file && skip_holes(file) && getline(&line, &room, file) > 0) {
        findings->has_too_many_threads |= anp_starts_with(line, "Use --max-threads=");
        if (is_message(line))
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

    (void)sim_directory_each_log(path, read_log, &findings);
    if (findings.has_too_many_threads)
        (void)cli_fail("Valgrind ended the program, because it cannot have 500 threads at once. "
                       "Run it with fewer.");
    if (findings.has_unreadable_dwarf)
        (void)cli_fail(
            "Valgrind cannot read that file's debugging information, as happens with Clang's in "
            "Valgrind 3.19. Build it with -gdwarf-4 or without -g, or install a newer Valgrind.");
    if (findings.died_of_it)
        (void)cli_fail("the program used an instruction that Valgrind cannot simulate, such as one "
                       "of AVX-512 or SVE. Build it without -march=native, for example with "
                       "-march=x86-64-v3 or -march=armv8-a. ANYPAPI_LOG=1 shows where it is.");
}
