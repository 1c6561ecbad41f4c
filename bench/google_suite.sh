#!/bin/bash
# Usage: bench/google_suite.sh PREFIX
# Whether a limit of 0.5% serves a suite whose harness picks the number of iterations: ten runs of
# one build, and one with a case that does 2% more. It needs Debian's libbenchmark-dev.
set -euo pipefail
prefix=$(realpath "$1")
source_file=$(realpath "$(dirname "$0")")/google_suite.cpp
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

build() { c++ -O2 -o "$@" "$source_file" -I"$prefix/include" -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" -lanypapi -lbenchmark; }
record() {
    ANYPAPI_EVENTS=instructions ANYPAPI_OUTPUT=$2 "$prefix/bin/anypapi" run -b sim -- "./$1" \
        --benchmark_min_time=0.03 >log 2>&1
}
compare() { "$prefix/bin/anypapi" report --diff before "$@" --limit instructions=0.5%; }

build same
build slower -DSLOWER
record same before
passed=0
for run in {1..10}; do
    record same "same$run"
    ! compare "same$run" --csv >>changes.csv || passed=$((passed + 1))
done
awk -F, -v passed=$passed '{ size = $5 < 0 ? -$5 : $5 } size > most[$2] { most[$2] = size }
    END { printf "%d of 10 passed. The items moved by up to %.0f%%, and the instructions per item by %.3f%%.\n",
        passed, most["\"items\""], most["\"instructions\""] }' <(grep -v '^path' changes.csv)

record slower after
status=0
compare after --markdown >summary.md || status=$?
echo "One case 2% slower: status $status, and a comment of $(wc -l <summary.md) lines:"
cut -c1-120 summary.md
[ $passed = 10 ] && [ $status = 3 ]
