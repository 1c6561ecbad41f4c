#!/bin/bash
# Faults, threads, forks and signals again, with hardware counters and their mapped pages.
set -eu
guest './faults_test with_hardware_events && ./stress_test && ./host_program_test fork_handlers_may_count &&
    ./beside_papi_test &&
    ./mapped_model_test && ./mapping_test'
