#!/bin/bash
# One binary makes the same random calls on the installed PAPI and on the drop-in.
# shellcheck source=tests/dropin/common.sh
. "$SOURCE_DIR/tests/dropin/common.sh"

# ThreadSanitizer adds page faults of its own to each run.
needs papi papi-headers no-thread-sanitizer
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
