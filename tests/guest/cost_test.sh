#!/bin/bash
# Each call costs, within 3%, the instructions that docs/performance.md and docs/regions.md record.
# With UPDATE_COSTS=1, this writes what it measures into their tables.
# shellcheck source=tests/command/checks.bash
. tests/command/checks.bash

declare -A call_rows=([read]=read [accum]=accumulate [reset]=reset [start_stop]="start and stop"
    [start_stop_parked]="start and stop, parked" [empty_region]="counted in an empty region"
    [lifecycle]="create, add, start, stop, destroy" [first_count]="from nothing to the first count")
call_columns=(bare PAPI drop-in unified "via PAPI")
# shellcheck disable=SC2016 # the backquotes are Markdown's
declare -A pair_rows=([instructions]='`instructions`' [instructions,cycles]='`instructions,cycles`'
    [PAPI_TOT_INS,PAPI_TOT_CYC]='`PAPI_TOT_INS,PAPI_TOT_CYC`, through PAPI 7.0'
    [instructions,cycles,r42,r43]="four hardware events"
    [task-clock,page-faults,cycles,instructions,r42,r43]="two software and four hardware events, like the default")

transcript=$(guest "sh compare . instructions 5 PAPI_TOT_INS PAPI_TOT_CYC PAPI_FP_INS PAPI_VEC_INS &&
    for list in ${!pair_rows[*]}; do echo \"pair \$list \$(./regions pair \$list)\"; done &&
    echo \"off \$(ANYPAPI_REGIONS=0 ./regions off)\"") ||
    fail "the guest failed"
echo "$transcript"

for row in "${!call_rows[@]}"; do
    read -ra figures < <(sed -n "s/^$row  *//p" <<<"$transcript")
    for i in "${!figures[@]}"; do
        [ "${figures[i]}" = - ] || echo "${call_rows[$row]}|${call_columns[i]}|${figures[i]}"
    done
done >"$scratch/calls"

for list in "${!pair_rows[@]}"; do
    read -r _ _ one ours hl < <(grep "^pair $list " <<<"$transcript")
    between $((ours - 2 * one)) 1 400
    echo "${pair_rows[$list]}|One read|$one"
    echo "${pair_rows[$list]}|A pair|$ours"
    echo "${pair_rows[$list]}|Through \`PAPI_hl_*\`|$hl"
done >"$scratch/pairs"
read -r _ ours hl < <(grep "^off " <<<"$transcript")
# shellcheck disable=SC2016
printf 'any, with `ANYPAPI_REGIONS=0`|%s|%s\n' "A pair" "$ours" 'Through `PAPI_hl_*`' "$hl" >>"$scratch/pairs"

mode=check
[ -z "${UPDATE_COSTS:-}" ] || mode=update
advice="If the change is meant, run: UPDATE_COSTS=1 tests/guest/run cost"
tests/guest/cost-table $mode docs/performance.md '## Hardware events' <"$scratch/calls" || fail "$advice"
tests/guest/cost-table $mode docs/regions.md '### In instructions' <"$scratch/pairs" || fail "$advice"

finish
