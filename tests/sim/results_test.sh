#!/bin/bash
# Simulated counts in the files of regions and of PAPI_hl, and in "anypapi report".
# shellcheck source=tests/sim/common.bash
. "$SOURCE_DIR/tests/sim/common.bash"
unset ANYPAPI_EVENTS ANYPAPI_METRICS ANYPAPI_REPORT PAPI_EVENTS PAPI_OUTPUT_DIRECTORY
walk=$BUILD_DIR/examples/walk_memory

ANYPAPI_OUTPUT=sim run 0 simulate --caches LL=1M:16:64 -- "$walk" small
ANYPAPI_OUTPUT=real ANYPAPI_EVENTS=page-faults run 0 "$walk" small

file=$(cat sim/*)
json "$file" '[.events[].name] == ["cycles", "instructions", "branch-misses", "cache-misses"]'
json "$file" 'all(.events[]; .status == "simulated" and .backend == "sim")'
json "$file" '.events[3].note | test("LL=1M:16:64")'
json "$file" 'all(.threads[0].regions[]; .time.inclusive == null)'
# Three sums of 1024 by 1024 elements, 16 to a line: by rows, and by columns.
sums=$(jq '.threads[0].regions[] | select(.name == "sum") | .counts[3].inclusive' <<<"$file")
between "${sums%$'\n'*}" 196608 198000
between "${sums#*$'\n'}" 3100000 3147000

run 0 anypapi report sim
has "$out" '^All counts are simulated'
has "$out" '^cache-misses: simulated: .*LL=1M:16:64'
lacks "$out" 'share of time'
run 0 anypapi report --csv sim
has "$out" ',"instructions","","simulated",'
has "$out" ',"ipc","","simulated",'
lacks "$out" 'measured'
run 0 anypapi report --json -M 'rate = instructions / elapsed' sim
json "$out" 'all(.regions[].metrics; .[0] == null and .[1].simulated)'
run 0 anypapi report --folded cache-misses sim
has "$err" 'are simulated'

# Files add up only with their own kind.
cp -r sim again
mkdir larger
echo "${file//LL=1M/LL=2M}" >larger/1.json
run 0 anypapi report --json sim again
json "$out" '.processes == 2'
for paths in "sim real" "real sim" "sim larger"; do
    # shellcheck disable=SC2086 # two paths
    run 1 anypapi report --json $paths
    json "$out" '.processes == 1'
    has "$err" "skipped ${paths#* }/.*simulated"
done

run 0 anypapi report --diff real sim
has "$out" '^Simulated: after$'
has "$err" 'compares simulated counts with measured'
run 0 anypapi report --diff --json sim real
json "$out" '.simulated == "before"'
json "$out" 'all(.changes[] | select(.measure != "calls"); .change_percent == null)'
run 0 anypapi report --diff --csv sim again
has "$out" '^"by rows","instructions",[0-9]+,[0-9]+,0,false,both$'
equal "$err" ""
run 0 anypapi report --diff sim larger
has "$err" 'differs between the two sides in the simulated caches'

if can "a binary of PAPI's" papi-headers; then
    build papi_program papi_program.c -lpapi
    run 0 anypapi run -b sim -- ./papi_program loop
    file=$(cat papi_hl_output/*)
    json "$file" '.event_definitions | keys == ["PAPI_FP_INS", "PAPI_FP_OPS", "PAPI_TOT_CYC", "PAPI_TOT_INS"] and all(.simulated == "yes")'
    json "$file" '.threads["0"].regions["0"] | .cycles == "-1" and .real_time_nsec == null'
    run 0 anypapi report --json papi_hl_output
    json "$out" '.events[0].status == "simulated"'
    between "$(jq '.regions[0].counts[0].inclusive' <<<"$out")" 2000000 2010000
    run 1 anypapi report real papi_hl_output
    if can "PAPI's tool" reference-papi; then
        run 0 papi_writer --type=detail --notation=raw
        has "$out" 'PAPI_TOT_INS.*200[0-9]{4}'
    fi
fi

finish
