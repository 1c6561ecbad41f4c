#!/bin/bash
# The unified API on an emulated PMU, and on machines that lack one thing or another.
set -eu

# shellcheck disable=SC2016 # the guest's shell expands these
guest 'failed=0
    ANYPAPI_BACKEND=perf ./contract_suite || failed=1
    ANYPAPI_BACKEND=papi ./contract_suite || failed=1
    ./pmu_test a_loop_counts_directly a_loop_counts_through_papi cycles_overflow \
        the_event_that_does_not_fit_is_named twelve_multiplexed_are_estimated \
        a_count_past_32_bits_is_right an_evicted_set_gives_an_error \
        sets_that_fit_together_run_together hot_calls_make_no_system_call \
        a_stopped_set_leaves_the_counters a_parked_set_makes_way_for_another \
        a_papi_set_that_would_never_run_is_refused the_write_tracepoint_counts_writes || failed=1
    LIBPFM_DISABLED_PMUS=arm_ac57 ./pmu_test a_preset_falls_back || failed=1
    exit $failed'
guest --no-papi --no-user-read --nobody 'ANYPAPI_BACKEND=auto ./contract_suite &&
    ./pmu_test a_loop_counts_directly a_preset_falls_back sets_that_fit_together_run_together'
guest --cpu neoverse-n1 './pmu_test a_preset_falls_back'
guest --paranoid 3 --nobody './pmu_test paranoia_is_explained'
