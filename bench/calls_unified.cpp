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
    ROW("anypapi_get_options", OK(anypapi_get_options(set, &options)));
    ROW("anypapi_set_options", OK(anypapi_set_options(set, &options)));
    ROW("anypapi_on_overflow = PAPI_overflow, on and off",
        OK(anypapi_on_overflow(set, 0, 1000, 0, ignore_overflow, nullptr)) &&
            OK(anypapi_on_overflow(set, 0, 0, 0, nullptr, nullptr)));
    anypapi_close(set);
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
    double value = 0;

    (void)start_and_stop(set);
    ROW("anypapi_metrics_parse", made(anypapi_metrics_parse(formula), anypapi_metrics_free));
    ROW("anypapi_metrics_builtin", made(anypapi_metrics_builtin(), anypapi_metrics_free));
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
    anypapi_results_free(results);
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
    time_names();
    time_metrics();
    time_regions();
    _exit(EXIT_SUCCESS); // before the regions are written
} catch (const std::exception &failure) {
    (void)fprintf(stderr, "%s\n", failure.what());
    return EXIT_FAILURE;
}
