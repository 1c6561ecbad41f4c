/* What a set does on either backend. ANYPAPI_BACKEND says which one is under test. */
#ifndef TESTS_CONTRACT_H
#define TESTS_CONTRACT_H

#include "tests/support/support.h"

/* The faults that the library and the test may add to those of touch_pages(). */
enum { STRAY_FAULTS = 10 };

/* The same for making a thread or a process, of which ThreadSanitizer keeps large records. */
enum { SPAWN_FAULTS = SANITIZED ? 900 : 100 };

#define CHECK_FAULTS(value, expected) CHECK_RANGE(value, expected, (expected) + STRAY_FAULTS)

/* PAPI refuses to attach, inherit and multiplex where there is no PMU. */
#define SKIP_UNLESS_OPTIONS_WORK() SKIP_UNLESS(!on_papi() || have_pmu(), "pmu")

bool on_papi(void);

/* Ends the test on failure. */
anypapi_set *must_open(const char *events, const anypapi_options *options);
anypapi_count_info info_of(anypapi_set *set, size_t index);

/* Starts the set, touches pages, and stops it. Returns the first count. */
int64_t faults_of_run(anypapi_set *set, size_t pages);

#define CONTRACT_TESTS(X)                                                                          \
    X(touched_pages_count_as_faults)                                                               \
    X(start_counts_from_zero_and_resume_goes_on)                                                   \
    X(reset_accumulate_and_write_move_the_counts)                                                  \
    X(adding_and_removing_keep_the_other_counts)                                                   \
    X(an_event_may_be_listed_twice)                                                                \
    X(counts_say_how_they_came_about)                                                              \
    X(unavailable_events_can_be_skipped)                                                           \
    X(domains_split_user_from_kernel)                                                              \
    X(kernel_events_include_the_kernel)                                                            \
    X(multiplexed_counts_are_marked)                                                               \
    X(wrong_state_is_refused)                                                                      \
    X(bad_names_leave_the_set_as_it_was)                                                           \
    X(bad_arguments_are_refused)                                                                   \
    X(limits_are_refused_by_name)                                                                  \
    X(dead_target_is_refused)                                                                      \
    X(missing_pmu_is_explained)                                                                    \
    X(lack_of_descriptors_is_explained_and_passes)                                                 \
    X(structs_of_other_sizes_work)                                                                 \
    X(threads_count_only_themselves)                                                               \
    X(a_set_follows_the_thread_that_starts_it)                                                     \
    X(another_thread_may_read_and_stop)                                                            \
    X(thread_exit_stops_and_releases_its_sets)                                                     \
    X(a_child_leaves_the_parent_alone)                                                             \
    X(pinning_is_undone)                                                                           \
    X(attaching_to_a_thread_outlives_the_attacher)                                                 \
    X(attaching_to_a_process_counts_all_its_threads)                                               \
    X(sets_that_start_together_count_from_that_start)                                              \
    X(attaching_to_a_cpu_counts_what_runs_there)                                                   \
    X(inheriting_counts_children_once)                                                             \
    X(overflow_calls_back_every_period)                                                            \
    X(overflow_can_be_driven_by_a_timer)                                                           \
    X(overflow_handlers_may_use_the_set)                                                           \
    X(a_pinned_set_can_be_stopped_by_its_callback)                                                 \
    X(a_failed_add_keeps_the_children)                                                             \
    X(overflow_keeps_the_programs_signal_handler)

#define DECLARE_TEST(name) void name(void);
CONTRACT_TESTS(DECLARE_TEST)

#endif
