// The rows of bench/peers for the unified API and its C++ wrapper. "A = B" says that the row B of
// calls_papi.c does the same job.
#include "bench/rows.h"
#include <anypapi.hpp>
#include <cstdlib>
#include <unistd.h>

#define OK(call) ((call) >= 0)

namespace
{
int64_t values[LARGE_SET];

template <typename Info> Info blank()
{
    Info info = Info();
    info.size = sizeof info;
    return info;
}

template <typename Thing> bool made(Thing *thing, void (*release)(Thing *))
{
    const bool exists = thing != nullptr;
    release(thing);
    return exists;
}

std::string list_of(int events)
{
    std::string list = event_names[0];
    for (int i = 1; i < events; i++)
        list += std::string(",") + event_names[i];
    return list;
}

bool start_and_stop(anypapi_set *set)
{
    return OK(anypapi_start(set)) && OK(anypapi_stop(set, values));
}

bool live(const std::string &list)
{
    anypapi_set *set = anypapi_open(list.c_str(), nullptr);
    const bool counted = start_and_stop(set);
    anypapi_close(set);
    return counted;
}

int ignore_entry(const anypapi_entry * /*entry*/, void * /*data*/)
{
    return 0;
}

void ignore_overflow(const anypapi_overflow * /*overflow*/, void * /*data*/) {}

void time_running_set(anypapi_set *set, int events)
{
    uint32_t statuses[LARGE_SET];

    (void)anypapi_start(set);
    ROW(sized("anypapi_read = PAPI_read", events), OK(anypapi_read(set, values)));
    ROW(sized("anypapi_read_values = PAPI_read", events),
        OK(anypapi_read_values(set, values, statuses, nullptr)));
    ROW(sized("anypapi_accumulate = PAPI_accum", events), OK(anypapi_accumulate(set, values)));
    ROW(sized("anypapi_reset = PAPI_reset", events), OK(anypapi_reset(set)));
    ROW(sized("anypapi_write = PAPI_write", events), OK(anypapi_write(set, values)));
    (void)anypapi_stop(set, values);
}

void time_set(int events)
{
    const std::string list = list_of(events);

    ROW(sized("anypapi_open to anypapi_close = create to destroy", events), live(list));
    anypapi_set *set = anypapi_open(list.c_str(), nullptr);
    ROW(sized("anypapi_start, anypapi_stop = PAPI_start, PAPI_stop", events), start_and_stop(set));
    ROW(sized("anypapi_resume, anypapi_stop = PAPI_start, PAPI_stop", events),
        OK(anypapi_resume(set)) && OK(anypapi_stop(set, values)));
    time_running_set(set, events);
    ROW(sized("anypapi_add_event, anypapi_remove = PAPI_add_named_event, PAPI_remove_named_event",
              events),
        OK(anypapi_add_event(set, "perf::CONTEXT-SWITCHES:u=1:k=0")) &&
            OK(anypapi_remove(set, static_cast<size_t>(events))));
    anypapi_close(set);
}

void time_wrapper(int events)
{
    anypapi::set set(list_of(events));
    anypapi::counts counts;

    ROW(sized("anypapi::scope = PAPI_start, PAPI_stop", events),
        (anypapi::scope(set, counts).stop(), counts.size() > 0));
    set.start();
    ROW(sized("anypapi::set::read = PAPI_read", events), set.read().size() > 0);
    ROW(sized("anypapi::set::read into = PAPI_read", events), (set.read(counts), counts[0] >= 0));
}

void time_questions()
{
    anypapi_set *set = anypapi_open(event_names[0], nullptr);
    auto info = blank<anypapi_count_info>();
    auto options = blank<anypapi_options>();

    ROW("anypapi_size = PAPI_num_events", anypapi_size(set) == 1);
    ROW("anypapi_is_running = PAPI_state", !anypapi_is_running(set));
    ROW("anypapi_find", OK(anypapi_find(set, event_names[0])));
    ROW("anypapi_describe = PAPI_get_event_info, native", OK(anypapi_describe(set, 0, &info)));
    ROW("anypapi_backend_of = PAPI_get_eventset_component", OK(anypapi_backend_of(set)));
    ROW("anypapi_start_all, anypapi_stop = PAPI_start, PAPI_stop, 1 event",
        OK(anypapi_start_all(&set, 1)) && OK(anypapi_stop(set, values)));
    ROW("anypapi_get_options", OK(anypapi_get_options(set, &options)));
    ROW("anypapi_set_options", OK(anypapi_set_options(set, &options)));
    ROW("anypapi_on_overflow = PAPI_overflow, on and off",
        OK(anypapi_on_overflow(set, 0, 1000, 0, ignore_overflow, nullptr)) &&
            OK(anypapi_on_overflow(set, 0, 0, 0, nullptr, nullptr)));
    anypapi_close(set);
}

int ignore_papi(const anypapi_papi_info * /*papi*/, void * /*data*/)
{
    return 0;
}

void time_small_calls()
{
    ROW("anypapi_create, anypapi_close = PAPI_create_eventset, PAPI_destroy_eventset",
        made(anypapi_create(nullptr), anypapi_close));
    ROW("anypapi_strerror = PAPI_strerror", anypapi_strerror(ANYPAPI_ENAME) != nullptr);
    ROW("anypapi_last_code", anypapi_last_code() <= 0);
    ROW("anypapi_version", anypapi_version() != nullptr);
    ROW("anypapi_status_name", anypapi_status_name(ANYPAPI_COUNTED) != nullptr);
    ROW("anypapi_backend_name", anypapi_backend_name(ANYPAPI_BACKEND_PERF) != nullptr);
    ROW("anypapi_backend_named", OK(anypapi_backend_named("perf")));
    ROW("anypapi_with_papi", OK(anypapi_with_papi(ignore_papi, nullptr)));
}

void time_definition()
{
    anypapi_event *event = anypapi_resolve(event_names[0], nullptr);
    auto about = blank<anypapi_event_info>();
    auto term = blank<anypapi_term_info>();

    ROW("anypapi_event_describe = PAPI_get_event_info, native",
        OK(anypapi_event_describe(event, &about)));
    ROW("anypapi_event_term", OK(anypapi_event_term(event, 0, &term)));
    ROW("anypapi_list_masks",
        OK(anypapi_list_masks("perf::PERF_COUNT_HW_CACHE_L1D", ignore_entry, nullptr)));
    ROW("anypapi_load_definitions, none", OK(anypapi_load_definitions("/dev/null")));
    anypapi_event_free(event);
}

void time_names()
{
    auto machine = blank<anypapi_machine_info>();

    ROW("anypapi_resolve = PAPI_get_event_info, native",
        made(anypapi_resolve(event_names[0], nullptr), anypapi_event_free));
    ROW("anypapi_resolve = PAPI_event_name_to_code, new unknown",
        !anypapi_resolve(new_unknown_name(), nullptr));
    ROW("anypapi_last_error, with a suggestion",
        !anypapi_resolve("page-fautls", nullptr) && anypapi_last_error()[0]);
    ROW("anypapi_list = PAPI_get_event_info, all native",
        OK(anypapi_list(ANYPAPI_KIND_NATIVE, ignore_entry, nullptr)));
    ROW("anypapi_list = PAPI_get_event_info, all presets",
        OK(anypapi_list(ANYPAPI_KIND_PRESET, ignore_entry, nullptr)));
    ROW("anypapi_split", OK(anypapi_split("cycles,page-faults", ignore_entry, nullptr)));
    ROW("anypapi_describe_machine", OK(anypapi_describe_machine(&machine)));
}

void time_metrics()
{
    const char *formula = "rate=page-faults / task-clock";
    anypapi_metrics *metrics = anypapi_metrics_parse(formula);
    anypapi_set *set = anypapi_open("page-faults,task-clock", nullptr);
    const char *const names[] = {"page-faults", "task-clock"};
    auto inputs = blank<anypapi_metric_inputs>();
    auto info = blank<anypapi_metric_info>();
    double value = 0;

    inputs.count = 2;
    inputs.names = names;
    inputs.counts = values;
    (void)start_and_stop(set);
    ROW("anypapi_metrics_parse", made(anypapi_metrics_parse(formula), anypapi_metrics_free));
    ROW("anypapi_metrics_builtin", made(anypapi_metrics_builtin(), anypapi_metrics_free));
    ROW("anypapi_metrics_size", anypapi_metrics_size(metrics) == 1);
    ROW("anypapi_metrics_describe", OK(anypapi_metrics_describe(metrics, 0, &info)));
    ROW("anypapi_metrics_add_events", OK(anypapi_metrics_add_events(metrics, set)));
    ROW("anypapi_metrics_evaluate", OK(anypapi_metrics_evaluate(metrics, 0, &inputs, &value)));
    ROW("anypapi_metrics_evaluate_set",
        OK(anypapi_metrics_evaluate_set(metrics, 0, set, values, 1, &value)));
    ROW("anypapi_results_of_set",
        made(anypapi_results_of_set("set", set, values, 1, metrics), anypapi_results_free));
    anypapi_close(set);
    anypapi_metrics_free(metrics);
}

bool guard_region()
{
    const anypapi::region guard("guarded");
    return true;
}

void time_results(const anypapi_results *results)
{
    auto event = blank<anypapi_count_info>();
    auto region = blank<anypapi_region_info>();
    auto totals = blank<anypapi_totals>();
    double value = 0;

    ROW("anypapi_results_event_count, _region_count",
        anypapi_results_event_count(results) && anypapi_results_region_count(results));
    ROW("anypapi_results_event", OK(anypapi_results_event(results, 0, &event)));
    ROW("anypapi_results_region", OK(anypapi_results_region(results, 0, &region)));
    ROW("anypapi_results_find", OK(anypapi_results_find(results, "guarded", 0)));
    ROW("anypapi_results_totals", OK(anypapi_results_totals(results, 0, 0, &totals)));
    ROW("anypapi_results_metric",
        OK(anypapi_results_metric(results, 0, "rate=page-faults / seconds", &value)));
    ROW("anypapi_results_save", OK(anypapi_results_save(results, ANYPAPI_JSON, "results.json")) &&
                                    OK(unlink("results.json")));
}

void time_profile(const anypapi_region_options &options)
{
    anypapi_profile *profile = anypapi_profile_create(&options);

    ROW("anypapi_profile_prepare, _release",
        OK(anypapi_profile_prepare(profile, "pair")) && OK(anypapi_profile_release(profile)));
    ROW("anypapi_profile_begin, _end = PAPI_hl_region_begin, PAPI_hl_region_end",
        OK(anypapi_profile_begin(profile, "pair", nullptr)) &&
            OK(anypapi_profile_end(profile, "pair", nullptr)));
    ROW("anypapi_profile_reset", OK(anypapi_profile_reset(profile)));
    (void)anypapi_profile_begin(profile, "open", nullptr);
    auto call = blank<anypapi_call>();
    ROW("anypapi_profile_read = PAPI_hl_read", OK(anypapi_profile_read(profile, "open", &call)));
    ROW("anypapi_profile_items", OK(anypapi_profile_items(profile, 1)));
    (void)anypapi_profile_end(profile, "open", nullptr);
    anypapi_profile_free(profile);
}

void time_regions()
{
    auto options = blank<anypapi_region_options>();
    FILE *nowhere = fopen("/dev/null", "we");

    options.events = event_names[0];
    (void)anypapi_regions_configure(&options);
    ROW("anypapi_region_begin, _end = PAPI_hl_region_begin, PAPI_hl_region_end",
        OK(anypapi_region_begin("pair")) && OK(anypapi_region_end("pair")));
    ROW("anypapi::region = PAPI_hl_region_begin, PAPI_hl_region_end", guard_region());
    ROW("anypapi_profile_create", made(anypapi_profile_create(&options), anypapi_profile_free));
    ROW("anypapi_results_of_regions",
        made(anypapi_results_of_regions(nullptr), anypapi_results_free));
    anypapi_results *results = anypapi_results_of_regions(nullptr);
    ROW("anypapi_results_write", OK(anypapi_results_write(results, ANYPAPI_JSON, nowhere)));
    time_results(results);
    anypapi_results_free(results);
    time_profile(options);
    (void)anypapi_region_begin("open");
    ROW("anypapi_region_items", OK(anypapi_region_items(1)));
    if (nowhere)
        (void)fclose(nowhere);
}
} // namespace

int main()
try {
    for (const int events : {1, static_cast<int>(LARGE_SET)}) {
        time_set(events);
        time_wrapper(events);
    }
    time_questions();
    time_small_calls();
    time_names();
    time_definition();
    time_metrics();
    time_regions();
    _exit(EXIT_SUCCESS); // before the regions are written
} catch (const std::exception &failure) {
    (void)fprintf(stderr, "%s\n", failure.what());
    return EXIT_FAILURE;
}
