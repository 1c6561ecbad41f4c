/* From a path to the tables of one CPU. A mapfile.csv in it chooses them, and one above it shows
 * whether a table that was named is for this CPU. */
#include "lib/base/sysfile.h"
#include "lib/base/text.h"
#include "tools/import/import.h"
#include <jansson.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAPFILE "mapfile.csv"

/* The deepest table is perf's arm/cortex-a55/cache.json, or Intel's SKX/events/skylakex_core.json.
 */
enum { DEEPEST_TABLE = 3, STEPPINGS = 16 };

struct tree {
    char *root;
    struct import_mapfile mapfile;
    json_t *standard;
};

static bool is_folder(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool is_json(const char *name)
{
    const char *dot = strrchr(name, '.');

    /* perf keeps the descriptions of its groups of metrics beside the tables. */
    return dot && anp_same_letters(dot, ".json") && strcmp(name, "metricgroups.json") != 0;
}

/* Reads each JSON file of the folder: as a table, or with no import as standard events. */
static bool read_folder(struct import *import, struct import_table table)
{
    const char *folder = table.path;
    struct dirent **entries;
    const int count = anp_list_directory(folder, &entries);
    bool done = count >= 0 || import_fail("cannot read %s: %s.", folder, strerror(-count));

    table.must_have_events = false;
    for (int i = 0; done && i < count; i++) {
        char *path = cli_format("%s/%s", folder, entries[i]->d_name);

        table.path = path;
        if (is_json(entries[i]->d_name))
            done = import ? import_read_table(import, &table)
                          : import_read_standard(path, table.standard);
        free(path);
    }
    anp_free_entries(entries, count);
    return done;
}

static bool read_tables(struct import *import, const struct tree *tree, const char *path,
                        const char *kind)
{
    const struct import_table table = {path, kind, tree->standard, true};
    const size_t before = import->count;

    if (!is_folder(path))
        return import_read_table(import, &table);
    if (!read_folder(import, table))
        return false;
    return import->count > before ||
           import_fail("%s has no " MAPFILE ", and no JSON file with events of this CPU's cores.",
                       path);
}

/* Intel's rows give a path from the tree's root. People also download the files into one folder. */
static char *path_of(const struct tree *tree, const struct import_row *row)
{
    char *path = cli_format("%s/%s", tree->root, row->file + (row->file[0] == '/'));
    char *beside = cli_format("%s/%s", tree->root, anp_file_name(row->file));
    const bool flat = access(path, F_OK) < 0 && access(beside, F_OK) == 0;

    free(flat ? path : beside);
    return flat ? beside : path;
}

static bool is_for_same_cpu(const struct import_row *row, const struct import_row *first)
{
    return row && first && strcmp(row->pattern, first->pattern) == 0;
}

/* Skylake and Cascade Lake have one model number, and differ in their steppings. */
static uint16_t steppings_of(const struct tree *tree, const struct import *import,
                             const struct import_row *first)
{
    struct anp_cpu_id cpu = import->cpu;
    uint16_t steppings = 0;

    for (cpu.stepping = 0; cpu.stepping < STEPPINGS; cpu.stepping++)
        if (is_for_same_cpu(import_first_row(&tree->mapfile, &cpu), first))
            steppings |= (uint16_t)(1U << cpu.stepping);
    return steppings;
}

static bool read_row(struct import *import, const struct tree *tree, const struct import_row *row,
                     const char *path)
{
    const uint16_t steppings = steppings_of(tree, import, row);

    if (row->kind && !row->kind[0])
        return import_fail("%s:%zu: the kind of core is none of Core, Atom and LowPower_Atom.",
                           tree->mapfile.path, row->line);
    if (access(path, F_OK) < 0)
        return import_fail("%s:%zu: cannot read %s: %s.", tree->mapfile.path, row->line, path,
                           strerror(errno));
    if (import->steppings && !(import->steppings & steppings))
        return import_fail("%s is for other steppings of %s than the tables before it.", path,
                           import->cpu.text);
    import->steppings = import->steppings ? import->steppings & steppings : steppings;
    return read_tables(import, tree, path, row->kind);
}

static bool read_tree(struct import *import, const struct tree *tree)
{
    const struct import_mapfile *mapfile = &tree->mapfile;
    const struct import_row *first = import_first_row(mapfile, &import->cpu);
    bool done = true;

    if (!first)
        return import_fail(
            "%s has no table for %s. Use a newer tree, or that of this CPU's vendor.",
            mapfile->path, import->cpu.text);
    if (import->cpu.stepping == ANP_ANY_STEPPING &&
        steppings_of(tree, import, first) != IMPORT_EVERY_STEPPING)
        return import_fail("%s:%zu: the table for %s depends on its stepping. Add that, as in "
                           "--cpu %s-4.",
                           mapfile->path, first->line, import->cpu.text, import->cpu.text);
    for (const struct import_row *row = first; done && row < mapfile->rows + mapfile->count;
         row++) {
        char *path = path_of(tree, row);

        if (is_for_same_cpu(row, first) &&
            (!import->kind || !row->kind || strcmp(import->kind, row->kind) == 0))
            done = read_row(import, tree, row, path);
        free(path);
    }
    return done;
}

/* True if the row names the file or folder, or the folder that the file is in. */
static bool covers(const struct tree *tree, const struct import_row *row, const char *real_path)
{
    char *path = path_of(tree, row);
    char *real = realpath(path, NULL);
    const bool found =
        real && anp_starts_with(real_path, real) && strchr("/", real_path[strlen(real)]);

    free(real);
    free(path);
    return found;
}

static bool read_unlisted(struct import *import, const struct tree *tree, const char *path)
{
    if (import->has_siblings)
        return import_fail("%s: this machine has several kinds of core. Say with --cpu which one "
                           "it is for, or name a tree with its " MAPFILE ".",
                           path);
    import->unlisted = import->unlisted ? import->unlisted : path;
    return read_tables(import, tree, path, NULL);
}

/* A CPU that the tree does not know may borrow another's table, if it is named with --cpu. */
static bool read_named(struct import *import, const struct tree *tree, const char *path,
                       const char *real_path)
{
    const struct import_mapfile *mapfile = &tree->mapfile;
    const struct import_row *first = import_first_row(mapfile, &import->cpu);
    const struct import_row *foreign = NULL;

    for (size_t i = 0; i < mapfile->count; i++) {
        const struct import_row *row = &mapfile->rows[i];

        if (!covers(tree, row, real_path))
            continue;
        if (anp_cpu_id_matches(&import->cpu, row->pattern) > 0 && steppings_of(tree, import, row))
            return read_row(import, tree, row, path);
        foreign = foreign ? foreign : row;
    }
    if (foreign && (first || !import->was_named))
        return import_fail("%s is a table for %s, and not for %s (%s:%zu). Name the whole tree, or "
                           "the other CPU with --cpu.",
                           path, foreign->pattern, import->cpu.text, mapfile->path, foreign->line);
    return read_unlisted(import, tree, path);
}

static bool has_mapfile(const char *folder)
{
    char *path = cli_format("%s/" MAPFILE, folder);
    const bool found = access(path, F_OK) == 0;

    free(path);
    return found;
}

/* perf has a tree for each architecture, some way down in Linux's sources. */
static char *find_root_below(const char *path, const struct anp_cpu_id *cpu)
{
    static const char *const ways[] = {"", "/arch", "/pmu-events/arch",
                                       "/tools/perf/pmu-events/arch"};

    if (has_mapfile(path))
        return cli_format("%s", path);
    for (size_t i = 0; i < ANP_LENGTH(ways); i++) {
        char *root = cli_format("%s%s/%s", path, ways[i], cpu->midr ? "arm64" : "x86");

        if (has_mapfile(root))
            return root;
        free(root);
    }
    return NULL;
}

static char *find_root_above(const char *real_path)
{
    char *root = cli_format("%s", real_path);

    for (int level = 0; level < DEEPEST_TABLE && strrchr(root, '/'); level++) {
        *strrchr(root, '/') = '\0';
        if (has_mapfile(root))
            return root;
    }
    free(root);
    return NULL;
}

static bool open_tree(struct tree *tree, const struct import *import)
{
    char *path = cli_format("%s/" MAPFILE, tree->root);
    const struct import_table standard = {.path = tree->root, .standard = tree->standard};
    const bool done = import_read_mapfile(path, &tree->mapfile) &&
                      (!import->cpu.midr || read_folder(NULL, standard));

    free(path);
    return done;
}

bool import_path(struct import *import, const char *path)
{
    char *real_path = realpath(path, NULL);
    struct tree tree = {find_root_below(path, &import->cpu), .standard = cli_need(json_object())};
    const bool whole = tree.root || (real_path && strcmp(anp_file_name(path), MAPFILE) == 0);
    bool done = false;

    if (!tree.root && real_path)
        tree.root = find_root_above(real_path);
    if (!tree.root)
        done = read_unlisted(import, &tree, path);
    else if (open_tree(&tree, import))
        done = whole ? read_tree(import, &tree) : read_named(import, &tree, path, real_path);
    json_decref(tree.standard);
    import_free_mapfile(&tree.mapfile);
    free(tree.root);
    free(real_path);
    return done;
}
