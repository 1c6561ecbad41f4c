/* The PAPI backend: the installed PAPI, loaded at run time. */
#include "backends/papi/counters.h"
#include "backends/papi/names.h"
#include "lib/base/array.h"
#include "lib/base/text.h"
#include <stdlib.h>

static int check_request(const struct anp_request *request)
{
    if (request->start_on_exec)
        return anp_fail(ANYPAPI_ENOTSUP,
                        "PAPI cannot wait for an exec. Use the perf backend, or start earlier.");
    if (request->whole_process && !request->inherit)
        return anp_fail(ANYPAPI_ENOTSUP,
                        "PAPI counts a process's later threads only along with its children. Add "
                        "ANYPAPI_INHERIT, or use the perf backend.");
    if (request->cpu >= 0 && (request->domain & (ANYPAPI_KERNEL | ANYPAPI_IDLE)) == ANYPAPI_KERNEL)
        return anp_fail(ANYPAPI_ENOTSUP,
                        "PAPI cannot leave out the idle task. Add ANYPAPI_IDLE to the domain.");
    return 0;
}

static int open_counters(const struct anp_request *request, struct anp_counters **counters)
{
    const size_t thread_bytes = request->thread_count * sizeof *request->threads;
    int result = check_request(request);

    if (result == 0)
        result = anp_papi_prepare();
    if (result < 0)
        return result;

    struct anp_papi_counters *papi = calloc(1, sizeof *papi + thread_bytes);
    if (papi && !request->counts_caller)
        papi->creator = anp_papi_hold_creator();
    if (!papi || (!request->counts_caller && !papi->creator)) {
        free(papi);
        return anp_fail_memory();
    }
    papi->request = *request;
    if (thread_bytes)
        papi->request.threads = memcpy(papi + 1, request->threads, thread_bytes);
    *counters = &papi->head;
    return 0;
}

/* Such a PAPI uses the instruction for any set that does not inherit, whomever it counts. */
static bool would_read_the_readers_counter(const struct anp_papi_counters *papi,
                                           const struct anp_papi_column *column)
{
    const struct anp_request *request = &papi->request;

    return anp_papi.version < RP_VERSION(7, 1) && anp_papi_uses_counter(column) &&
           (!request->counts_caller || request->by_id) && !request->inherit &&
           anp_papi_reads_in_user_space() != 0;
}

static int add_column(struct anp_counters *counters, const struct anp_column *asked,
                      bool other_sets_run)
{
    struct anp_papi_counters *papi = anp_papi_of(counters);

    (void)other_sets_run;
    if (anp_grow(&papi->columns, papi->count, sizeof *papi->columns) < 0 ||
        anp_grow(&papi->base, papi->count, sizeof *papi->base) < 0)
        return ANYPAPI_ENOMEM;

    struct anp_papi_column *column = &papi->columns[papi->count];
    *column = (struct anp_papi_column){.asked = *asked};
    papi->base[papi->count] = 0;

    const bool gone =
        papi->set_count > 0 && (!anp_event_set_exists(papi->sets) ||
                                !anp_check_descriptor_is_intact(&papi->check_descriptor));
    int result = papi->stale || gone ? anp_event_sets_rebuild(papi) : anp_papi_prepare();
    if (result == 0)
        result = anp_papi_find_code(asked->term->name, &column->code);
    if (result < 0)
        return result;
    /* Most presets are undefined on any one CPU, which PAPI tells without a set. */
    if (anp_papi_is_preset(column->code) && anp_papi.query_event(column->code) == RP_ENOEVNT)
        return anp_papi_fail_to_add(column->code, RP_ENOEVNT);
    column->component = anp_papi.get_event_component(column->code);
    if (column->component < 0)
        return anp_papi_fail_to_add(column->code, RP_ENOEVNT);
    if (!anp_papi.intercepts_io &&
        strcmp(anp_papi.get_component_info(column->component)->name, "appio") == 0)
        return anp_fail(ANYPAPI_EUNAVAILABLE,
                        "PAPI's appio component replaces read() and its kin, and this program "
                        "calls the C library's. Put %s last in LD_PRELOAD.",
                        anp_papi.version < RP_VERSION(7, 3)
                            ? "the libpapi.so of PAPI 7.3 or later, the first to export them,"
                            : anp_papi.path);
    if (would_read_the_readers_counter(papi, column))
        return anp_fail(ANYPAPI_ENOTSUP,
                        "before 7.1, PAPI gives the reader's own counter in place of another "
                        "thread's or a CPU's. Use the perf backend, or a later PAPI.");
    result = anp_event_sets_add(papi, papi->count);
    if (result < 0)
        anp_event_sets_destroy(papi);
    else
        papi->count++;
    return result;
}

static void truncate_columns(struct anp_counters *counters, size_t count)
{
    struct anp_papi_counters *papi = anp_papi_of(counters);

    anp_event_sets_destroy(papi);
    papi->count = count;
}

static void commit(struct anp_counters *counters)
{
    struct anp_papi_counters *papi = anp_papi_of(counters);
    const struct anp_request *request = &papi->request;

    counters->uses_hardware = false;
    for (size_t i = 0; i < papi->count; i++)
        counters->uses_hardware |= anp_papi_uses_counter(&papi->columns[i]);
    papi->owner_only = counters->uses_hardware && request->counts_caller && !request->by_id &&
                       !request->inherit && anp_papi_reads_in_user_space() != 0;
    anp_papi_choose_hot_path(papi);
}

/* A forked child must not stop or destroy the PAPI sets that it inherited. */
static void abandon(struct anp_counters *counters)
{
    struct anp_papi_counters *papi = anp_papi_of(counters);

    anp_check_descriptor_close(&papi->check_descriptor);
    anp_papi_release_creator(papi->creator);
    free(papi->sets);
    free(papi->columns);
    free(papi->base);
    free(papi);
}

static void prepare_thread(void)
{
    if (anp_papi.is_initialized())
        (void)anp_papi_register_caller();
}

static void close_counters(struct anp_counters *counters)
{
    prepare_thread();
    anp_event_sets_destroy(anp_papi_of(counters));
    abandon(counters);
}

/* PAPI starts a new period only on new counters. */
static void rewind_periods(struct anp_counters *counters)
{
    struct anp_papi_counters *papi = anp_papi_of(counters);

    for (size_t i = 0; i < papi->count; i++)
        papi->stale |= papi->columns[i].asked.period != 0;
}

const struct anp_backend anp_papi_backend = {
    .id = ANYPAPI_BACKEND_PAPI,
    .name = "papi",
    .title = "PAPI",
    .automatic = true,
    .refused_flags = ANYPAPI_START_ON_EXEC,
    /* PAPI reports 0 for an event that never had its turn. And its start opens new counters if the
     * thread has used another set meanwhile, which loses the children that had the old ones. */
    .weak_flags = ANYPAPI_MULTIPLEX | ANYPAPI_INHERIT,
    .resolve = anp_papi_resolve,
    .claims = anp_papi_claims,
    .hides_coverage = true,
    .rejects_duplicates = true,
    .open = open_counters,
    .add = add_column,
    .truncate = truncate_columns,
    .commit = commit,
    .close = close_counters,
    .abandon = abandon,
    .define = anp_papi_define,
    .list = anp_papi_list,
    .thread_exit = anp_papi_thread_exit,
    .prepare_thread = prepare_thread,
    .collect = anp_papi_collect,
    .take_overflow = anp_papi_take_overflow,
    .write = anp_papi_write,
    .rewind = rewind_periods,
};
