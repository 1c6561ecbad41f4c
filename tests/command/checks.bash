# What the command's tests share. A failed check is reported, and fails the test at its end.
# shellcheck shell=bash
set -uo pipefail

# shellcheck source=tests/support/needs.bash
. "$(dirname "${BASH_SOURCE[0]}")/../support/needs.bash"

scratch=$(mktemp -d)
checks=0 finished=false

# Failures go to a file, so that one in a subshell or a pipeline counts too.
failure_log=$(mktemp)
fail() { echo "FAIL at line ${BASH_LINENO[-2]}: $*" | tee -a "$failure_log" >&2; }
command_not_found_handle() { fail "there is no command $1" && return 127; }

finish() {
    finished=true
    echo "$checks checks, $(grep -ac '^FAIL at line' "$failure_log") failed"
    [ $checks -gt 0 ]
}

# A test passes only by reaching finish with no failure.
leave() {
    local status=$?
    [ $status -ne 0 ] || $finished || fail "the test ended before finish"
    [ ! -s "$failure_log" ] || status=1
    rm -rf "$scratch" "$failure_log"
    exit $status
}
trap leave EXIT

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
lacks() { equal "$(grep -aE -e "$2" <<<"$1" 2>&1)" ""; }

between() {
    checks=$((checks + 1))
    [[ $1 =~ ^-?[0-9]+$ && $1 -ge $2 && $1 -le $3 ]] || fail "\"$1\" is not between $2 and $3"
}

# json TEXT FILTER: the filter must give true.
json() {
    checks=$((checks + 1))
    [ "$(jq "$2" <<<"$1")" = true ] || fail "not true: $2, in: ${1:0:4000}"
}

# Whether the machine has this need, as JSON.
truth_of() { have "$1" && echo true || echo false; }

# The value of an event in the output of "stat -x,".
value_of() { awk -F, -v name="$2" '$3 == name || $3 == name ":u" { print $1; exit }' <<<"$1"; }

# PAPI's own reader of ./papi_hl_output. 7.0 takes that folder by default, and 7.2 must be told.
papi_writer() {
    local source=()
    [[ $(papi_hl_output_writer --help) != *--source_dir* ]] || source=(--source_dir=papi_hl_output)
    papi_hl_output_writer "${source[@]}" "$@"
}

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
    needs jq jansson counting
}

# follow_page FILE: runs each line of the page that begins with "$ ", and leaves the output in $out.
# The build stands in for an install.
follow_page() {
    printf '%s\n' 'Name: anypapi' 'Description: the build' 'Version: 0' "Cflags: -I$SOURCE_DIR/include" \
        "Libs: -L$BUILD_DIR/lib/.libs -Wl,-rpath,$BUILD_DIR/lib/.libs -lanypapi" >"$scratch/anypapi.pc"
    sed -n 's/^\$ //p' "$1" >commands
    # shellcheck disable=SC2016 # the inner shell expands these
    run 0 env PKG_CONFIG_PATH="$scratch" bash -c 'while IFS= read -r line; do
        echo "$ $line"
        eval "$line" </dev/null 2>&1 || exit
    done <commands'
    echo "$out"
    equal "$(grep -c '^\$ ' <<<"$out")" "$(wc -l <commands)"
}
