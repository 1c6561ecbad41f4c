# shellcheck shell=bash disable=SC2034 # the tests that source this use the variables
set -euo pipefail

anypapi=$BUILD_DIR/tools/anypapi
prefix=$BUILD_DIR/papi
here=$SOURCE_DIR/tests/dropin
read -ra cc <<<"$CC $CFLAGS $LDFLAGS"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

skip() { echo "SKIP: $*"; exit 77; }
fail() { echo "FAIL: $*" >&2; exit 1; }

# Usage: expect PATTERN COMMAND...
expect() {
    local pattern=$1
    shift
    "$@" >output 2>&1 || { cat output; fail "$* failed"; }
    grep -qE -- "$pattern" output || { cat output; fail "$* does not print $pattern"; }
}

have_papi() { echo '#include <papi.h>' | "${cc[@]}" -E - >/dev/null 2>&1; }
is_sanitized() { [[ $CFLAGS == *-fsanitize=* ]]; }
