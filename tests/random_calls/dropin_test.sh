#!/bin/bash
# Random calls of the drop-in, with the invariants of its sets checked after each.
set -eu
# shellcheck source=tests/support/needs.bash
. "$SOURCE_DIR/tests/support/needs.bash"
needs counting

for seed in 1 2 3; do
    calls=$(ANYPAPI_BACKEND=perf "$BUILD_DIR/tests/random_calls/dropin_calls" $seed 3000)
    grep -q 'count [0-9]' <<<"$calls"
done
