#!/bin/bash
# How a run of "anypapi stat" ends: exit statuses, signals, -p, and bad input.

# A background job inherits SIGINT as ignored, which bash cannot undo.
[ "${1:-}" = interruptible ] || exec env --default-signal=INT,QUIT bash "$0" interruptible

# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
use_built_command

run 7 anypapi stat -- sh -c 'exit 7'
has "$err" 'page-faults'
run 137 anypapi stat -- sh -c 'kill -KILL $$'
has "$err" 'page-faults'
has "$err" 'Signal 9 \(Killed\) ended the command'
run 127 anypapi stat -- ./nonesuch
has "$err" 'cannot run "./nonesuch": No such file'
lacks "$err" 'page-faults'
touch not-executable
run 126 anypapi stat -- ./not-executable
run 7 env --ignore-signal=CHLD anypapi stat -- sh -c 'exit 7'

# A mistake is refused before the command runs, and before the old report is emptied.
refused() {
    local message=$1
    shift
    echo earlier >report
    run 125 anypapi stat -o report "$@" -- touch ran
    has "$err" "$message"
    holds test ! -e ran
    equal "$(<report)" earlier
}
refused 'cannot count "page-fualts": .*Did you mean "page-faults"' -e page-fualts
refused 'list of events is empty' -e page-faults -e ''
refused 'without its' -e '{page-faults' -e 'task-clock}'
refused 'cannot read the list of events "nonesuch": No such file' -e @nonesuch
refused 'Is a directory' -e @.
echo '# nothing' >comments
refused 'comments: the list of events is empty' -e @comments
printf '\xff\xfec\0s\0' >wide
refused 'Save the list as UTF-8' -e @wide
refused 'cannot write to nowhere/report: No such file' -o nowhere/report
refused 'no metric "ipx". Use ipc' -M ipx
refused 'in the metric "rate"' -M 'rate = page-faults /'
refused 'Did you mean "page-faults"' -M 'rate = page-fualts / elapsed'
refused 'no backend "pappy"' -b pappy
refused 'one of -x and --json' -x, --json
refused 'needs a separator' -x ''
refused "unrecognized option.*bogus" --bogus
for ids in '' 0 1,,2 '1,' 1-3 -1 x 2147483648; do refused "ids of processes.*not \"$ids\"" -p "$ids"; done
refused 'ids of threads' -t 1x
refused 'no thread 2147483647' -t 2147483647
refused 'no process 2147483647' -p $$,2147483647
refused 'no process 2147483647' --per-thread -p 2147483647
for cpus in '' 1-0 0- -1 0,,1 0-1-2 99999999; do refused 'numbers of CPUs' -C "$cpus"; done
refused 'CPU 65535 is not online' -C 65535
refused 'whole number of runs' -r -1
refused 'whole number of runs' --warmup 1.5
refused 'whole number of milliseconds' -I 1s
refused 'either CPUs.*or processes' -a -p $$
refused 'either CPUs.*or processes' -C 0 -t $$
refused 'per-thread needs running threads' --per-thread
refused 'per-thread needs running threads' --per-thread -a
refused 'one of -r and -I' -r 2 -I 100
refused 'one of -r and --per-thread' -r 2 --per-thread -p $$
for option in -a -C0 -I100 -i -t$$; do refused 'the simulator' -b sim "$option"; done
refused 'require: "software/config=99/" is not counted: .+' --require -e page-faults,software/config=99/
refused 'require: "user_time" is not counted' --require -e user_time -p $$
run 125 anypapi stat --append true
has "$err" 'append needs a file'
run 125 anypapi stat -r 2 -p $$
has "$err" 'need a command to repeat'
refused 'no process 2147483647' -p 2147483647
ANYPAPI_PAPI_LIBRARY=/nonexistent refused '/nonexistent' -b papi
printf '# mine\nEVENT,BROKEN,NO_SUCH_TYPE,page-faults\n' >definitions
PAPI_USER_EVENTS_FILE=definitions refused 'definitions.*2.*NO_SUCH_TYPE'
run 125 anypapi stat
has "$err" 'give a command'

run 125 anypapi stat -o /dev/full true
has "$err" 'cannot write to /dev/full: No space'
run 7 anypapi stat -o /dev/full sh -c 'exit 7'

# A signal ends the command, and the report still comes. Job control gives each run a process
# group and leaves SIGINT at its default, as at a terminal.
mkfifo gate
set -m
interrupted() {
    local signal=$1 whom=$2 status=$3
    rm -f ready report
    anypapi stat -x, -o report -e page-faults workload pages 3000 ready ready wait gate &
    eventually test -e ready
    kill "-$signal" -- "$whom$!"
    run "$status" wait $!
    between "$(value_of "$(<report)" page-faults)" 3000 20000
}
interrupted INT - 130
interrupted INT '' 130
interrupted TERM '' 143

# A command that survives the signal decides the status.
rm -f ready
anypapi stat -o report sh -c 'trap "exit 5" INT; touch ready; while :; do sleep 0.01; done' &
eventually test -e ready
kill -INT $!
run 5 wait $!

# -p counts from now on, in later threads and children too.
start_target() {
    rm -f ready report
    workload pages 3000 ready ready wait gate "$@" &
    target=$!
    eventually test -e ready
}
# It opens a descriptor for the process once it has begun to count.
is_polling() { [[ -e report && $(readlink "/proc/$1"/fd/*) == *pidfd* ]]; }

count_until_exit() {
    start_target "$@"
    anypapi stat --json -o report -e page-faults:u -p $target &
    eventually is_polling $!
    echo >gate
    run 0 wait $!
    json "$(<report)" ".pid == $target and .command == null"
    faults=$(jq '.events[0].value' report)
}
count_until_exit pages 100 thread 100 child 100
few=$faults
count_until_exit pages 5100 thread 3100 child 2100
between $((faults - few)) 9950 10050

start_target
anypapi stat -o report -p $target &
eventually is_polling $!
kill -INT $!
run 130 wait $!
has "$(<report)" "Counts for process $target"
run 3 anypapi stat -x, -e page-faults -p $target -- sh -c 'workload pages 3000; exit 3'
has "$err" '^(0|[0-9]{1,2}),,page-faults'
echo >gate
run 0 wait $target

finish
