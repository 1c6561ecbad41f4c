# shellcheck shell=bash disable=SC2034 # the tests that source this use the variables
set -euo pipefail
# shellcheck source=tests/support/needs.bash
. "$SOURCE_DIR/tests/support/needs.bash"
needs shared

anypapi=$BUILD_DIR/tools/anypapi
prefix=$BUILD_DIR/papi
here=$SOURCE_DIR/tests/dropin
read -ra cc <<<"$CC $CFLAGS $LDFLAGS"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() { echo "FAIL: $*" >&2; exit 1; }

# Usage: expect PATTERN COMMAND...
expect() {
    local pattern=$1
    shift
    "$@" >output 2>&1 || { cat output; fail "$* failed"; }
    grep -qE -- "$pattern" output || { cat output; fail "$* does not print $pattern"; }
}
