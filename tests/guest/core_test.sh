#!/bin/bash
# The unified API on an emulated PMU, and on machines that lack one thing or another.
set -eu

# Each case of pmu_test is for one kind of machine, so it runs only where a script names it.
while read -r name; do
    grep -qw "$name" tests/guest/*_test.sh || { echo "no guest runs $name"; exit 1; }
done < <(grep -oP 'TEST\(\K\w+' tests/guest/pmu_test.c)

# These machines are known, so they test the probe that decides every skip.
has_facts() { echo "{ ./probe | xargs | grep -x '$*' || { echo 'the probe is wrong'; false; }; }"; }

# shellcheck disable=SC2016 # the guest's shell expands these
guest "$(has_facts counting kernel-mode whole-cpu pmu true-counts user-reads known-cpu papi)"'; failed=$?
    ANYPAPI_BACKEND=perf ./contract_suite || failed=1
    ANYPAPI_BACKEND=papi ./contract_suite || failed=1
    ./pmu_test a_loop_counts_directly a_loop_counts_through_papi cycles_overflow \
        the_event_that_does_not_fit_is_named twelve_multiplexed_are_estimated \
        a_count_past_32_bits_is_right an_evicted_set_gives_an_error \
        a_system_wide_group_does_not_push_a_set_off a_reset_gets_the_counters_back \
        sets_that_fit_together_run_together hot_calls_make_no_system_call \
        twelve_multiplexed_are_read_without_a_system_call \
        software_events_beside_counters_make_no_system_call \
        a_stopped_set_leaves_the_counters a_parked_set_makes_way_for_another \
        events_that_would_read_0_are_refused \
        a_papi_set_that_would_never_run_is_refused the_write_tracepoint_counts_writes || failed=1
    LIBPFM_DISABLED_PMUS=arm_ac57 ./pmu_test a_preset_falls_back || failed=1
    exit $failed'
guest --no-papi --no-user-read --nobody "$(has_facts counting pmu true-counts known-cpu)"' &&
    ANYPAPI_BACKEND=auto ./contract_suite &&
    ./pmu_test a_loop_counts_directly a_preset_falls_back sets_that_fit_together_run_together \
        twelve_multiplexed_are_estimated'
guest --cpu neoverse-n1 './pmu_test a_preset_falls_back'
guest --paranoid 3 --nobody "$(has_facts known-cpu)"' && ./pmu_test paranoia_is_explained'
