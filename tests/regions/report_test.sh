#!/bin/bash
# anypapi report, on a file in version 1 of the format, which every release must read.
# shellcheck source=tests/regions/common.bash
. "$SOURCE_DIR/tests/regions/common.bash"
fixture=$SOURCE_DIR/tests/regions/version1.json

region solve "$fixture"
json "$region" '.calls == 3 and .threads == 2 and .parent == 0 and .time.inclusive == 4000 and
    .counts[0] == {inclusive: 750, self: 750, min: 150, max: 400, thread_min: 150, thread_max: 600,
        process_min: 750, process_max: 750} and
    .counts[1].inclusive == 500 and .counts[1].min == null and (.counts[2] | all(. == null)) and
    .metrics == [{value: 250, estimated: false}, {value: 1.5, estimated: true}]'

run 0 anypapi report -M 'none = PAPI_L3_TCM / cycles' "$fixture"
has "$out" '^  solve +3 +4.00 us +4.00 us +80.0% #{16}\.{4} +750'
has "$out" '^  solve .* ~500 +n/a$'
has "$out" '^  solve +250.00 +~1.50 +2.00 us$'
has "$out" '^  solve +2 +1.00 us \.\. 3.00 us +150 \.\. 600'
has "$out" '^cycles: scaled \(~\) from 50% of the time'
has "$out" '^PAPI_L3_TCM: unavailable: there is no level 3'
has "$out" '^main: 1 unfinished'
has "$out" 'matched no open region: 1'

run 0 anypapi report --csv "$fixture"
has "$out" '^"main","main",1,1,1,1,1,"instructions","","measured",1,9007199254740993,'
has "$out" '^"main/solve","solve",2,3,0,2,1,"cycles","","estimated",1,500,500,,,200,300,500,500$'
equal "$(awk -F, '{ print NF }' <<<"$out" | sort -u)" 19

run 0 anypapi report --folded time "$fixture"
equal "$out" $'main 1000\nmain;solve 4000'
run 1 anypapi report --folded PAPI_L3_TCM "$fixture"
equal "$out" ""
run 1 anypapi report --folded nonsense "$fixture"
has "$err" 'They have time, instructions, cycles'

# An event that only some files have is not added up as if the rest had counted 0.
jq '.events[0].name = "branches" | .later = "a member of a later release"' "$fixture" |
    sed -E 's/9007199254740[0-9]+/900/' >other.json
region solve "$fixture" other.json
json "$region" '.calls == 6 and .counts[0].inclusive == null and .counts[1].inclusive == 1000 and
    .counts[3].inclusive == null'

jq '.threads[0].regions[1].time.inclusive = 1000 | .threads[1].regions[0].name = "new"' other.json >after.json
run 0 anypapi report --diff other.json after.json
has "$out" '^  solve +4.00 us +1.00 us +-75.0%$'
has "$out" '^  solve +n/a +1.00 us +n/a +no calls before$'
run 0 anypapi report --diff --csv other.json after.json
has "$out" '^"main/solve","time",4000,1000,-75,false$'
run 0 anypapi report --diff --json other.json after.json
json "$out" '.changes | any(.path == ["new", "solve"] and .measure == "calls" and .before == 0 and
    .after == 1 and .change_percent == null)'

# Each figure that is not available has its reason, and a slip in a formula is an error.
run 0 anypapi report -M 'each = cycles / calls, never = cycles / (calls - 3)' "$fixture" other.json
has "$out" '^instructions(:u)? is n/a where some of the files do not have it'
run 0 anypapi report -M 'each = instructions / calls, never = cycles / (calls - 3)' "$fixture"
has "$out" '^never is n/a where a divisor is 0'
has "$out" '^  solve .* 250.00 +n/a'
run 1 anypapi report -M 'rate = cycels / elapsed' "$fixture"
has "$out$err" '^anypapi report: the metric "rate" needs "cycels", and the results have only time, instr'
for formula in cycles/elapsed cycles-instructions '2*cycles'; do
    run 1 anypapi report -M "x = $formula" "$fixture"
    has "$err" 'Put spaces around each operator'
done
run 0 env ANYPAPI_METRICS='x = faults/elapsed' marks pairs=1
has "$err" 'Put spaces around each operator'
run 0 env ANYPAPI_OUTPUT=none ANYPAPI_REPORT=csv ANYPAPI_METRICS='twice = 2 * calls' marks pairs=21
has "$err" '"twice","","measured",1,42,'
lacks "$err" '"calls"'

# --flat counts a recursive call once in the total, and merges a name across paths.
run 0 env ANYPAPI_OUTPUT=nested marks begin=a touch=1000 begin=b begin=a touch=2000 end=a end=b end=a \
    begin=b touch=4000 end=b
region a --flat nested
json "$out" '.regions | map([.name, .parent, .calls]) == [["a", null, 2], ["b", null, 2]]'
about inclusive 3000
about self 3000
region b --flat nested
about inclusive 6000
about self 4000

# Marks that are much of a region are named, and those that are not are not.
jq '.threads[0].mark_ns = 70' other.json >marks.json
run 0 anypapi report marks.json
has "$out" '^solve: the marks themselves take about 5% of its time, at 70 ns each'
jq '.threads[0].mark_ns = 5' other.json >marks.json
run 0 anypapi report marks.json
lacks "$out" 'the marks themselves'
run 0 env ANYPAPI_OUTPUT=timed ANYPAPI_REPORT=table marks pairs=1000
json "$(cat timed/*.json)" '.threads[0].mark_ns > 0'

# The domain is in the label, and a variable chooses it.
has "$err" ' page-faults:u '
if can "regions in kernel mode" kernel-mode; then
    run 0 env ANYPAPI_OUTPUT=none ANYPAPI_REPORT=table ANYPAPI_DOMAIN=uk marks pairs=1
    has "$err" ' page-faults$'
fi
run 0 env ANYPAPI_OUTPUT=none ANYPAPI_DOMAIN=all marks pairs=1
has "$err" 'ignored a setting: ANYPAPI_DOMAIN must be'

# PAPI's files: records in any order, negative ones, and the format of PAPI 6.0.
jq -n '{threads: {"0": {regions: {
    "2": {name: "in", parent_region_id: "1", real_time_nsec: "10", X: "-5"},
    "0": {name: "out", parent_region_id: "-1", real_time_nsec: "100", X: "50"},
    "1": {name: "mid", parent_region_id: "0", real_time_nsec: "40", X: "20"},
    "3": {name: "in", parent_region_id: "1", real_time_nsec: "20", X: "7"}}}},
    event_definitions: {X: {type: "delta"}}}' >shuffled.json
run 0 anypapi report --json shuffled.json
json "$out" '(.events[0].reason | test("below 0")) and
    (.regions | map([.name, .calls, .time.self, .counts[0].inclusive, .counts[0].min]) ==
        [["out", 1, 60, 50, 50], ["mid", 1, 10, 20, 20], ["in", 2, 30, 2, -5]])'
run 0 anypapi report --csv shuffled.json
has "$out" '"X","","estimated"'
jq -n '{"cpu in mhz": "2000", threads: [range(2) | {id: "7", regions: [{solve: {region_count: "3",
    cycles: "900", PAPI_TOT_INS: {total: "60", read_1: "10"}, PAPI_TOT_CYC: "30"}}]}]}' >papi6
region solve papi6
json "$region" '.calls == 6 and .threads == 2 and .time.inclusive == null and
    (.counts | map(.inclusive)) == [1800, 120, 60] and .metrics[0].value == 2'

printf '\xef\xbb\xbf' | cat - other.json >marked.json
run 1 anypapi report marked.json
has "$err" 'byte-order mark'
if can "a limit on memory" no-sanitizer; then
    { printf '{"big": ['; yes '{},' | head -n 3000000 | tr -d '\n'; echo '{}]}'; } >big.json
    run 1 bash -c 'ulimit -d 60000; exec anypapi report big.json'
    equal "$err" "anypapi report: out of memory."
fi

# A bad file is named and skipped, and adds nothing.
mkdir mixed
cp other.json mixed/good.json
head -c 1500 "$fixture" >mixed/cut.json
echo '{"some": "other"}' >mixed/foreign.json
: >mixed/empty.json
mkfifo mixed/pipe.json
number=0
# shellcheck disable=SC2016
for damage in '.version = 2' '.threads[1].regions[1].parent = 1' '.threads[0].regions[0].calls = -1' \
    '.threads[1].regions[1].counts |= .[1:]' '.threads[0].regions[0].name = 5' 'del(.events)' \
    '.threads[0].regions[0] as $r | .threads[0].regions = [$r] + [range(300) as $i | $r | .parent = $i]' \
    '{event_definitions: {}, threads: {"0": {regions: {"0": {name: "a", parent_region_id: "0"}}}}}'; do
    jq "$damage" other.json >mixed/damaged$number.json
    number=$((number + 1))
done
run 1 anypapi report --json mixed mixed/good.json absent
json "$out" '.processes == 1 and (.regions | map(.calls) == [1, 3])'
equal "$(grep -c 'skipped ' <<<"$err")" $((number + 5))
has "$err" 'mixed/cut.json: it is cut short'
has "$err" 'mixed/foreign.json: it is neither'
has "$err" 'mixed/damaged0.json: its format is newer'

for arguments in "" "--diff a" "--csv --json a" "-M nonsense a" "--diff --folded time a b"; do
    # shellcheck disable=SC2086
    run 2 anypapi report $arguments
done

finish
