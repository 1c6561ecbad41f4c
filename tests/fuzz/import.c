/* Vendors' tables of events and their mapfile.csv, through anypapi import. */
#include "tools/import/import.h"
#include "lib/base/lock.h"
#include "lib/names/user_events.h"
#include "tests/fuzz/fuzz.h"
#include "tools/cli.h"

/* Every line must be one that the library takes, also on the CPU that it is for. */
static void check_definitions(const char *output)
{
    const char *line = output;
    size_t defined = 0;

    REQUIRE(!strchr(output, '\033'));
    for (const char *end; (end = strchr(line, '\n')); line = end + 1) {
        struct anp_user_events events = {.path = strdup("output")};
        FILE *file = fmemopen((void *)line, (size_t)(end - line), "r");
        const struct anp_failure earlier = anp_enter();

        REQUIRE(file && anp_leave(earlier, anp_user_events_parse(file, &events)) == 0);
        REQUIRE(events.count == anp_starts_with(line, "EVENT,"));
        REQUIRE(events.count == 0 || (events.all[0].formula[0] == 'r' && end - line < 2048));
        defined += events.count;
        anp_user_events_free(&events);
        (void)fclose(file);
    }
    REQUIRE(defined > 0 && !line[0]);
}

static int read_mapfile(int argc, char **argv)
{
    const struct anp_cpu_id cpu = anp_x86_id("GenuineIntel", 6, 0x55, 4);
    struct import_mapfile mapfile;
    const bool done = import_read_mapfile(argv[argc - 1], &mapfile);
    const struct import_row *row = import_first_row(&mapfile, &cpu);

    REQUIRE(!row || (row->line > 0 && row->file[0]));
    import_free_mapfile(&mapfile);
    return !done;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const cpus[] = {"GenuineIntel-6-8F", "GenuineIntel-6-97",
                                       "AuthenticAMD-26-2", "0x410fd0c0"};
    const char *path = fuzz_file(data, size);

    for (size_t i = 0; i < ANP_LENGTH(cpus); i++) {
        const struct fuzz_outcome outcome =
            fuzz_command(command_import, (const char *[]){"import", "--cpu", cpus[i], path, NULL});

        if (outcome.status == 0)
            check_definitions(outcome.output);
        else
            REQUIRE(strstr(outcome.complaints, path) && !outcome.output[0]);
        fuzz_forget(outcome);
    }
    fuzz_forget(fuzz_command(read_mapfile, (const char *[]){path, NULL}));
    return 0;
}
