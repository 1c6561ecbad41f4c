#!/bin/bash
# "anypapi import", on made-up tables in the layouts of Intel's and of perf's.
# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
use_built_command
cp -r "$SOURCE_DIR/tests/command/tables/"{intel,perf} . && chmod -R u+w .
old=intel/OLD/events/old_core.json

# The sections and each event's code, on one line.
codes() { awk -F, '$1 == "CPU" { print $2 } $1 == "EVENT" { print $2 "=" $4 }' <<<"$out" | xargs; }

# refused REGEX ARGUMENT...
refused() {
    run 1 anypapi import "${@:2}"
    has "$err" "$1"
    equal "$out" ""
}

run 0 anypapi import --cpu GenuineIntel-6-55-1 intel
from_tree=$out
equal "$(codes)" "GenuineIntel-6-55-0 GenuineIntel-6-55-1 DEMO.EXTENDED=r31000000242 \
DEMO.FILTERED=r10a4015e DEMO.FRONT_END=r1c6/config1=0x400106/ \
DEMO.OFFCORE=r1b7/config1=0x3fbc000491/ INST_RETIRED.ANY=rc0 L2_RQSTS.PF_MISS=r7724"
for report in "$out" "$err"; do
    has "$report" 'eft out DEMO.NEW_FIELD: .*Polarity'
    has "$report" 'eft out DEMO.OTHER_REGISTER: .*0x3e0'
    has "$report" 'eft out FUTURE.FIXED: .*fixed counter'
    has "$report" 'eft out DEMO:request=ANY: .*name'
done
has "$err" 'defined 6 of the 10 events'

# A file, its folder, the mapfile, a flat copy and a copy saved on Windows are all the same table.
mkdir flat windows
cp intel/mapfile.csv "$old" flat
for file in flat/*; do { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$file"; } >"windows/${file#flat/}"; done
for paths in "$old" "$old $old" intel/mapfile.csv flat windows; do
    # shellcheck disable=SC2086 # one holds two paths
    run 0 anypapi import --cpu genuineintel-6-55-1 $paths
    equal "$out" "$from_tree"
done

lacks "$err" 'no mapfile.csv'

run 0 anypapi import --cpu GenuineIntel-6-97 intel
equal "$(codes)" "GenuineIntel-6-97/cpu_atom DEMO.BOTH=r171 GenuineIntel-6-97/cpu_core DEMO.BOTH=r29c"
run 0 anypapi import --cpu GenuineIntel-6-9A/cpu_core perf
equal "$(codes)" "GenuineIntel-6-9A/cpu_core CPU_CLK_UNHALTED.THREAD=r3c DEMO.BOTH=r1000000029c"
run 0 anypapi import --cpu AuthenticAMD-26-2 perf
equal "$(codes)" "AuthenticAMD-26-2 demo_ops.wide=r100001ea0 demo_pipes.all=rf00"
has "$err" '1 of other units, and 1 metrics'
for path in perf perf/arch/arm64/arm/core perf/arch/arm64/arm/core/events.json; do
    run 0 anypapi import --cpu 0x413fd0c1 $path
    equal "$(codes)" "0x410fd0c0 DEMO_COMMON=r4005 DEMO_OWN=r108"
    has "$out" 'DEMO_COMMON.*"From the architecture"'
done

# Tables for another CPU.
cp "$old" intel/MIX/events/big_core.json perf/arch/x86/zen/core.json perf/arch/arm64/arm/core/events.json .
run 0 anypapi import --cpu GenuineIntel-6-8F old_core.json
has "$err" 'no mapfile.csv says whose table old_core.json is.*GenuineIntel-6-8F'
refused 'old_core.json is a table for GenuineIntel-6-55-\[01\].*mapfile.csv:2' --cpu GenuineIntel-6-97 "$old"
refused 'old_core.json: entry 1 .*another vendor' --cpu AuthenticAMD-26-2 old_core.json
refused 'core.json: entry 1 \(demo_ops.wide\): EventCode is too big' --cpu GenuineIntel-6-8F core.json
refused 'events.json: entry 1: ArchStdEvent belongs' --cpu GenuineIntel-6-8F events.json
refused 'events.json: entry 1: there is no standard event' --cpu 0x410fd0c0 events.json
refused 'big_core.json: entry 1 .*several kinds of core' --cpu GenuineIntel-6-97 big_core.json
refused 'mapfile.csv has no table for GenuineIntel-6-8F' --cpu GenuineIntel-6-8F intel
refused 'mapfile.csv:2: .*depends on its stepping' --cpu GenuineIntel-6-55 intel
refused 'mapfile.csv:4: cannot read .*absent_core.json' --cpu GenuineIntel-6-55-7 intel

# A bad table, even after a good one, leaves no output.
while IFS='|' read -r table problem; do
    printf '%b' "$table" >bad.json
    refused "bad.json$problem" --cpu GenuineIntel-6-8F old_core.json bad.json
done <<'END'
[{"EventName": "A",\n "EventCode": }]|:2:15: it is not JSON
|:1:0: it is not JSON
{"name": "a package"}|: it is no table of events
[1]|: entry 1: it has no EventName
[{"EventName": "A", "EventCode": "1"}, {"EventName": "B", "EventCode": "0xZZ"}]|: entry 2 \(B\): EventCode is no number
[{"EventName": "A", "EventCode": "1", "CounterMask": "256"}]|: entry 1 \(A\): CounterMask is too big
[{"EventName": "A"}]|: entry 1 \(A\): it has no EventCode
[{"EventName": "A", "EventCode": "1", "Unit": "CHA"}]|: it has no events of the cores
[{"EventName": "demo.offcore", "EventCode": "1"}]|: entry 1 \(demo.offcore\)
END
echo 'GenuineIntel-6-(55,V1,old_core.json,core' >>flat/mapfile.csv
refused 'flat/mapfile.csv:7: .*no pattern' --cpu GenuineIntel-6-55-1 flat
refused 'cannot read absent' --cpu GenuineIntel-6-8F absent
run 2 anypapi import --cpu skylake intel
has "$err" 'GenuineIntel-6-CF'
run 2 anypapi import

# The definitions apply to their CPU alone, take modifiers, and win over libpfm4's names.
export PAPI_USER_EVENTS_FILE=$PWD/definitions
echo "$from_tree" >definitions
run 0 env ANYPAPI_CPU=GenuineIntel-6-55-0 LIBPFM_FORCE_PMU=skx anypapi explain --json \
    demo.offcore:k L2_RQSTS:PF_MISS
json "$out" '.events[0].perf.terms[0] | .domain == ["kernel"] and
    (.attr | .type == 4 and .config == "0x1b7" and .config1 == "0x3fbc000491")'
json "$out" '.events[1] | .perf.terms[0].attr.config == "0x7724" and
    .description == "A \u0027made-up\u0027 mask, unlike libpfm4\u0027s"'
run 1 env ANYPAPI_CPU=GenuineIntel-6-55-7 anypapi explain demo.offcore
has "$err" 'definitions:[0-9]+ defines it, but line 2 .*another machine'

# PAPI reads the same file, and must have nothing to say about it.
if can "PAPI beside imported definitions" papi; then
    run 0 anypapi stat -b papi -x, -o counts -e page-faults true
    equal "$err" ""
fi

# Without --cpu, the definitions are for this machine.
if can "this machine's own import" no-hybrid; then
    echo '[{"EventName": "DEMO_HERE", "EventCode": "0x11"}]' >here.json
    run 0 anypapi import here.json
    echo "$out" >definitions
    run 0 anypapi explain --json demo_here
    json "$out" '.events[0].perf.terms[0].attr.config == "0x11"'
fi

finish
