#!/bin/bash
# "anypapi list" and "anypapi explain".
# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
use_built_command

run 0 anypapi list
has "$out" '^  page-faults +Page faults'
has "$out" '^[0-9]+ of [0-9]+ events can be counted here'
lacks "$out" 'unavailable'

run 0 anypapi list --all --json
everything=$out
json "$everything" '.format == "anypapi-list" and .version == 1'
json "$everything" '.events | (map(select(.kind == "preset")) | length == 108) and
    all(.available == (.reason == null)) and all(.reason // "" | contains("needs a unit") | not)'
equal "$(jq '.events[] | select(.name == "cycles") | .available' <<<"$everything")" "$(truth_of pmu)"

# An event has one row for all its names, and in JSON an entry for each.
run 0 anypapi list -b perf faults
has "$out" '^  page-faults +Page faults \(also .*perf::PERF_COUNT_SW_PAGE_FAULTS, .*perf::FAULTS\)$'
has "$out" '^  minor-faults .*\(also .*perf::MINOR-FAULTS\)$'
lacks "$out" '^  perf::'
has "$out" "^$(grep -c '^  ' <<<"$out") of [0-9]+ events"
run 0 anypapi list -b perf PERF_COUNT_SW_PAGE_FAULTS_MIN
has "$out" '^  perf::PERF_COUNT_SW_PAGE_FAULTS_MIN +Page faults served without I/O$'
json "$everything" '.events | any(.name == "perf::FAULTS" and .alias_of == "page-faults" and
    .description == "Page faults") and all(select(.kind != "native") | .alias_of == null)'

# Each reason is printed once, and a row's numbers lead to all that JSON says of it. No CPU has
# every preset.
run 0 anypapi list --all
table=$out
reasons=$(sed -nE 's/^ +[0-9]+\. //p' <<<"$table")
equal "$(sort <<<"$reasons" | uniq -d)" ""
equal "$(grep -F '[unavailable]' <<<"$table" | grep -vE 'reasons? [0-9, ]+\]$')" ""
read -r name numbers < <(sed -nE 's/^  (PAPI_\w+) .*\[reasons? ([0-9, ]+)\]$/\1 \2/p' <<<"$table" | tail -1)
equal "$(for number in ${numbers//,/}; do sed -n "${number}p" <<<"$reasons"; done)" \
    "$(jq -r --arg name "$name" '.events[] | select(.name == $name) | .reason' <<<"$everything")"

# What the list offers, stat counts.
run 0 anypapi list --json -b perf faults
jq -r '.events[] | select(.kind != "tracepoint") | .name' <<<"$out" >offered
between "$(wc -l <offered)" 3 1000
while read -r event; do
    run 0 anypapi stat --require -e "$event" true </dev/null
done <offered

run 0 anypapi list --names M'INOR-f'
has "$out" '^minor-faults$'
lacks "$out" 'major'
run 0 anypapi list --names 'papi_l[12]_tc?'
equal "$(sort <<<"$out" | xargs)" "$(echo PAPI_L{1,2}_TC{A,H,M,R,W})"
run 0 anypapi list --names 'PERF_COUNT_SW_CPU_C*'
equal "$out" perf::PERF_COUNT_SW_CPU_CLOCK
run 1 anypapi list nonesuch
has "$err" 'matches "nonesuch"'
run 2 anypapi list a b
run 1 env ANYPAPI_BACKEND=pappy anypapi list
has "$err" 'ANYPAPI_BACKEND is "pappy"'
run 1 env ANYPAPI_PAPI_LIBRARY=/nonexistent anypapi list -b papi
has "$err" '/nonexistent'

run 0 anypapi explain page-faults:u r412e:k
has "$out" 'type=1 config=0x2 exclude_kernel'
has "$out" 'type=4 config=0x412e exclude_user'
has "$out" "perf stat -e 'r412e:k'"
has "$out" 'accuracy +exact'
has "$out" 'here +counts, on perf'

# One bad name does not cost the others their answers.
run 1 anypapi explain --json task-clock,page-fualts mem:0x1000/8:w $'\xff'
has "$err" 'Did you mean "page-faults"'
json "$out" '.format == "anypapi-explain" and .version == 1 and
    (.events | map(.defined) == [true, false, true, false])'
json "$out" '.events[0] | .unit == "ns" and .here.available and .perf_stat == "task-clock:u"'
json "$out" '.events[2].perf.terms[0].attr | .type == 5 and .config1 == "0x1000" and .bp_type == 2'
run 2 anypapi explain

if can "Intel's names" x86_64; then
    run 0 anypapi explain --json --pmu skx PAPI_L3_TCM PAPI_PRF_DM PAPI_DP_OPS
    json "$out" '.pmu == "skx" and (.events | all(.here == null))'
    json "$out" '.events[0].perf.terms[0].attr | .type == 4 and .config == "0x412e"'
    json "$out" '.events[1] | .approximate and (.note | length > 0)'
    json "$out" '.events[2].perf.terms | map(.weight) == [1, 2, 4, 8]'
    run 1 anypapi explain --pmu sk cycles
    has "$err" 'no core PMU "sk".*such as sk'

    run 0 env LIBPFM_FORCE_PMU=skx anypapi list --all --json longest_lat_cache
    json "$out" '.events | map(.name) | index("skx::LONGEST_LAT_CACHE:MISS") != null and
        index("skx::LONGEST_LAT_CACHE") == null'
fi
run 1 anypapi explain --pmu nonesuch cycles
has "$err" 'no core PMU "nonesuch" on this architecture'

export PAPI_USER_EVENTS_FILE=definitions
printf 'EVENT,MY_FAULTS,DERIVED_ADD,minor-faults,major-faults\n' >definitions
run 0 anypapi list --json my_
json "$out" '.events | any(.name == "MY_FAULTS" and .kind == "user")'
run 0 anypapi explain MY_FAULTS
has "$out" 'formula +minor-faults \+ major-faults'

printf 'EVENT,BROKEN,NO_SUCH_TYPE,page-faults\n' >>definitions
run 1 anypapi list faults
has "$err" 'definitions.*2.*NO_SUCH_TYPE'
has "$out" 'page-faults'
run 1 anypapi explain MY_FAULTS
has "$err" 'definitions.*2.*NO_SUCH_TYPE'

finish
