#!/bin/bash
# What "anypapi stat" counts, and how it prints that.
# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
use_built_command

faults() { value_of "$(anypapi stat -x, -e page-faults:u "$@" 2>&1)" page-faults:u; }

# Starting a program takes faults of its own, and a sanitizer adds some for each page.
for where in pages child thread; do
    extra=$(($(faults -- workload "$where" 11000) - $(faults -- workload "$where" 1000)))
    between "$extra" 9950 10050
done
extra=$(($(faults sh -c 'workload pages 4000; workload child 8000') -
    $(faults sh -c 'workload pages 1000; workload child 1000')))
between "$extra" 9900 10100

# The report goes to stderr, and the command keeps its streams and its own options.
run 0 anypapi stat -e page-faults cat -n <<<"hello"
has "$out" '^ +1.hello$'
has "$err" "Counts for 'cat -n' \(backend: perf\)"
has "$err" '^ +[0-9,]+ +page-faults(:u)?$'
has "$err" '^ +[0-9.]+ s +elapsed$'
run 0 anypapi stat -e page-faults workload pages 2000
has "$err" '^ +[2-9],[0-9]{3} +page-faults'

# The command inherits none of our descriptors, and our signal mask is not its own.
equal "$(anypapi stat -o report ls /proc/self/fd)" "$(ls /proc/self/fd)"
# Only the standard signals: libc takes others for itself once a sanitizer starts a thread.
masks='s/^(Sig(Blk|Ign)).*(.{7})$/\1 \3/p'
equal "$(anypapi stat -o report sed -En "$masks" /proc/self/status)" \
    "$(sed -En "$masks" /proc/self/status)"

# Kernel mode is counted where it is permitted, and its absence is marked.
run 0 anypapi stat --json -e page-faults -e page-faults:u,task-clock true
json "$err" '.format == "anypapi-stat" and .version == 1 and .backend == "perf" and
    .command == ["true"] and .exit_status == 0 and .elapsed_seconds > 0'
json "$err" '.events | map(.name) == ["page-faults", "page-faults:u", "task-clock"] and
    all(.status == "counted" and .coverage == 1 and .value > 0) and
    .[1].label == "page-faults:u" and .[2].unit == "ns"'
if have kernel-mode; then
    json "$err" '.events[0] | .label == "page-faults" and .domain == ["user", "kernel"]'
else
    json "$err" '.events[0] | .label == "page-faults:u" and .domain == ["user"]'
fi

# An event that this machine lacks is a result with a reason, and never a 0.
missing=software/config=99/
run 0 anypapi stat -e "$missing,page-faults" true
has "$err" "<not counted> +$missing"
has "$err" "Not counted: $missing: .+"
run 0 anypapi stat --json -e "$missing" true
json "$err" '.events[0] | .value == null and .status == "unavailable" and (.reason | length > 0)'
run 0 anypapi stat true
has "$err" '[0-9] ns +task-clock'
lacks "$err" '<not counted>'
have pmu || has "$err" '^ Not counted: cycles, instructions, .*: .+'

# Fields that hold the separator or a quote are quoted.
run 0 anypapi stat -x, -e "software/config=2,config1=0/,$missing" true
has "$err" '^[0-9]+,,"software/config=2,config1=0/u?",counted,100.00,perf,$'
has "$err" "^<not counted>,,$missing,unavailable,,perf,\"([^\"]|\"\")+\"$"
run 0 anypapi stat -x- -e page-faults:u true
has "$err" '^[0-9]+--"page-faults:u"-counted-'
run 0 anypapi stat -x '\t' -e task-clock true
has "$err" $'^[0-9]+\tns\ttask-clock'

run 0 anypapi stat --json -o report -e page-faults true $'caf\xe9 \xe2\x82\xac \xe2\x82' $'\e[2J'
equal "$err" ""
json "$(<report)" '.command == ["true", "caf\ufffd \u20ac \ufffd\ufffd", "\u001b[2J"]'
run 0 anypapi stat -e page-faults true $'\e[2J'
lacks "$err" $'\e'

# Lists in files, as editors save them.
for end in '\n' '\r\n' '\r'; do
    printf '%b' "\xef\xbb\xbf# faults {$end PAGE-FAULTS:u, # all$end${end}minor-faults:u,$end# end" >list
    run 0 anypapi stat --json -e task-clock -e @list true
    json "$err" '.events | map(.name) == ["task-clock", "PAGE-FAULTS:u", "minor-faults:u"]'
done

printf 'EVENT,TWICE,DERIVED_ADD,page-faults,minor-faults\n' >definitions
run 0 env PAPI_USER_EVENTS_FILE=definitions anypapi stat --json -e TWICE,page-faults,minor-faults true
json "$err" '.events | .[0].value == .[1].value + .[2].value'

# Metrics bring their events, and one that has no value says so.
run 0 anypapi stat --json -M 'half = page-faults / 2, rate = page-faults / elapsed' \
    -M 'never = page-faults / alignment-faults' -M "lacking = $missing + 1" true
json "$err" ".events | map(.name) == [\"page-faults\", \"alignment-faults\", \"$missing\"]"
json "$err" '(.metrics | map(.name) == ["half", "rate", "never", "lacking"]) and
    .metrics[0].value == .events[0].value / 2 and (.metrics[2:] | all(.value == null)) and
    (.metrics[1].value * .elapsed_seconds - .events[0].value | fabs) < 0.001'
run 0 anypapi stat -e task-clock -M ipc -M 'never = 1 / alignment-faults' true
has "$err" '<not available> +never$'
equal "$(grep -cE ' ipc( |$)' <<<"$err")" 1
run 0 anypapi stat -x, -M 'never = 1 / alignment-faults, seven = 7' true
has "$err" '^<not available>,,never,metric,'
has "$err" '^7,,seven,metric,'
run 0 anypapi stat -M 'milliseconds = 1000 * elapsed' true
has "$err" '[0-9] +milliseconds$'

# Real PAPI attaches only where there is a PMU. Elsewhere it must say so, and count nothing.
if can "the PAPI backend" papi; then
    run 0 anypapi stat -b papi --json -e page-faults:u workload pages 5000 child 5000
    json "$err" '.backend == "papi" and (.notes | any(contains("just before"))) and
        (.events[0] | .value >= 10000 or (.value == null and (.reason | contains("PAPI"))))'
fi
run 0 env ANYPAPI_PAPI_LIBRARY=/nonexistent anypapi stat -x, -e PAPI_TOT_INS,page-faults true
between "$(value_of "$err" page-faults)" 1 100000

finish
