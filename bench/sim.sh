#!/bin/bash
# Usage: bench/sim.sh [PROGRAM]...   Run it with "make bench-sim".
# The simulator's CPU time beside Cachegrind's and that of Valgrind with no tool, and how well its
# counts agree with Cachegrind's. LINES_OF_INPUT sets the length of the runs.
set -euo pipefail
anypapi=${ANYPAPI:-$PWD/tools/anypapi}
unset ANYPAPI_BACKEND ANYPAPI_SIM_CACHES
echo "sim: $(valgrind --version)"
[ $# -gt 0 ] || "$anypapi" run -b sim -- bench/sim 1000000

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
lines=${LINES_OF_INPUT:-150000}
awk -v lines="$lines" 'BEGIN { for (i = 1; i <= lines; i++) print i * i * 7919 % 1000003, i % 977 }' >input

# shellcheck disable=SC2016 # these are awk's and perl's variables
choose() {
    case $1 in
    gzip) command=(gzip -c input) ;;
    sort) command=(sort --parallel=1 -n input) ;;
    awk) command=(awk '{ sums[$2] += sqrt($1) } END { print length(sums) }' input) ;;
    bzip2) command=(bzip2 -c input) ;;
    perl) command=(perl -ne '$seen{$1}++ if /^(\d{3})/' input) ;;
    sqlite3) command=(sqlite3 :memory: "create table t(a primary key); with recursive n(i) as (select 1
        union all select i + 1 from n where i < $lines / 3) insert into t select i * 7919 % 1000003 from n") ;;
    esac
}
export PERL_HASH_SEED=1 LC_ALL=C

seconds() {
    local TIMEFORMAT='%U %S'
    { time "$@" "${command[@]}" >/dev/null 2>&1; } 2>&1 | awk '{ printf "%s ", $1 + $2 }'
}

cachegrind=(valgrind --tool=cachegrind --cache-sim=yes --branch-sim=yes --cachegrind-out-file=theirs
    "--I1=32768,8,64" "--D1=32768,8,64" "--LL=8388608,16,64")
stat=("$anypapi" stat -b sim -o ours -e)
events=instructions,PAPI_L1_TCM,PAPI_L3_TCM,branch-misses

# Cachegrind also counts instructions that it runs ahead and discards, unless it is told not to.
# The two environments differ by a few variables, which moves perl's own work by up to 1%.
difference() {
    "${cachegrind[@]}" --vex-guest-chase=no "${command[@]}" >/dev/null 2>&1
    "${stat[@]}" $events -x, --caches L2=off,PREFETCH=off -- "${command[@]}" >/dev/null
    awk -F '[ ,]' '/^summary:/ { theirs[1] = $2; theirs[2] = $3 + $6 + $9; theirs[3] = $4 + $7 + $10 }
        FILENAME == "ours" && FNR <= 3 { printf "%s ", 100 * ($1 / theirs[FNR] - 1) }' theirs ours
}

programs=("$@")
[ $# -gt 0 ] || programs=(gzip sort awk bzip2 perl sqlite3)
for program in "${programs[@]}"; do
    command -v "$program" >/dev/null || { echo "sim: $program is not installed" >&2; continue; }
    choose "$program"
    printf '%s ' "$program"
    seconds "${cachegrind[@]}"
    seconds valgrind --tool=none
    seconds "${stat[@]}" $events --
    seconds "${stat[@]}" $events,PAPI_TLB_TL --
    seconds "${stat[@]}" $events --functions --
    seconds "${stat[@]}" instructions --
    difference
    echo
done | awk 'BEGIN { print "          Cachegrind  ratios to it:              to no tool:   difference in %:"
        print "             seconds  caches   +TLBs  functions  instructions   instr.      L1      LL" }
    { ratio[1] = $4 / $2; ratio[2] = $5 / $2; ratio[3] = $6 / $2; ratio[4] = $7 / $3
      for (i = 1; i <= 4; i++) logs[i] += log(ratio[i])
      printf "%-10s %9.2f %7.2f %7.2f %10.2f %13.2f %8.2f %7.2f %7.2f\n", $1, $2, ratio[1], ratio[2], ratio[3],
          ratio[4], $8, $9, $10 }
    END { printf "%-20s %7.2f %7.2f %10.2f %13.2f\n", "geometric mean", exp(logs[1] / NR), exp(logs[2] / NR),
        exp(logs[3] / NR), exp(logs[4] / NR) }'
