#!/bin/bash
# The quick ones of PAPI's own tests that need no PMU.
# shellcheck source=tests/dropin/common.sh
. "$SOURCE_DIR/tests/dropin/common.sh"

# They leak and race, which is not ours to mend.
needs counting reference-papi papi-examples no-sanitizer
tests=(all_native_events cmpinfo code2name disable_component dmem_info eventname exec failed_events
    fork2 forkexec get_event_component hwinfo pthrtough version)
! can Fortran gfortran || tests+=(f-strtest f-avail)
bash "$here/papi-suite" "$prefix" suite "${tests[@]}"
ANYPAPI_BACKEND=perf suite/run
ANYPAPI_BACKEND=auto suite/run
