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
if ${CC:-cc} -O2 -DREAL_PAPI -o real "$source_file" -lpapi 2>/dev/null; then
    memory "PAPI_hl_*, real PAPI" ./real memory hl
fi

read -r one ours hl < <(regions pair page-faults)
echo "regions: a pair with page-faults, where a read takes $one ns"
awk -v one="$one" -v ours="$ours" -v hl="$hl" 'BEGIN {
    printf "  %-22s %7d ns, %.2f times two reads\n", "anypapi_region_*", ours, ours / (2 * one)
    printf "  %-22s %7d ns, %.2f times two reads\n", "PAPI_hl_*, drop-in", hl, hl / (2 * one) }'

echo "regions: anypapi report on files of 100 regions, best of three"
for count in 100 1000; do
    mkdir $count
    regions files $count $count
    for _ in 1 2 3; do regions run "$build/tools/anypapi" report $count; done | sort -n | sed -n "1s/^/$count /p"
done | awk 'NR == 1 { time = $2; memory = $3 }
    { printf "  %4d files %7d ms of CPU (%.1f times), %6d kB (%.2f times)\n", $1, $2, $2 / time, $3, $3 / memory }'
