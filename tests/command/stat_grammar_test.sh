#!/bin/bash
# What "anypapi stat" takes of perf's grammar, and names that are no mistake although they fail.
# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
use_built_command

run 0 anypapi stat --json -e "faults,faults:p,faults/name=pf/,software/config=2,name='a,b'/" true
json "$err" '.events | (map(.label | rtrimstr(":u")) == ["faults", "faults:p", "pf", "a,b"]) and
    (map(.value) | unique | length == 1 and .[0] > 0) and .[2].name == "faults/name=pf/"'

# The times keep their places in the list, and serve metrics.
# shellcheck disable=SC2016 # the inner shell expands this
run 0 anypapi stat --json -e '{faults,duration_time},user_time,system_time,task-clock' \
    -M 'busy = user_time / duration_time' bash -c 'for ((i = 0; i < 30000; i++)); do :; done'
json "$err" '.events[1:4] | map(.name) == ["duration_time", "user_time", "system_time"] and
    all(.status == "counted" and .unit == "ns")'
json "$err" '(.events[1].value / 1e9 - .elapsed_seconds | fabs) < 1e-6 and .notes == []'
json "$err" '.events | .[2].value > .[3].value and .[2].value > .[4].value / 4'
json "$err" '(.metrics[0].value - .events[2].value / .events[1].value | fabs) < 1e-9'
run 0 anypapi stat -x, -e duration_time,user_time -p $$ true
has "$err" '^[1-9][0-9]*,ns,duration_time,counted'
has "$err" '^<not counted>,ns,user_time,.*a command that anypapi starts'

if can "patterns of tracepoints" tracepoints; then
    run 0 anypapi stat --json -e '{faults,syscalls:sys_enter_get?gid:k},sched:sched_process_ex*t' id
    json "$err" '.events | map(.name) == ["faults", "syscalls:sys_enter_getegid:k",
        "syscalls:sys_enter_getpgid:k", "sched:sched_process_exit"]'
    json "$err" '.events[1].value > 0'
    run 0 anypapi explain 'syscalls:sys_enter_get?gid'
    has "$out" 'formula +syscalls:sys_enter_getegid \+ syscalls:sys_enter_getpgid'
    run 125 anypapi stat -e 'sched:nonesuch*' true
    has "$err" 'no tracepoint matches'
fi

run 0 anypapi stat -x, -e faults,cstate_core/c99-residency/,c99-residency,faults/no-inherit/ true
equal "$(grep -c '^<not counted>' <<<"$err")" 3
has "$err" 'term ""no-inherit"" is not supported'

printf 'EVENT,MINE,NOT_DERIVED,faults\nrocm,gfx90a\nEVENT,WAVES,NOT_DERIVED,rocm:::waves\n' >definitions
run 0 env PAPI_USER_EVENTS_FILE=definitions anypapi stat -x, -e MINE,WAVES true
between "$(value_of "$err" MINE)" 1 10000
has "$err" '^<not counted>,,WAVES,.*another machine'

# libpfm4 stands in for an Intel CPU that it does not know.
if can "a CPU that libpfm4 lacks" x86_64; then
    run 125 env LIBPFM_FORCE_PMU=ix86arch anypapi stat -e NO_SUCH_EVENT true
    has "$err" 'libpfm4 does not know this CPU: "anypapi import"'
fi

finish
