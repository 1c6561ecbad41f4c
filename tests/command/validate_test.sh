#!/bin/bash
# anypapi validate: its input and output anywhere, and its verdicts on the simulated CPU.
# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
use_built_command

run 2 anypapi validate PAPI_TOT_INZ
has "$err" 'PAPI_TOT_INS'
run 2 anypapi validate -b none
run 2 env ANYPAPI_BACKEND=none anypapi validate
has "$err" 'ANYPAPI_BACKEND'
run 2 anypapi validate ,
run 2 env PAPI_USER_EVENTS_FILE=absent anypapi validate PAPI_TOT_INS
run 2 sh -c 'anypapi validate page-faults >/dev/full'

# An event that counts, but has no workload, does not agree.
run 0 anypapi validate -b perf --json page-faults
json "$out" ".format == \"anypapi-validate\" and .kernel == \"$(uname -r)\" and has(\"cpu\")"
json "$out" '.checks[0] | .verdict == "unavailable" and .count == null and (.reason | test("workload"))'

if ! have pmu; then
    run 0 anypapi validate -b perf --json
    json "$out" '.checks | length > 100 and all(.verdict == "unavailable" and .reason != null)'
fi

# Page faults stand in for a counter that counts the wrong thing. On a real CPU, this runs them all.
for preset in TOT_INS TOT_CYC LST_INS BR_CN L1_TCM TLB_DM FP_OPS; do
    echo "EVENT,PAPI_$preset,NOT_DERIVED,page-faults"
done >faults
run 1 env PAPI_USER_EVENTS_FILE=faults anypapi validate -b perf --json "$(cut -d, -f2 faults)"
json "$out" '.checks | length == 7 and all(.verdict == "disagrees")'

if can "the simulated CPU" simulator no-sanitizer; then
    export ANYPAPI_SIM_CACHES=I1=8K:4:64,D1=8K:4:64,L2=64K:8:64,LL=512K:8:64
    presets=(TOT_INS LD_INS SR_INS LST_INS BR_CN BR_MSP BR_PRC L1_DCA L1_DCM L1_LDM L1_STM L1_ICM
        L2_TCM L3_TCA L3_TCM TLB_DM PRF_DM BR_INS BR_TKN DP_OPS SP_OPS VEC_INS)
    run 0 anypapi validate -b sim --json "${presets[@]/#/PAPI_}" instructions PAPI_RES_STL
    json "$out" '.simulated and .caches.l3 == 524288 and .checks[-1].verdict == "unavailable"'
    json "$out" '.checks[:-1] | length == 23 and all(.verdict == "agrees" and .status == "simulated")'

    # The wrong level, the wrong direction, and a part left out.
    printf '%s\n' EVENT,PAPI_L3_TCM,NOT_DERIVED,PAPI_L1_DCM EVENT,PAPI_LD_INS,NOT_DERIVED,PAPI_SR_INS \
        EVENT,PAPI_L1_TCM,NOT_DERIVED,PAPI_L1_DCM EVENT,PAPI_BR_CN,NOT_DERIVED,PAPI_BR_PRC >wrong
    echo EVENT,PAPI_LST_INS,DERIVED_ADD,PAPI_L1_DCR,PAPI_L1_DCW >>wrong
    run 1 env PAPI_USER_EVENTS_FILE=wrong anypapi validate -b sim "$(cut -d, -f2 wrong)"
    has "$out" 'simulated'
    has "$out" '^PAPI_L3_TCM +chase-level-2 .* disagrees$'
    has "$out" '^PAPI_LD_INS +loads .* disagrees$'
    has "$out" '^PAPI_L1_TCM +calls .* disagrees$'
    has "$out" '^PAPI_BR_CN +coin .* disagrees$'
    has "$out" '^PAPI_LST_INS .* agrees$'
fi

finish
