#!/bin/bash
# The checks on the tests themselves can fail: those on skips, and those in checks.bash.
# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
cd "$scratch" || exit

# play NAME LINE: runs the line as a test, and leaves NAME.log as Automake would.
play() {
    local status=0 result=FAIL
    bash -c ". '$SOURCE_DIR/tests/command/checks.bash'; $2" >"$1.log" 2>&1 || status=$?
    case $status in 0) result=PASS ;; 77) result=SKIP ;; esac
    echo "$result $1 (exit status: $status)" >>"$1.log"
}

# report STATUS STAGES TOTALS NAME...
report() {
    local names=("${@:4}")
    run "$1" "$SOURCE_DIR/tests/support/report-skips" "$2" "${names[@]/%/.log}"
    equal "${out##*$'\n'}" "$3"
}

play fine 'needs bash no-absent; holds true; finish'
play whole 'needs bash absent; holds true; finish'
play part 'for _ in 1 2; do can "a part" absent && holds false; done; holds true; finish'
play listed 'CFLAGS=-fsanitize=address; needs no-sanitizer'
report 0 'host tests' '1 passed, 0 failed, 0 skipped' fine
report 0 '' '2 passed, 0 failed, 1 skipped' fine whole part
has "$out" '^The tests that passed have skipped 1 of their parts'
has "$out" '^skipped: whole: the whole test: needs absent$'
has "$out" '^skipped: part: a part: needs absent$'
report 1 'host tests' '1 passed, 2 failed, 0 skipped' fine whole part
report 0 'host asan' '1 passed, 0 failed, 1 skipped' fine listed
report 1 'host tests' '1 passed, 1 failed, 0 skipped' fine listed

play unexplained 'exit 77'
play no_check 'finish'
play early_exit 'holds true; exit 0'
play in_subshell '(holds false); holds true; finish'
play before_skip 'holds false; needs no-bash'
play misspelt 'hodls true; holds true; finish'
play bad_pattern 'lacks text "("; finish'
play no_probe 'BUILD_DIR=/nonexistent; needs pmu'
: >empty.log
for name in unexplained no_check early_exit in_subshell before_skip misspelt bad_pattern no_probe empty; do
    run 1 "$SOURCE_DIR/tests/support/report-skips" '' fine.log $name.log
    has "$out" '^1 passed, 1 failed'
done

for name in skips checks_nothing passes; do play $name "'$BUILD_DIR/tests/sample_cases' $name; status=\$?; holds true; finish; exit \$status"; done
report 1 '' '1 passed, 1 failed, 1 skipped' skips checks_nothing passes
has "$out" '^skipped: skips: skips: needs something$'
has "$out" '^FAIL: checks_nothing$'
has "$out" '^    checks_nothing checks nothing$'

finish
