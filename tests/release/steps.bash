# What the checks of a release share. The script that sources this sets $work to its scratch directory.
# shellcheck shell=bash disable=SC2154

fail() {
    echo "$*" >&2
    exit 1
}

# Runs a command in a subshell that stops at its first failure, and shows its output only then.
step() {
    local title=$1 began=$SECONDS status
    shift
    set +e
    (
        set -e
        "$@"
    ) >"$work/log" 2>&1
    status=$?
    set -e
    if [ "$status" -ne 0 ]; then
        tail -n 80 "$work/log"
        fail "FAIL: $title"
    fi
    echo "PASS: $title ($((SECONDS - began)) s)"
}
