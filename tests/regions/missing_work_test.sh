#!/bin/bash
# A property: take a comparison that passes, remove any part of the later side's work or make it
# fail, and the limit passes no longer. SEED and ROUNDS choose the cases.
# shellcheck source=tests/regions/common.bash
. "$SOURCE_DIR/tests/regions/common.bash"
RANDOM=${SEED:-1}

ANYPAPI_OUTPUT=model holds marks begin=a end=a
holds anypapi stat --json -r 1 -e page-faults -o model/.stat -- true

# Each side is one JSON array of files. Its runs have $processes ranks or forked processes.
# shellcheck disable=SC2016
make_regions='[range($runs) as $run | range($processes) as $process | . |
    if $ranked then .rank = $process | .job = "job \($run)" | .family = "\($run) \($process)" else .family = "\($run)" end |
    .threads[0].regions |= [range($regions) as $i | .[0] | .name = "r\($i)" | .counts[0].inclusive = 1000 + $i |
        if $items then .items = 10 else . end]]'
# shellcheck disable=SC2016
make_stat='[range($regions) as $i | range($processes) as $process | . | .name = "r\($i)" | .command = ["c\($i)"] |
    .rank = $process | .job = "job" | .runs |= [range($runs) as $run | .[0] | .values = [1000 + $i]]]'

# $f is a file, and $r one of its regions or runs.
# shellcheck disable=SC2016
harms_to_regions=('del(.[$f])' 'del(.[$f].threads[0].regions[$r])' 'del(.[].threads[0].regions[$r])'
    '.[$f].threads[0].regions[$r] |= (.calls = 0 | .unfinished = 1 | del(.items))'
    '.[$f].threads[0].regions[$r] |= (.unfinished = 1 | .counts[0].inclusive = 5)'
    '.[$f].threads[0].regions[$r].counts[0].inclusive = null' '.[$f].threads = []'
    '.[$f].threads[0].refused = 1' '.[$f].exit_status = 1' '.[$f].events[0].status = "partial"' '.[$f] = "cut short"' killed)
# shellcheck disable=SC2016
harms_to_stat=('del(.[$f])' 'map(select(.name != "r0"))' '.[$f].runs[$r].exit_status = 1'
    '.[].runs[].exit_status = 137' '.[$f].runs[$r].values = [null]' '.[$f].exit_status = 130'
    '.[$f].events[0].status = "partial"' '.[$f].command = ["true"] | . + [.[$f] | .command = ["less"]]'
    '.[$f].notes = ["The counts leave out processes that SIGKILL ended, or that still run: 1."]')

# write DIRECTORY: from standard input, a file for each line.
write() { rm -rf "$1" && mkdir "$1" && split -l 1 - "$1/"; }

for ((round = 0; round < ${ROUNDS:-40}; round++)); do
    runs=$((RANDOM % 3 + 1)) processes=$((RANDOM % 3 + 2)) regions=$((RANDOM % 3 + 2))
    shape=(--argjson runs "$runs" --argjson processes "$processes" --argjson regions "$regions"
        --argjson ranked "$((RANDOM % 2))" --argjson items "$((RANDOM % 2))")
    # shellcheck disable=SC2016
    truths='($ranked == 1) as $ranked | ($items == 1) as $items | '
    if ((round % 2)); then
        jq "${shape[@]}" "$truths$make_stat" model/.stat >side
        harm=${harms_to_stat[round / 2 % ${#harms_to_stat[@]}]}
        place=(--argjson f "$((RANDOM % (regions * processes)))" --argjson r "$((RANDOM % runs))")
    else
        jq "${shape[@]}" "$truths$make_regions" model/*.json >side
        harm=${harms_to_regions[round / 2 % ${#harms_to_regions[@]}]}
        place=(--argjson f "$((RANDOM % (runs * processes)))" --argjson r "$((RANDOM % regions))")
    fi
    limits=(page-faults=5% 'faults@r*=50%,floor=100000')
    options=(--limit "${limits[RANDOM % 2]}")
    ((RANDOM % 2)) || options+=(--allow-new)
    echo "round $round: ${shape[*]} ${place[*]} ${options[*]}: $harm"

    jq -c '.[]' side | write before
    cp -rT before same
    run 0 anypapi report --diff before same "${options[@]}"
    if [ "$harm" = killed ]; then
        cp -rT before after
        # shellcheck disable=SC2016
        ANYPAPI_OUTPUT=after run 137 bash -c 'marks begin=r0 end=r0 kill=9; exit $?'
    else
        jq -c "${place[@]}" "$harm | .[]" side | write after
    fi
    run 3 anypapi report --diff before after "${options[@]}"
    rm -rf same after
done

finish
