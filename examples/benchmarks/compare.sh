#!/bin/bash
# Usage: ./compare.sh [COMMIT] >summary.md
# Compares the benchmarks of this working tree with those of COMMIT, by default the parent.
# The status is 3 if a limit fails. It is not 0 either if a build or a benchmark fails.
set -euo pipefail
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# measure SOURCE SIDE. Both sides are built in the same place, so that no path differs.
measure() {
    rm -rf "$work/build"
    cmake -S "$1" -B "$work/build" -DCMAKE_BUILD_TYPE=Release
    cmake --build "$work/build"
    (cd "$work/build" && ANYPAPI_OUTPUT=$work/$2 ctest -L benchmark --output-on-failure)
} >&2

# The whole repository is unpacked, since the benchmarks may build code from outside this directory.
mkdir "$work/parent"
git -C "$(git rev-parse --show-toplevel)" archive "${1:-HEAD^}" | tar -x -C "$work/parent"
measure "$work/parent/$(git rev-parse --show-prefix)" before
measure . after
anypapi report --diff "$work/before" "$work/after" --allow-new --limit instructions=0.5% --markdown
