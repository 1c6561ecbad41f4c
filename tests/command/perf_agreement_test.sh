#!/bin/bash
# For the names that perf accepts here, our type and config equal perf's, and so do those of the
# "perf stat -e" text that explain gives.
# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
use_built_command
# On a hybrid CPU, perf puts the PMU in the config.
needs perf no-hybrid

names=(cycles cpu-cycles instructions cache-references cache-misses branches branch-instructions
    branch-misses bus-cycles ref-cycles stalled-cycles-frontend stalled-cycles-backend
    idle-cycles-frontend cpu-clock task-clock page-faults faults minor-faults major-faults
    context-switches cs cpu-migrations migrations alignment-faults emulation-faults
    {L1-dcache,LLC,dTLB,node}-{loads,load-misses,stores,store-misses,prefetches}
    {L1-icache,iTLB,branch}-{loads,load-misses} r412e r1c0 rc0:u cycles:u instructions:uk
    msr/tsc/ software/config=5/ mem:0x1000:w mem:0x2000/4:rw)

# The type and config of perf's first attempt to open the event. It omits fields that are 0.
perfs_encoding() {
    perf stat -vv -e "$1" true 2>&1 | awk '
        /^perf_event_attr:/ { if (seen++) exit; type = 0; config = "0" }
        $1 == "type" { type = $2 }
        $1 == "config" { config = $2 }
        END { sub(/^0x/, "", config); if (seen) print type, "0x" config }'
}

compared=0
while read -r name spelling ours; do
    theirs=$(perfs_encoding "$name")
    [ -n "$theirs" ] || continue
    equal "$name $ours" "$name $theirs"
    [ "$spelling" = "$name:u" ] || equal "$spelling $ours" "$spelling $(perfs_encoding "$spelling")"
    compared=$((compared + 1))
done < <(anypapi explain --json "${names[@]}" | jq -r '.events[] |
    "\(.name) \(.perf_stat) \(.perf.terms[0].attr.type) \(.perf.terms[0].attr.config)"')
echo "compared $compared of ${#names[@]} names"
between $compared 40 ${#names[@]}

finish
