#!/bin/bash
# The help, the manual page and the completion agree on the commands and their options.
# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
use_built_command
# shellcheck source=tools/anypapi.bash
. "$SOURCE_DIR/tools/anypapi.bash"

# What Tab offers at the end of the line.
offers() {
    COMP_LINE=$1 COMP_POINT=${#1} COMP_WORDBREAKS=$' \t\n"\'@><=;|&(:' COMPREPLY=()
    _anypapi
    printf '%s\n' "${COMPREPLY[@]}"
}

manual=$(sed 's/\\-/-/g' "$SOURCE_DIR/docs/man/anypapi.1")
run 0 anypapi --help
commands=$(sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' <<<"$out")
has "$commands" '^stat$'
for command in $commands; do
    run 0 anypapi "$command" --help
    has "$out" "^Usage: anypapi $command"
    has "$out" '^Examples?:'
    has "$manual" "^\.SS \"?$command"
    has "$(offers 'anypapi ')" "^$command$"
    section=$(sed -nE "/^\.SS \"?$command/,/^\.S[SH] /p" <<<"$manual")
    while read -r option; do
        [ "$option" = --help ] || has "$section" "$option"
        has "$(offers "anypapi $command --")" "^$option$"
    done < <(sed -nE 's/^ +(-., )?(--[a-z-]+).*/\2/p' <<<"$out")
done

run 0 anypapi --version
equal "$out" "anypapi $(sed -n 's/^#define ANYPAPI_VERSION "\(.*\)"/\1/p' \
    "$SOURCE_DIR/include/anypapi/base.h")"
run 0 anypapi help stat
has "$out" '^Usage: anypapi stat'
run 2 anypapi
run 2 anypapi stta
has "$err" 'no command "stta"'
run 1 sh -c 'anypapi list >/dev/full'
has "$err" 'cannot write to the standard output'

equal "$(offers 'anypapi stat -e page-f')" page-faults
equal "$(offers 'anypapi stat -e cycles,papi_l3_tcm')" cycles,PAPI_L3_TCM
equal "$(offers 'anypapi stat --event=minor-f')" minor-faults
equal "$(offers 'anypapi explain perf::PERF_COUNT_SW_TASK')" PERF_COUNT_SW_TASK_CLOCK
equal "$(offers 'anypapi stat -b p' | xargs)" 'papi perf'
touch my-events
equal "$(offers 'anypapi stat -e @my-e')" @my-events
has "$(offers 'anypapi stat -e cycles -- anypap')" '^anypapi$'
equal "$(offers 'anypapi stat ls -e page-f')" ''

finish
