#!/bin/bash
# The command and the examples on an emulated PMU. The guest prints, and this side checks.
# shellcheck source=tests/command/checks.bash
. tests/command/checks.bash
# shellcheck source=tests/command/examples.bash
. tests/command/examples.bash

# boot [OPTION]... <<< "NAME COMMAND" lines: runs them all in one boot.
boot() {
    local name command script=
    while read -r name command; do
        script+="echo '@@ $name'; $command 2>&1; echo \"@@ $name: \$?\"; "
    done
    transcript=$(guest "$@" "$script") || fail "the guest failed: $transcript"
}

# step NAME [STATUS]: checks that step's exit status, and leaves its output in $out.
step() {
    out=$(sed -n "/^@@ $1\$/,/^@@ /{/^@@ /!p}" <<<"$transcript")
    grep -qx "@@ $1: ${2:-0}" <<<"$transcript" || fail "$1 did not exit with ${2:-0}: $out"
}

# difference SMALL LARGE EVENT: how much more the second step counted.
difference() {
    local small
    step "$1"
    small=$(value_of "$out" "$3")
    step "$2"
    echo $(($(value_of "$out" "$3") - small))
}

counted='-x, -e PAPI_TOT_INS,page-faults'
small='./workload pages 1000 child 1000'
large='./workload pages 4000 child 8000'
twelve=$(printf 'instructions:u,%.0s' {1..12})

boot <<STEPS
perf-small anypapi stat $counted $small
perf-large anypapi stat $counted $large
papi-small anypapi stat -b papi $counted $small
papi-large anypapi stat -b papi $counted $large
perf-short anypapi stat -x, -e instructions:u ./workload instructions 1000000
perf-long anypapi stat -x, -e instructions:u ./workload instructions 3000000
papi-short anypapi stat -b papi -x, -e instructions:u ./workload instructions 1000000
papi-long anypapi stat -b papi -x, -e instructions:u ./workload instructions 3000000
papi-table anypapi stat -b papi -e PAPI_TOT_INS,PAPI_TOT_CYC sh -c 'exit 3'
default anypapi stat --json ./workload instructions 20000000
multiplexed anypapi stat --json -e $twelve ./workload instructions 400000000
scaled anypapi stat -e $twelve -M ipc ./workload instructions 100000000
papi-many anypapi stat -b papi --json -e r8:u,r41:u,r42:u,r43:u,r46:u,r47:u,r48:u ./workload instructions 400000000
tracepoint anypapi stat -x, -e syscalls:sys_enter_write dd if=/dev/zero of=/dev/null count=1000 status=none
doctor anypapi doctor --json
presets anypapi list --json PAPI_TOT_
tracepoints anypapi list --json 'syscalls:sys_enter_*'
explain anypapi explain --json PAPI_TOT_INS
other-cpu anypapi explain --json --pmu arm_n1 PAPI_L1_DCM
$(for name in "${examples[@]}"; do echo "$name ./$name"; done)
STEPS

for backend in perf papi; do
    faults=$(difference $backend-small $backend-large page-faults)
    instructions=$(difference $backend-short $backend-long instructions:u)
    echo "$backend: 10000 faults counted as $faults, 2000000 instructions as $instructions"
    between "$faults" 9980 10020
    between "$instructions" 1999700 2000300
    step $backend-large
    has "$out" "^[0-9]+,,PAPI_TOT_INS,counted,100.00,$backend,"
done
step papi-table 3
has "$out" 'backend: papi'
has "$out" 'started just before'
has "$out" '^ +[0-9.]+ +ipc$'
step default
json "$out" '.events + .metrics | map({(.name): .value}) | add |
    .ipc - .instructions / .cycles | fabs < 1e-9'
step multiplexed
json "$out" '.events | length == 12 and
    all(.status == "scaled" and .coverage > 0.3 and .coverage < 0.7 and
        (.value / 400000000 - 1 | fabs) < 0.02)'
step scaled
has "$out" 'instructions:u +\(scaled from [0-9.]+% of the time\)'
has "$out" '^ +[0-9.]+ +ipc +\(estimated\)$'
# PAPI itself accepts seven events on six counters when it attaches, and then gives zeros.
step papi-many
json "$out" '.events | all(.status != "counted" and .value != null) and
    (.[0].value / 400000000 - 1 | fabs) < 0.05'
step tracepoint
equal "$(value_of "$out" syscalls:sys_enter_write)" 1000
step doctor
json "$out" '(.machine | .counters == 6 and .user_reads and .libpfm_pmu == "arm_ac57") and
    .papi.major >= 5 and [.checks[] | select(.ok | not) | .id] == ["silent_events"]'
step presets
json "$out" '.events | any(.name == "PAPI_TOT_INS" and .backend == "papi")'
step tracepoints
json "$out" '.events | length > 100 and (map(select(.tried)) | length < 10)'
step explain
json "$out" '.events[0] | .papi.defined and .perf.defined and .here.backend == "papi"'
step other-cpu
json "$out" '.events[0].perf.terms[0].attr.config == "0x3"'
for name in "${examples[@]}"; do
    step "$name"
    check_example "$name" "$out"
done
step two_reads
has "$out" '^ipc +[0-9]'
step worker_threads
has "$out" '"instructions": [1-9][0-9]+, "cycles": [1-9]'

boot --no-papi --no-user-read --nobody <<STEPS
small anypapi stat $counted $small
large anypapi stat $counted $large
forced anypapi stat -b papi true
doctor anypapi doctor --json
STEPS

between "$(difference small large page-faults)" 9980 10020
step large
has "$out" '^[0-9]+,,PAPI_TOT_INS:u,counted,100.00,perf,'
step forced 125
has "$out" 'PAPI'
step doctor
json "$out" '.papi == null and (.checks | map({(.id): .remedy}) | add | .papi == null and
    .user_reads == "sudo sysctl kernel.perf_user_access=1" and
    .paranoid == "sudo sysctl kernel.perf_event_paranoid=1")'

boot --paranoid 3 --nobody <<STEPS
stat anypapi stat echo the command ran
doctor anypapi doctor
list anypapi list --all --json page-faults
STEPS

step stat 125
has "$out" 'perf_event_paranoid is 3.*sudo sysctl kernel.perf_event_paranoid=2'
lacks "$out" 'the command ran'
step doctor 1
has "$out" '^! paranoid level +3: this user may count nothing'
step list
json "$out" '.events | length > 0 and all(.reason | contains("perf_event_paranoid"))'

finish
