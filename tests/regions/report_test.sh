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
    .metrics == [{value: 187.5, estimated: false}, {value: 1.5, estimated: true}]'

run 0 anypapi report -M 'none = PAPI_L3_TCM / cycles' "$fixture"
has "$out" '^  solve +3 +4.00 us +4.00 us +80.0% #{16}\.{4} +750'
has "$out" '^  solve .* ~500 +n/a$'
has "$out" '^  solve +187.50 +~1.50$'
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
has "$out" '^  solve +n/a +1.00 us +n/a$'
run 0 anypapi report --diff --csv other.json after.json
has "$out" '^"main/solve","time",4000,1000,-75,false$'
run 0 anypapi report --diff --json other.json after.json
json "$out" '.changes | any(.path == ["new", "solve"] and .measure == "calls" and .before == 0 and
    .after == 1 and .change_percent == null)'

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
