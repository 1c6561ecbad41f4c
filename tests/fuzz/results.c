/* Result files, ours and those of PAPI's high-level API, through each form of anypapi report. */
#include "tests/fuzz/fuzz.h"
#include "tools/cli.h"
#include <jansson.h>
#include <stdio.h>

/* Arguments end at the first NULL. */
static struct fuzz_outcome report(const char *first, const char *second, const char *third,
                                  const char *fourth)
{
    const char *argv[] = {"report", first, second, third, fourth, NULL};

    return fuzz_command(command_report, argv);
}

static void require_json(struct fuzz_outcome outcome)
{
    json_t *root = json_loads(outcome.output, 0, NULL);

    REQUIRE(outcome.status == 0 && json_is_object(root));
    json_decref(root);
    fuzz_forget(outcome);
}

/* What a file says must not reach the terminal as a command. */
static void require_plain_text(struct fuzz_outcome outcome)
{
    REQUIRE(!strchr(outcome.output, '\033'));
    fuzz_forget(outcome);
}

static void require_even_rows(struct fuzz_outcome outcome)
{
    size_t columns = 0;
    size_t commas = 0;
    bool quoted = false;

    for (const char *at = outcome.output; *at; at++) {
        quoted ^= *at == '"';
        commas += !quoted && *at == ',';
        if (!quoted && *at == '\n') {
            columns = columns ? columns : commas;
            REQUIRE(commas == columns);
            commas = 0;
        }
    }
    REQUIRE(outcome.status == 0 && columns > 0 && !quoted);
    fuzz_forget(outcome);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file(data, size);
    const struct fuzz_outcome table = report(path, NULL, NULL, NULL);

    /* A damaged file is named, and none of it is shown. */
    REQUIRE(table.status == 0 || (strstr(table.complaints, path) && !table.output[0]));
    if (table.status == 0) {
        require_json(report("--json", path, NULL, NULL));
        require_json(report("--json", "--diff", path, path));
        require_even_rows(report("--csv", path, NULL, NULL));
        require_even_rows(report("--csv", "--diff", path, path));
        require_plain_text(report("--diff", path, path, NULL));
        require_plain_text(report("--markdown", "--diff", path, path));
        require_plain_text(report("--limit=time=0%", "--diff", path, path));
        require_json(report("--json", "--flat", path, NULL));
        require_plain_text(report("--folded", "cycles", path, NULL));
    }
    require_plain_text(table);
    return 0;
}
