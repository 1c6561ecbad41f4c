#!/bin/bash
# Faults, threads, forks and signals again, with hardware counters and their mapped pages.
set -eu
guest './faults_test with_hardware_events && ./stress_test && ./host_program_test fork_handlers_may_count &&
    ./beside_papi_test an_old_papi_is_not_trusted_with_other_targets &&
    ./mapped_model_test && ./mapping_test'
