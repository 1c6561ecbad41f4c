#!/bin/bash
# anypapi stat -r and --warmup.

# A background job inherits SIGINT as ignored, which bash cannot undo.
[ "${1:-}" = interruptible ] || exec env --default-signal=INT,QUIT bash "$0" interruptible

# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
use_built_command

# series STATUS SCRIPT OPTION...: the script finds the number of its run in $n.
series() {
    : >runs
    # shellcheck disable=SC2016
    run "$1" anypapi stat "${@:3}" -- sh -c 'echo >>runs; n=$(wc -l <runs); '"$2"
}

# Every run gets the same input, and what none of them reads is left for the next command.
seq 30000 >numbers
thrice() { anypapi stat -o /dev/null -e page-faults -r 2 --warmup 1 -- "$@"; }
equal "$(thrice cksum <numbers | uniq -c | xargs)" "3 $(cksum <numbers)"
equal "$(seq 30000 | thrice cksum | uniq -c | xargs)" "3 $(cksum <numbers)"
# shellcheck disable=SC2016
first_line='read -r line; echo $line'
equal "$({ read -r _ && thrice sh -c "$first_line"; } <numbers | xargs)" "2 2 2"
equal "$(seq 3 | { thrice sh -c "$first_line" && cat; } | xargs)" "1 1 1 2 3"
equal "$(yes | thrice head -1 | xargs)" "y y y"
mkfifo silent
run 0 thrice true <>silent

# The kernel stops counting a program that its user may not read.
as_user=()
have no-root || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
cp "$(command -v bash)" unreadable
chmod 111 unreadable
chmod 755 .
loop='for ((i = 0; i < 30000; i++)); do :; done'
run 125 anypapi stat --require -x, -e page-faults -- "${as_user[@]}" sh -c "./unreadable -c '$loop'; true"
has "$err" ',page-faults(:u)?,partial,'
has "$err" '^# Partial: page-faults.*setuid'
run 0 anypapi stat --require -e page-faults -- "${as_user[@]}" sh -c "bash -c '$loop'; true"
# Nor does it count the end of any process, which is no reason to fail.
run 0 anypapi stat --require -e page-faults -- bash -c 'for i in {1..200}; do (:); done'

# shellcheck disable=SC2016
growing='workload pages $((n * 2000))'
series 0 "$growing" --json -r 3 --warmup 2 -e page-faults,software/config=99/ -M 'half = page-faults / 2'
equal "$(wc -l <runs)" 5
json "$err" '.runs | length == 3 and all(.exit_status == 0 and .values[1] == null) and
    .[0].values[0] > 6000 and (.[2].values[0] - .[0].values[0] - 4000 | fabs) < 200'
# shellcheck disable=SC2016
json "$err" '[.runs[].values[0]] as $all | ($all | add / 3) as $mean |
    ($all | map(pow(. - $mean; 2)) | add / 2 / 3 | sqrt * 100 / $mean) as $spread |
    [.events[0].value - $mean, .events[0].spread_percent - $spread, .metrics[0].value - $mean / 2,
     .elapsed_seconds - ([.runs[].elapsed_seconds] | add / 3)] | all(fabs < 1e-6)'
json "$err" '.events[1].value == null and
    (.metrics[0] | .formula == "page-faults / 2" and .builtin == false)'

series 0 "$growing" -r 2 -e page-faults
has "$err" '\(backend: perf\), mean of 2 runs$'
has "$err" '^ +[0-9,]+ +page-faults(:u)?  \( \+- [0-9.]+% \)$'
has "$err" 'elapsed  \( \+- [0-9.]+% \)$'
series 0 "$growing" -x, -r 2 -e page-faults:u
has "$err" '^[0-9]+,,page-faults:u,counted,100.00,perf,,[0-9.]+%$'
series 0 true --json -r 1
json "$err" '(.runs | length == 1) and .events[0].spread_percent == null'
series 0 true --json --warmup 1
json "$err" 'has("runs") | not'

# Every run gets the signals and limits that the first did.
state='grep -E "^Sig(Blk|Ign)" /proc/self/status | cut -c1-7,18- | xargs; ulimit -n'
run 0 prlimit --nofile=200: env --ignore-signal=CHLD anypapi stat -r 3 bash -c "$state"
equal "$(sort -u <<<"$out" | wc -l)" 2
has "$out" '^200$'

# A failure is not hidden by the runs that follow.
# shellcheck disable=SC2016
series 7 '[ $n -ne 3 ] && [ $n -ne 1 ] || exit 7' --json -r 3 --warmup 1
json "$err" '.exit_status == 7 and [.runs[].exit_status] == [0, 7, 0] and
    (.notes | any(contains("failed in 1 of 3 runs")) and any(contains("1 of 1 warm-up")))'
run 127 anypapi stat -r 3 ./nonesuch
equal "$(wc -l <<<"$err")" 1
printf '#!/bin/sh\nrm once\n' >once && chmod +x once
run 127 anypapi stat -r 3 ./once
has "$err" 'Stopped early: the counts are of 1 of the 3 runs'

# The run that is interrupted is left out.
# shellcheck disable=SC2016
interrupt='[ $n -lt 3 ] || { kill -INT $PPID; exec sleep 60; }'
series 130 "$interrupt" --json -r 5
json "$err" '.exit_status == 130 and [.runs[].exit_status] == [0, 0] and
    (.notes | any(contains("2 of the 5 runs")))'
equal "$(wc -l <runs)" 3
series 130 "$interrupt" -r 5 --warmup 4
equal "$err" 'anypapi stat: the warm-up was interrupted, so nothing was counted.'
series 130 "$interrupt" --json -r 0
json "$(jq -s . <<<"$err")" 'map(.exit_status) == [0, 0, 130]'

# An event that has no count in one run has no mean. This one divides by zero in the second.
address=0x10000000
echo "EVENT,RATIO,DERIVED_POSTFIX,N0|N1|/|,page-faults,mem:$address/8:w:u" >definitions
gap="[ \$n -eq 2 ] || workload watched $address pages 10"
PAPI_USER_EVENTS_FILE=definitions series 0 "$gap" --json -r 3 -e RATIO,page-faults
json "$err" '[.runs[].values[0] == null] == [false, true, false] and .events[1].value > 0 and
    (.events[0] | .value == null and (.reason | contains("no count in 1 of 3 runs")))'
PAPI_USER_EVENTS_FILE=definitions series 125 "$gap" --require -r 3 -e RATIO
has "$err" '<not counted> +RATIO'
has "$err" 'require: "RATIO" is not counted: .*1 of 3 runs'

if can "simulated runs" simulator no-sanitizer; then
    run 0 anypapi stat -b sim --json --require -r 2 -e instructions -- env
    json "$err" '.runs[0] == .runs[1] and .runs[0].elapsed_seconds == null and .user_seconds == null and
        .runs[0].values == [.events[0].value] and .events[0].status == "simulated" and
        .events[0].spread_percent == 0'
    run 125 anypapi stat -b sim --require -e instructions,task-clock -- touch ran
    holds test ! -e ran
fi

finish
