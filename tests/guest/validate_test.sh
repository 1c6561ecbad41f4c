#!/bin/bash
# What scripts/test runs where there is a PMU. The emulator counts instructions and never a cache
# event, so "anypapi validate" must tell the two apart. It advertises none of Arm's common cache
# events, which are refused, and nothing says whether it has the others. The guest prints, and this
# side checks.
# shellcheck source=tests/command/checks.bash
. tests/command/checks.bash

# shellcheck disable=SC2016 # the guest's shell expands these
out=$(guest './counting_test; echo "suite $?"
    ./validate; echo "report $?"
    anypapi doctor
    anypapi validate -b papi --json PAPI_TOT_INS instructions PAPI_FP_INS PAPI_L1_ICM >json; echo "papi $?"
    sed "s/^/json /" json
    echo "EVENT,PAPI_TOT_INS,DERIVED_ADD,INST_RETIRED,CPU_CYCLES" >wrong
    PAPI_USER_EVENTS_FILE=wrong anypapi validate PAPI_TOT_INS >text; echo "wrong $?"
    sed "s/^/wrong /" text
    printf "#!/bin/sh\nPAPI_USER_EVENTS_FILE=wrong exec /job/bin/anypapi \"\$@\" PAPI_TOT_INS" >anypapi
    chmod +x anypapi; PATH=.:$PATH ./validate >/dev/null; echo "wrong report $?"') ||
    fail "the guest failed"
grep -v '^json ' <<<"$out"

has "$out" '^suite 0$'
has "$out" '^report 0$'
has "$out" '^PAPI_TOT_INS .* agrees$'
for event in L1_LDM L1_DCR L2_LDM; do
    has "$out" "^PAPI_$event .* 0 .* disagrees$"
    has "$out" "^! events that read 0 .*PAPI_$event"
done
lacks "$out" '^PAPI_(L1_DCM|BR_MSP|LD_INS) .* disagrees$'
lacks "$out" '^PAPI_(L[123]|TLB)_.* agrees$'

has "$out" '^papi 1$'
json "$(sed -n 's/^json //p' <<<"$out")" '.architecture == "aarch64" and
    [.checks[].verdict] == ["agrees", "agrees", "disagrees", "unavailable"] and
    all(.checks[:3][]; .backend == "papi")'

has "$out" '^wrong 1$'
has "$out" '^wrong PAPI_TOT_INS .* disagrees$'
has "$out" '^wrong report 1$'

finish
