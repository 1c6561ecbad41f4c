#!/bin/bash
# "anypapi doctor".
# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
use_built_command

run 0 anypapi doctor --json
machine=$out
json "$machine" ".machine.hardware_events == $(truth_of pmu)"
json "$machine" ".machine.kernel_mode == $(truth_of kernel-mode)"
json "$machine" ".machine.hybrid == $(truth_of hybrid)"
json "$machine" '.format == "anypapi-doctor" and .version == 1 and .machine.software_events'
json "$machine" ".machine.paranoid == $(</proc/sys/kernel/perf_event_paranoid)"
json "$machine" '.checks | all(.ok == (.remedy == null)) and (["pmu", "counters", "hybrid",
    "virtual_machine", "container", "paranoid", "watchdog", "user_reads", "libpfm", "papi"] -
    map(.id) == [])'
json "$machine" '(.checks[] | select(.id == "pmu") | .ok) == (.machine.pmus != null)'
run 0 anypapi doctor
equal "$(grep -c '^!' <<<"$out")" "$(jq '.checks | map(select(.ok | not)) | length' <<<"$machine")"

# problem ID REGEX SETTING: with that in the environment, the check fails and says so.
problem() {
    run 0 env "$3" anypapi doctor --json
    has "$(jq -r ".checks[] | select(.id == \"$1\" and (.ok | not)) | .finding + \" -> \" + .remedy" \
        <<<"$out")" "$2"
}
problem papi '/nonexistent.* -> unset ANYPAPI_PAPI_LIBRARY' ANYPAPI_PAPI_LIBRARY=/nonexistent
json "$out" '.papi == null'
problem backend 'auto, papi, perf or sim.* -> unset ANYPAPI_BACKEND' ANYPAPI_BACKEND=pappy
printf '\nEVENT,BROKEN,NO_SUCH_TYPE,page-faults\n' >definitions
problem definitions 'definitions.*2.*NO_SUCH_TYPE' PAPI_USER_EVENTS_FILE=definitions
if can "a CPU that libpfm4 lacks" known-cpu; then
    problem libpfm 'does not know this CPU -> unset LIBPFM_DISABLED_PMUS' \
        "LIBPFM_DISABLED_PMUS=$(jq -r .machine.libpfm_pmu <<<"$machine")"
fi

# A PAPI with a libpfm4 beside it, as conda-forge's has. The remedy must mend the problem.
if can "PAPI's own libpfm4" papi; then
    cp "$(jq -r .papi.path <<<"$machine")" libpapi.so
    cp "$(jq -r .machine.libpfm_path <<<"$machine")" libpfm.so.4
    export ANYPAPI_PAPI_LIBRARY=$PWD/libpapi.so
    problem papi_libpfm "-> export LD_PRELOAD=$PWD/libpfm.so.4$" LD_PRELOAD=
    run 0 env LD_PRELOAD="$PWD/libpfm.so.4" ASAN_OPTIONS=verify_asan_link_order=0 \
        anypapi doctor --json
    json "$out" '.papi.own_libpfm == null and (.checks | all(.id != "papi_libpfm"))'
fi
run 2 anypapi doctor please

finish
