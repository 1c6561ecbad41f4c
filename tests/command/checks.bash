# What the command's tests share. A failed check is reported, and fails the test at its end.
# shellcheck shell=bash
set -uo pipefail

scratch=$(mktemp -d)
checks=0 failures=0
trap 'rm -rf "$scratch"' EXIT

fail() {
    echo "FAIL at line ${BASH_LINENO[-2]}: $*"
    failures=$((failures + 1))
}

finish() {
    echo "$checks checks, $failures failed"
    [[ $checks -gt 0 && $failures -eq 0 ]]
}

skip() {
    echo "SKIP: $*"
    exit 77
}

# run STATUS COMMAND...: checks the exit status, and leaves the output in $out and $err.
run() {
    local wanted=$1 status=0
    shift
    "$@" >"$scratch/out" 2>"$scratch/err" || status=$?
    out=$(<"$scratch/out") err=$(<"$scratch/err")
    checks=$((checks + 1))
    [ "$status" -eq "$wanted" ] || fail "$* exited with $status, not $wanted: $out $err"
}

holds() {
    checks=$((checks + 1))
    "$@" || fail "not true: $*"
}

equal() { holds test "$1" = "$2"; }

# has TEXT REGEX and lacks TEXT REGEX look at each line.
has() { holds grep -qaE -e "$2" <<<"$1" && grep -qaE -e "$2" <<<"$1" || echo "in: $1"; }
lacks() { equal "$(grep -aE -e "$2" <<<"$1")" ""; }

between() {
    checks=$((checks + 1))
    [[ $1 =~ ^-?[0-9]+$ && $1 -ge $2 && $1 -le $3 ]] || fail "\"$1\" is not between $2 and $3"
}

# json TEXT FILTER: the filter must give true.
json() {
    checks=$((checks + 1))
    [ "$(jq "$2" <<<"$1")" = true ] || fail "not true: $2, in: ${1:0:4000}"
}

# The value of an event in the output of "stat -x,".
value_of() { awk -F, -v name="$2" '$3 == name || $3 == name ":u" { print $1; exit }' <<<"$1"; }

# Waits for something that another process is about to do.
eventually() {
    local attempt
    for ((attempt = 0; attempt < 3000; attempt++)); do
        "$@" && return
        sleep 0.01
    done
    fail "never true: $*"
}

# Puts the built command on the PATH, and works in the scratch directory.
use_built_command() {
    PATH=$BUILD_DIR/tools:$BUILD_DIR/tests/command:$PATH
    unset ANYPAPI_BACKEND ANYPAPI_LOG ANYPAPI_PAPI_LIBRARY PAPI_USER_EVENTS_FILE
    cd "$scratch" || exit
    command -v jq >/dev/null || skip "jq is not installed"
    anypapi doctor >"$scratch/doctor" || skip "nothing can be counted here: $(<"$scratch/doctor")"
    machine=$(anypapi doctor --json) || skip "the command was built without Jansson"
}

machine_has() { [ "$(jq "$1" <<<"$machine")" = true ]; }
