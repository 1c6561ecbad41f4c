#!/bin/bash
# The contract suite on the perf backend: with parking, without it, and as auto's choice where
# there is no PAPI, which the binaries do not link.
set -eu
# shellcheck source=tests/support/needs.bash
. "$SOURCE_DIR/tests/support/needs.bash"
suite=$BUILD_DIR/tests/contract_suite

if can "the suite" counting; then
    ANYPAPI_BACKEND=perf "$suite"
    ANYPAPI_BACKEND=perf ANYPAPI_PARK=0 "$suite"
    ANYPAPI_BACKEND=auto ANYPAPI_PAPI_LIBRARY=/nonexistent "$suite"
fi

library=$BUILD_DIR/lib/.libs/libanypapi.so
can "the exported symbols" shared || exit 0
needed=$(readelf -d "$library" | grep NEEDED)
[[ $needed == *libpfm* && $needed != *libpapi* ]]
exported=$(nm -D --defined-only "$library")
stray=$(awk '!/ (anypapi_.*@@ANYPAPI_|ANYPAPI_)/' <<<"$exported")
[ -z "$stray" ] || { echo "exported without a version or the prefix: $stray"; exit 1; }
