# The examples' output, checked alike on this machine and on the emulated one.
# shellcheck shell=bash

# shellcheck disable=SC2034 # for the tests that source this
examples=(attach_threads cache_misses pinned_scope two_reads worker_threads)

# Every event has a count or a reason.
accounts_for() {
    local text=$1 event
    shift
    for event; do has "$text" "^ *$event +([0-9]+|unavailable: .+)"; done
}

# Huge pages may save faults, so their number is not exact.
check_example() {
    local name=$1 text=$2
    case $name in
    cache_misses)
        accounts_for "$text" {LLC,dTLB}-{load,store}-misses
        has "$text" '^page-faults +[1-9][0-9]*$'
        ;;
    worker_threads)
        json "$(sed -n '/^\[/,/^\]/p' <<<"$text")" 'length == 4 and .[3]["page-faults"] > 0 and
            all(length == 8 and has("cycles") and has("cache-misses"))'
        [[ $text != *'"cycles": null'* ]] || has "$text" '^cycles unavailable: .+'
        ;;
    two_reads)
        accounts_for "$text" ipc misses-per-branch
        has "$text" '^cpu-milliseconds +[0-9.]*[1-9]'
        ;;
    pinned_scope)
        accounts_for "$text" {L1-dcache,LLC}-load-misses
        has "$text" '^allowed CPUs: ([0-9]+) before, 1 inside, \1 after$'
        has "$text" '^page-faults [1-9][0-9]*$'
        ;;
    attach_threads)
        accounts_for "$text" PAPI_L3_TCM PAPI_PRF_DM
        equal "$(grep -cE '^  page-faults +[1-9][0-9]*$' <<<"$text")" 2
        ;;
    *) fail "nothing checks the example $name" ;;
    esac
}
