#!/bin/bash
# anypapi stat with intervals, several targets, -d, --append, and the command's use of the machine.

# A background job inherits SIGINT as ignored, which bash cannot undo.
[ "${1:-}" = interruptible ] || exec env --default-signal=INT,QUIT bash "$0" interruptible

# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
use_built_command
mkfifo gate over

run 0 anypapi stat --require -e task-clock,user_time,duration_time true
has "$err" '^ +[0-9.]+ s +user$'
has "$err" '^ +[0-9.]+ s +system$'
has "$err" '^ +[0-9.]+ +CPUs utilised$'
has "$err" '^ +[0-9,]+ +KiB peak memory$'
run 0 anypapi stat --json -e task-clock,user_time,system_time workload resident $((100000000 / $(getconf PAGESIZE)))
json "$err" '.peak_memory_bytes > 1e8 and .peak_memory_bytes < 1e9 and
    ([.cpus_utilised * .elapsed_seconds - .events[0].value / 1e9, .user_seconds - .events[1].value / 1e9,
      .system_seconds - .events[2].value / 1e9] | all(fabs < 1e-6))'

run 0 anypapi stat --json -d -e LLC-loads true
json "$err" '.events | map(.name) == ["LLC-loads", "L1-dcache-loads", "L1-dcache-load-misses", "LLC-load-misses"]'
run 0 anypapi stat --json -dd true
json "$err" '.events | length == 20 and .[-1].name == "iTLB-load-misses"'
run 0 anypapi stat --json -dddd true
json "$err" '.events | length == 22'

for status in 0 3; do run $status anypapi stat --json --append -o all sh -c "exit $status"; done
json "$(jq -s . all)" 'map(.exit_status) == [0, 3]'

# Intervals come while the command runs, and add up to the total.
run 0 anypapi stat -I 5 -x, -o live -e page-faults:u sh -c 'until [ -s live ]; do sleep 0.01; done'
has "$(head -1 live)" '^[0-9]+\.[0-9]{9},[0-9]+,,page-faults:u,counted,100.00,perf,$'
lacks "$(<live)" '^[0-9]+,'
echo 'EVENT,RATIO,DERIVED_POSTFIX,N0|N1|/|,task-clock,page-faults' >definitions
PAPI_USER_EVENTS_FILE=definitions run 4 anypapi stat -I 5 --json -e page-faults,duration_time,RATIO \
    -M 'twice = 2 * page-faults' sh -c 'workload pages 2000; sleep 0.05; workload pages 2000; exit 4'
json "$err" '([.intervals[].values[0]] | add) == .events[0].value and
    ([.intervals[].values[1]] | add) == .events[1].value and .events[2].value > 0 and
    .intervals[-1].time_seconds == .elapsed_seconds and
    (.intervals | all(.metrics[0].value == 2 * .values[0] and .values[2] == null))'
run 125 anypapi stat -I 5 -o /dev/full -p $$
has "$err" 'cannot write to /dev/full'

start_target() {
    rm -f ready report
    workload watched 0x10000000 worker 2000 ready ready wait gate release 1000 thread 100 "$@" &
    target=$!
    eventually test -e ready
    # A sanitizer may have a thread of its own, which comes first.
    worker=$(cd "/proc/$target/task" && printf '%s\n' * | grep -vx $target | sort -n | tail -1)
}
hits=mem:0x10000000/8:w:u

start_target ready over
anypapi stat -I 5 -o report -e page-faults -p $target &
eventually test -s report
kill -INT $!
run 130 wait $!
has "$(<report)" '^ +[0-9]+\.[0-9]{6} +[0-9]+ +page-faults'
has "$(<report)" "Counts for process $target"
lacks "$(<report)" ' (user|KiB peak memory)$'

run 0 anypapi stat --per-thread -e page-faults -p $target true
has "$err" "^ +workload-$worker +[0-9]+ +page-faults"
has "$err" '^ In all:'
run 0 anypapi stat --per-thread -I 1000 -x, -e page-faults -t "$worker" true
has "$err" "^[0-9.]+,workload-$worker,[0-9]+,,page-faults"
run 0 anypapi stat -r 2 -e page-faults -p $target -t $$ true
has "$err" "Counts for process $target and thread $$ .*mean of 2 runs"

# A ratio is not added up.
PAPI_USER_EVENTS_FILE=definitions run 125 anypapi stat --require -e RATIO -p $target,$$ true
has "$err" 'cannot be added up'

# Ids that overlap count once, a thread keeps its counts when it exits, and a later one counts
# with its creator.
run 0 anypapi stat --json --per-thread -e $hits -p "$target,$worker,$target" -t "$worker" -- \
    sh -c 'echo >gate; cat over'
json "$err" ".events[0].value == 3100 and .pid == null and (.threads |
    map(select(.values[0] > 0) | {(.tid | tostring): .values[0]}) | add ==
    {\"$target\": 1100, \"$worker\": 2000})"
wait

# Threads that end sooner than they can be attached are refused, and never left out.
for _ in {1..20}; do
    rm -f ready report last
    workload watched 0x10000000 relay last ready ready wait over &
    target=$!
    eventually test -e ready
    if anypapi stat --per-thread -x, -o report -e $hits -p $target -- \
        sh -c "touch last; while kill -0 $target; do sleep 0.01; done" 2>errors; then
        equal "$(awk -F, '{ sum += $2 } END { print sum }' report)" 100
    else
        has "$(<errors)" 'threads begin and end too often'
        touch last
    fi
    wait
done

# Without a command, counting ends when all that were named have ended.
start_target wait over
anypapi stat -I 5 -x, -o report -e $hits -t "$worker" &
eventually test -s report
echo >gate
run 0 wait $!
equal "$(awk -F, '{ sum += $2 } END { print sum }' report)" 2000
earlier=$target
start_target
anypapi stat -I 5 -x, -o report -e $hits -p $earlier,$target &
eventually test -s report
echo >over
wait $earlier
echo >gate
run 0 wait $!
equal "$(awk -F, '{ sum += $2 } END { print sum }' report)" 3100

if have whole-cpu; then
    run 0 anypapi stat -a --json true
    json "$err" '.target.all_cpus and .cpus_utilised == null and .user_seconds == null and
        (.events[0] | .name == "cpu-clock" and .status == "counted")'
    cpu=$(sed 's/[,-].*//' /sys/devices/system/cpu/online)
    run 0 anypapi stat -a -C "$cpu,$cpu-$cpu" -e page-faults true
    has "$err" "Counts for CPU $cpu \("
    rm report
    anypapi stat -a -I 5 -o report &
    eventually test -s report
    kill -TERM $!
    run 143 wait $!
    has "$(<report)" 'Counts for all CPUs'
else
    run 125 anypapi stat -a touch ran
    has "$err" 'cannot count "cpu-clock": .+'
    holds test ! -e ran
fi

finish
