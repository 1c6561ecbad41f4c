#!/bin/bash
# The cost of the simulated backend, with the Valgrind in PATH. Run it with "make bench-sim".
set -euo pipefail
TMPDIR=$(mktemp -d)
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT
unset ANYPAPI_BACKEND ANYPAPI_SIM_CACHES

echo "sim: $(valgrind --version)"
tools/anypapi run -b sim -- bench/sim reads 100000

plain=(valgrind -q --tool=callgrind --callgrind-out-file=/dev/null --cache-sim=yes --branch-sim=yes
    --px-default=allregs-at-each-insn --px-file-backed=allregs-at-each-insn --fair-sched=try
    "--I1=32768,8,64" "--D1=32768,8,64" "--LL=8388608,16,64")

# seconds LABEL COMMAND...: the CPU time of the command and its children.
seconds() {
    local TIMEFORMAT="$1 %U %S"
    { time "${@:2}" bench/sim work 2>/dev/null; } 2>&1
}

# The three take turns on one CPU, so that a shared machine's changes of speed affect them alike.
taskset -cp "$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)" $$ >/dev/null
echo "sim: sorting 300,000 numbers, mean of three"
for _ in 1 2 3; do
    seconds callgrind "${plain[@]}" &
    seconds run tools/anypapi run -b sim -- &
    seconds stat tools/anypapi stat -b sim -- &
    wait
done | awk '{ sum[$1] += $2 + $3 }
    END { split("callgrind run stat", order)
        for (i = 1; i <= 3; i++)
            printf "  %-10s %.2f s of CPU, %.2f times plain Callgrind\n", order[i], sum[order[i]] / 3,
                sum[order[i]] / sum["callgrind"] }'
