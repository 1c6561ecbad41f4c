#!/bin/bash
# One binary makes the same calls on the installed PAPI and on the drop-in. The calls that PAPI
# refuses without a PMU are in options.c, which tests/guest/dropin_test.sh runs.
# shellcheck source=tests/dropin/common.sh
. "$SOURCE_DIR/tests/dropin/common.sh"

needs reference-papi

# Where PAPI crashes, any error code will do. libpfm4 is told the CPU, so that PAPI has presets.
if can "calls before init and after shutdown" no-sanitizer; then
    pmu=skx
    have x86_64 || pmu=arm_ac57
    "${cc[@]}" "$here/states.c" -lpapi -o states
    LIBPFM_FORCE_PMU=$pmu ./states >theirs 2>/dev/null
    "$anypapi" run ./states >ours
    paste -d '\n' theirs ours | awk 'NR % 2 { theirs = $0; next }
        theirs ~ /: crash$/ ? $0 !~ /: -[0-9]/ : $0 != theirs { print "PAPI: " theirs "\nours: " $0; bad = 1 }
        END { exit bad || NR < 200 }' || fail "calls before init or after shutdown differ"
fi

# ThreadSanitizer adds page faults of its own to each run.
can "random calls" papi no-thread-sanitizer || exit 0
"${cc[@]}" "$here/random_calls.c" -lpapi -o random_calls
for seed in $(seq "${SEEDS:-3}"); do
    ./random_calls "$seed" 3000 >theirs 2>library || fail "the installed PAPI does not survive seed $seed"
    ! grep -q anypapi library || fail "the reference run used the drop-in"
    grep -qE 'count [12]$' theirs || fail "seed $seed counts nothing"
    for backend in perf papi; do
        "$anypapi" run -b $backend ./random_calls "$seed" 3000 >ours 2>library
        grep -q anypapi library || fail "anypapi run did not use the drop-in"
        diff -U 12 theirs ours | head -n 40 || fail "seed $seed differs on the $backend backend"
    done
done
