#!/bin/bash
# The cost of regions on this machine. Run it with "make bench-regions".
# tests/guest/cost_test.sh has the cost of a pair in instructions.
set -euo pipefail
build=$PWD
source_file=$(cd "$(dirname "$0")" && pwd)/regions.c
work=$(mktemp -d "$build/bench_XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"
export ANYPAPI_OUTPUT=none ANYPAPI_EVENTS=perf::PAGE-FAULTS,perf::TASK-CLOCK
export PAPI_EVENTS=$ANYPAPI_EVENTS

# Through libtool, so that no wrapper script is measured.
regions() { "$build/libtool" --mode=execute "$build/bench/regions" "$@"; }

# memory LABEL COMMAND...: the second figure also covers loading, and writing the file at exit.
memory() {
    local added peak
    added=$("${@:2}")
    read -r _ peak < <(regions run "${@:2}")
    printf '  %-22s %7d kB added, %7d kB at the peak of the whole process\n' "$1" "$added" "$peak"
    rm -rf papi_hl_output*
}

echo "regions: a million begin/end pairs of two events"
memory "anypapi_region_*" "$build/bench/regions" memory ours
memory "PAPI_hl_*, drop-in" "$build/bench/regions" memory hl
# shellcheck disable=SC2086
if ${CC:-cc} -O2 -DREAL_PAPI -o real "$source_file" -lpapi 2>/dev/null &&
    ./real memory hl >/dev/null 2>&1; then
    memory "PAPI_hl_*, real PAPI" ./real memory hl
else
    echo "  PAPI is not installed, or counts nothing on this CPU"
fi

echo "regions: 10,000 threads that exit add $(regions memory threads) kB"

bare=$("$build/bench/cost_bare" 30 perf::{PAGE,MINOR,MAJOR}-FAULTS perf::CONTEXT-SWITCHES |
    awk '$1 == "read" { print $3 }')
read -r _ ours hl < <(regions pair task-clock,page-faults)
read -r cold prepared < <(regions first)
echo "regions: a pair with task-clock and page-faults, where a bare read(2) takes $bare ns"
printf '%s|%s\n' "anypapi_region_*" "$ours" "PAPI_hl_*, drop-in" "$hl" "a thread's first" "$cold" \
    "the same, prepared" "$prepared" |
    awk -F '|' -v bare="$bare" '{ printf "  %-22s %7d ns, %.2f reads\n", $1, $2, $2 / bare }'

regions memory hl >/dev/null
read -r time peak < <(regions run "$build/tools/anypapi" report papi_hl_output)
echo "regions: anypapi report on PAPI_hl's $(du -m papi_hl_output | cut -f1) MB for a million calls: $time ms of CPU, $peak kB"
rm -r papi_hl_output

for count in 1000 10000; do
    mkdir $count
    regions files $count $count
    # Each file becomes a rank of one job.
    awk 'FNR == 1 { close(out); out = FILENAME ".rank"; rank++ }
        { sub(/"rank": *null/, "\"rank\": " rank - 1); print >out }' $count/*.json
    find $count -name '*.json' -delete
done
for option in "" --per-rank; do
    echo "regions: anypapi report $option on ranks' files of 100 regions, best of three"
    for count in 1000 10000; do
        for _ in 1 2 3; do regions run "$build/tools/anypapi" report $option $count; done | sort -n | sed -n "1s/^/$count /p"
    done | awk 'NR == 1 { time = $2; memory = $3 }
        { printf "  %5d files %7d ms of CPU (%.1f times), %6d kB (%.2f times)\n", $1, $2, $2 / time, $3, $3 / memory }'
done
