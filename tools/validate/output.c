/* The verdicts, as a table or as JSON. */
#include "tools/cli.h"
#include "tools/validate/workloads.h"
#include <inttypes.h>
#include <string.h>
#include <sys/utsname.h>

static const char *const verdict_names[VERDICTS] = {"agrees", "disagrees", "unavailable"};

struct host {
    anypapi_machine_info machine;
    struct utsname system;
};

static struct host describe_host(void)
{
    struct host host = {.machine.size = sizeof host.machine};

    (void)anypapi_describe_machine(&host.machine);
    (void)uname(&host.system);
    return host;
}

static void print_outcome(const char *event, int width, const struct outcome *outcome)
{
    char *tolerance = cli_format("-%" PRId64 " +%" PRId64, outcome->expected - outcome->low,
                                 outcome->high - outcome->expected);

    cli_print_plain(stdout, event);
    printf("%*s  %-19s %10" PRId64 " %10" PRId64 " %20s  %s\n", width - (int)strlen(event), "",
           outcome->workload, outcome->expected, outcome->count, tolerance,
           verdict_names[outcome_verdict(outcome)]);
    free(tolerance);
}

static void print_remark(const char *title, const char *text)
{
    printf("    %s", title);
    cli_print_plain(stdout, text);
    putchar('\n');
}

static void print_check(const struct check *check, int width, bool every_workload)
{
    const struct outcome *deciding = check_deciding_outcome(check);

    print_outcome(check->event, width, deciding);
    for (const struct outcome *other = check->outcomes; other < check->outcomes + check->count;
         other++)
        if (other != deciding && (every_workload || outcome_verdict(other) == DISAGREES))
            print_outcome("", width, other);
    if (check->verdict == DISAGREES) {
        print_remark("counted as: ", check->formula);
        if (check->approximate)
            print_remark("approximate: ", check->note);
    }
}

static bool has_reason(const struct check *check, const char *reason)
{
    return check->reason && strcmp(check->reason, reason) == 0;
}

/* Prints all the events that share the reason of checks->all[first], unless an earlier one did. */
static void print_unavailable(const struct checks *checks, size_t first)
{
    enum { LINE_WIDTH = 84 };
    const char *reason = checks->all[first].reason;
    size_t column = 0;

    for (size_t i = 0; i < checks->count; i++) {
        if (!has_reason(&checks->all[i], reason))
            continue;
        if (i < first)
            return;
        if (column > LINE_WIDTH)
            column = 0;
        putchar(column ? ' ' : '\n');
        cli_print_plain(stdout, checks->all[i].event);
        column += strlen(checks->all[i].event) + 1;
    }
    putchar('\n');
    print_remark("unavailable: ", reason);
}

void checks_print_text(const struct checks *checks, const struct machine *machine,
                       bool every_workload)
{
    const struct host host = describe_host();
    size_t width = strlen("event");

    cli_print_plain(stdout, host.machine.cpu[0] ? host.machine.cpu : host.system.machine);
    printf(", CPU %d, Linux %s\n", machine->cpu, host.system.release);
    if (machine->simulated)
        puts("Every count is simulated, and says nothing of this CPU's counters.");
    for (size_t i = 0; i < checks->count; i++)
        if (!checks->all[i].reason && strlen(checks->all[i].event) > width)
            width = strlen(checks->all[i].event);
    if (checks_with(checks, UNAVAILABLE) < checks->count)
        printf("\n%-*s  %-19s %10s %10s %20s  verdict\n", (int)width, "event", "workload",
               "expected", "count", "tolerance");
    for (size_t i = 0; i < checks->count; i++)
        if (!checks->all[i].reason)
            print_check(&checks->all[i], (int)width, every_workload);
    for (size_t i = 0; i < checks->count; i++)
        if (checks->all[i].reason)
            print_unavailable(checks, i);
    printf("\n%zu agree, %zu disagree, %zu unavailable.\n", checks_with(checks, AGREES),
           checks_with(checks, DISAGREES), checks_with(checks, UNAVAILABLE));
}

static void put_outcome(struct anp_json *json, const struct outcome *outcome)
{
    anp_json_text(json, "verdict", verdict_names[outcome ? outcome_verdict(outcome) : UNAVAILABLE]);
    anp_json_text(json, "workload", outcome ? outcome->workload : NULL);
    anp_json_integer(json, "expected", outcome ? outcome->expected : INT64_MIN);
    anp_json_integer(json, "count", outcome ? outcome->count : INT64_MIN);
    if (!outcome) {
        anp_json_null(json, "tolerance");
        return;
    }
    anp_json_object(json, "tolerance");
    anp_json_integer(json, "below", outcome->expected - outcome->low);
    anp_json_integer(json, "above", outcome->high - outcome->expected);
    anp_json_end(json);
}

static void put_check(struct anp_json *json, const struct check *check)
{
    anp_json_object(json, NULL);
    anp_json_text(json, "event", check->event);
    put_outcome(json, check_deciding_outcome(check));
    anp_json_text(json, "reason", check->reason);
    anp_json_text(json, "status", check->reason ? NULL : anypapi_status_name((int)check->status));
    anp_json_text(json, "backend",
                  check->formula ? anypapi_backend_name((int)check->backend) : NULL);
    anp_json_text(json, "formula", check->formula);
    anp_json_bool(json, "approximate", check->approximate);
    cli_json_optional(json, "note", anp_or_empty(check->note));
    anp_json_array(json, "workloads");
    for (size_t i = 0; i < check->count; i++) {
        anp_json_object(json, NULL);
        put_outcome(json, &check->outcomes[i]);
        anp_json_end(json);
    }
    anp_json_end(json);
    anp_json_end(json);
}

static void put_caches(struct anp_json *json, const struct machine *machine)
{
    const char *const keys[] = {"line", "l1_instruction", "l1_data", "l2", "l3"};
    const size_t bytes[] = {machine->line, machine->code_cache, machine->data_cache[0],
                            machine->data_cache[1], machine->data_cache[2]};

    anp_json_object(json, "caches");
    for (size_t i = 0; i < ANP_LENGTH(keys); i++)
        anp_json_integer(json, keys[i], bytes[i] ? (int64_t)bytes[i] : INT64_MIN);
    anp_json_end(json);
}

void checks_print_json(const struct checks *checks, const struct machine *machine)
{
    const struct host host = describe_host();
    struct anp_json json =
        anp_json_begin(stdout, ANP_JSON_INDENTED, "anypapi-validate", CLI_JSON_VERSION);

    anp_json_text(&json, "anypapi", anypapi_version());
    cli_json_optional(&json, "cpu", host.machine.cpu);
    anp_json_integer(&json, "cpu_number", machine->cpu);
    anp_json_text(&json, "architecture", host.system.machine);
    anp_json_text(&json, "kernel", host.system.release);
    anp_json_bool(&json, "virtual_machine", host.machine.virtual_machine);
    cli_json_optional(&json, "pmus", host.machine.kernel_pmus);
    cli_json_optional(&json, "libpfm_pmu", host.machine.libpfm_pmu);
    cli_json_optional(&json, "preset_table", host.machine.preset_table);
    anp_json_text(&json, "backend", anypapi_backend_name((int)machine->backend));
    anp_json_bool(&json, "simulated", machine->simulated);
    put_caches(&json, machine);
    anp_json_array(&json, "checks");
    for (size_t i = 0; i < checks->count; i++)
        put_check(&json, &checks->all[i]);
    anp_json_end(&json);
    anp_json_end(&json);
}
