/* mapfile.csv, which says which tables belong to which CPUs. Its columns are a pattern of CPUs, a
 * version, a file or folder, the type of its events, and for Intel's hybrid CPUs three more. */
#include "lib/base/text.h"
#include "tools/import/import.h"
#include <errno.h>

enum { PATTERN, FILE_NAME = 2, TYPE, ROLE = 6, COLUMNS };
enum { LONGEST_PATTERN = 256, MOST_REPEATS = 4 };

/* Real patterns are short and simple. Nested repeats can keep regcomp() busy for hours. */
static bool is_pattern(const char *pattern)
{
    size_t repeats = 0;

    for (const char *at = pattern; *at; at++)
        repeats += strchr("*+?", *at) != NULL;
    return pattern[0] && strlen(pattern) <= LONGEST_PATTERN && repeats <= MOST_REPEATS &&
           !strpbrk(pattern, "{\\^$") && anp_cpu_id_matches(&(struct anp_cpu_id){0}, pattern) >= 0;
}

static char *next_field(char **line)
{
    char *field = anp_trim(strsep(line, ","));
    const size_t length = strlen(field);

    if (length < 2 || field[0] != '"' || field[length - 1] != '"')
        return field;
    field[length - 1] = '\0';
    return field + 1;
}

static bool take_line(struct import_mapfile *mapfile, char *line, size_t number)
{
    const char *fields[COLUMNS] = {0};

    if (!line[strspn(line, "," ANP_SPACES)] || line[0] == '#')
        return true;
    for (size_t i = 0; line && i < COLUMNS; i++)
        fields[i] = next_field(&line);
    if (!fields[TYPE])
        return import_fail("%s:%zu: a row needs four fields with commas between: the CPUs, a "
                           "version, a file and a type.",
                           mapfile->path, number);

    const bool hybrid = anp_same_letters(fields[TYPE], "hybridcore");
    const char *kind = hybrid ? import_kind_named(anp_or_empty(fields[ROLE])) : NULL;
    if (!hybrid && !anp_same_letters(fields[TYPE], "core"))
        return true;
    if (!is_pattern(fields[PATTERN]))
        return import_fail("%s:%zu: \"%.64s\" is no pattern of CPUs.", mapfile->path, number,
                           fields[PATTERN]);
    if (!fields[FILE_NAME][0])
        return import_fail("%s:%zu: the row names no file.", mapfile->path, number);

    struct import_row *row = cli_need(anp_append(&mapfile->rows, &mapfile->count, sizeof *row));
    /* A role that is new to us matters only if the row is used. */
    *row =
        (struct import_row){cli_format("%s", fields[PATTERN]), cli_format("%s", fields[FILE_NAME]),
                            hybrid && !kind ? "" : kind, number};
    return true;
}

bool import_read_mapfile(const char *path, struct import_mapfile *mapfile)
{
    FILE *file = fopen(path, "re");
    char *line = NULL;
    size_t size = 0;
    ssize_t length = 0;
    bool done = true;

    *mapfile = (struct import_mapfile){.path = cli_format("%s", path)};
    for (size_t number = 1; file && done && (length = getline(&line, &size, file)) > 0; number++) {
        const size_t mark = anp_starts_with(line, ANP_BYTE_ORDER_MARK) ? 3 : 0;

        if (strlen(line) != (size_t)length || strchr(anp_trim(line), '\r'))
            done = import_fail("%s:%zu: it is not plain text. Save it as UTF-8, with LF or CRLF "
                               "between its lines.",
                               path, number);
        else
            done = take_line(mapfile, anp_trim(line + mark), number);
    }
    if (!file || ferror(file))
        done = import_fail("cannot read %s: %s.", path, strerror(errno));
    if (file)
        (void)fclose(file);
    free(line);
    return done;
}

void import_free_mapfile(struct import_mapfile *mapfile)
{
    for (size_t i = 0; i < mapfile->count; i++) {
        free(mapfile->rows[i].pattern);
        free(mapfile->rows[i].file);
    }
    free(mapfile->rows);
    free(mapfile->path);
    *mapfile = (struct import_mapfile){0};
}

const struct import_row *import_first_row(const struct import_mapfile *mapfile,
                                          const struct anp_cpu_id *cpu)
{
    for (size_t i = 0; i < mapfile->count; i++)
        if (anp_cpu_id_matches(cpu, mapfile->rows[i].pattern) > 0)
            return &mapfile->rows[i];
    return NULL;
}
