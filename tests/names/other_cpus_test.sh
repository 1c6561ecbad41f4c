#!/bin/bash
# "explain --cpu" for every table, and metrics whose formulas depend on the CPU.
# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
use_built_command
unset ANYPAPI_CPU LIBPFM_FORCE_PMU
tables=$BUILD_DIR/lib/names/preset_tables.tsv

# Each event of each table resolves to its encoding, by its vendor's name and with a modifier.
while read -r table identity; do
    awk -F'\t' -v table="$table" '$1 == "event" && $2 == table && !$7 {
        print $3 ":k", $4 ":" ($5 == "0x0" ? 0 : $5) "*" }' "$tables" >expected
    run 0 env ANYPAPI_CPU="$identity" "$BUILD_DIR/tests/encode_presets" < <(cut -d' ' -f1 expected)
    equal "$(paste -d' ' expected - <<<"$out" | awk '{ line = $0; sub(/^[^ ]* [^ ]*/, "", line) }
        !index(line, " " $2) { print $1 }')" ""
done < <(awk '$1 == "cpus" && $2 !~ /^generic/ && !seen[$2]++ { sub(/\.\..*/, "", $3); print $2, $3 }' "$tables")

run 0 anypapi explain --json --cpu genuineintel-6-cf-2 PAPI_L3_TCM PAPI_L3_STM inst_retired.any:k
json "$out" '.cpu == "genuineintel-6-cf-2" and .preset_table == "Intel Emerald Rapids" and
    (.events | all(.here == null and .papi.defined == null))'
json "$out" '.events[0] | .approximate and .perf.terms[0].attr.config == "0x412e"'
json "$out" '.events[1].perf_stat == "cpu/config=0x12a,config1=0x3f3fc00002/u" or '"$(truth_of hybrid)"
json "$out" '.events[2].perf.terms[0].attr | .config == "0xc0" and .exclude_user'
run 0 anypapi explain --cpu 0x00000000411fd841 PAPI_PRF_DM cpu_cycles
has "$out" '^Presets for .*: Arm Neoverse V3$'
has "$out" 'config=0x8146 '
run 0 anypapi explain --json --cpu GenuineIntel-6-97 PAPI_L1_DCM PAPI_TOT_CYC
json "$out" '.events[0].perf_stat == "cpu_atom/config=0x8d1/u,cpu_core/config=0x151/u"'
json "$out" '.events[1].perf.terms | length == 1'
run 0 anypapi explain --json --cpu GenuineIntel-6-3F PAPI_L2_ICH PAPI_PRF_DM
json "$out" '.events | map(.perf.terms[0].attr.config) == ["0xc424", "0x3024"]'
run 0 anypapi explain --json --cpu 0x410fd410 PAPI_BR_MSP PAPI_L1_DCA
json "$out" '.events[0].approximate and .events[1].formula == "L1-dcache-loads"'
# The vendors' descriptions of these events differ from the presets' meanings.
for pair in 0x410fd8e0:{BR_INS,TOT_IIS} 0x410fd050:{TOT_IIS,LD_INS} GenuineIntel-6-{55,CF}:LD_INS; do
    run 0 anypapi explain --json --cpu "${pair%:*}" "${pair#*:}"
    json "$out" '.events[0].approximate'
done
run 1 anypapi explain --cpu 0x410fd080 RETIRED_INSTRUCTIONS INST_RETIRED.ANY_P
run 2 anypapi explain --cpu skylake cycles
has "$err" 'GenuineIntel-6-CF'
run 2 anypapi explain --cpu GenuineIntel-6-CF --pmu skx cycles
run 1 env ANYPAPI_CPU=skylake ANYPAPI_PAPI_LIBRARY=absent anypapi explain PAPI_TOT_CYC
has "$err" 'in ANYPAPI_CPU, "skylake" is no'

if can "libpfm4's names for Intel" x86_64; then
    run 0 anypapi explain --json --cpu GenuineIntel-6-55 L2_RQSTS:MISS
    json "$out" '.events[0].perf.terms[0].attr.config == "0x3f24"'
    run 0 anypapi explain --json --pmu skx PAPI_L3_TCM
    json "$out" '.events[0].papi.defined != false'

    # Where libpfm4 reads e as edges and I as inverted, an event of our table takes them so too.
    run 0 anypapi explain --json --pmu skx CYCLE_ACTIVITY:STALLS_MEM_ANY:{e,I:k}
    json "$out" '.events | map(.perf.terms[0].attr.config) == ["0x140414a3", "0x148014a3"]'
    json "$out" '.events[0].formula == "CYCLE_ACTIVITY:STALLS_MEM_ANY:e"'
    echo EVENT,CYCLE_ACTIVITY.STALLS_MEM_ANY,NOT_DERIVED,r140014a4 >definitions
    run 0 env PAPI_USER_EVENTS_FILE=definitions \
        anypapi explain --json --pmu skx CYCLE_ACTIVITY:STALLS_MEM_ANY:I
    json "$out" '.events[0].perf.terms[0].attr.config == "0x148014a4"'

    # The vendor's names are suggested also where libpfm4 has other ones for the same events.
    run 1 anypapi explain --pmu amd64_fam19h_zen3 ex_ret_instrs
    has "$err" 'Did you mean "ex_ret_instr"'
    # And where the event before the dot is one that libpfm4 has for other CPUs.
    run 1 anypapi explain --cpu GenuineIntel-6-CF longest_lat_cache.mis
    has "$err" 'Did you mean "LONGEST_LAT_CACHE.MISS"'
fi

# x86's filters go by the CPU that is asked about, and not by this one.
run 1 anypapi explain --cpu 0x410fd0c0 inst_retired/cmask=1/ INST_RETIRED:c=1
equal "$(grep -c 'no term "cmask"' <<<"$err")" 2
run 1 anypapi explain --cpu AuthenticAMD-26-2 ex_ret_ops:t
has "$err" 'no term "any"'
run 0 anypapi explain --json --cpu GenuineIntel-6-CF uops_issued.any:c=2
json "$out" '.events[0].perf.terms[0].attr.config == "0x20001ae"'

# One kind of core can be asked about, though this machine has no PMU of that name.
run 0 anypapi explain --json --cpu GenuineIntel-6-97 cpu_core/PAPI_DP_OPS/ cpu_atom/uops_issued.any/k
json "$out" '.events[0].perf.terms | map(.weight) == [1, 2, 4]'
json "$out" '.events[1].perf_stat == "cpu_atom/config=0xe/k"'
run 0 anypapi explain --json --cpu GenuineIntel-6-97 cpu_atom/cycles/ uops_issued.any:c=2
json "$out" '.events | map(.perf_stat) ==
    ["cpu_atom/cycles/u", "cpu_atom/config=0x200000e/u,cpu_core/config=0x20001ae/u"]'
run 1 anypapi explain --cpu GenuineIntel-6-97 cpu_core/PAPI_L1_TCM,cmask=1/
has "$err" 'only a single counter'
run 1 anypapi explain --cpu GenuineIntel-6-97 cpu_atom/PAPI_DP_OPS/
has "$err" 'no event measures it on .* E-core'

run 0 anypapi explain --json --cpu AuthenticAMD-26-2 topdown flops
json "$out" '.events == [] and (.metrics[0].values | map(.name) ==
    ["frontend-bound", "bad-speculation", "backend-bound", "retiring"])'
json "$out" '.metrics[0].values[3].formula == "100 * ex_ret_ops / (8 * ls_not_halted_cyc)"'
json "$out" '.metrics[1].values[0].formula == "PAPI_FP_OPS / elapsed"'
run 0 anypapi explain --cpu 0x410fd492 frontend-bound
has "$out" 'STALL_SLOT_FRONTEND - CPU_CYCLES'
run 0 anypapi explain --cpu 0x410fd493 frontend-bound
lacks "$out" 'STALL_SLOT_FRONTEND - CPU_CYCLES'
run 1 anypapi explain --cpu 0x410fd0c0 topdown
has "$err" 'no top-down formulas for Arm Neoverse N1'
run 0 env ANYPAPI_CPU=0x410fd0c0 anypapi list --all --json topdown
json "$out" '.metrics | length == 1 and (.[0] | (.available | not) and (.reason | test("Neoverse N1")))'
run 0 anypapi list --all 'flop?'
has "$out" '^  flops .*per second'

# A result file keeps the formula of the CPU that wrote it. Neoverse V2 has 8 slots, and V3 10.
jq '.events = [.events[0] + {name: "STALL_SLOT_BACKEND"}, .events[0] + {name: "CPU_CYCLES"}] |
    .metrics = [{name: "backend-bound", formula: "100 * STALL_SLOT_BACKEND / (8 * CPU_CYCLES)",
                 unit: "%", builtin: true}] |
    .threads[].regions[].counts = [{inclusive: 200, self: 200, min: 200, max: 200},
                                   {inclusive: 100, self: 100, min: 100, max: 100}]' \
    "$SOURCE_DIR/tests/regions/version1.json" >elsewhere.json
for cpu in 0x410fd840 0x410fd0c0; do
    run 0 env ANYPAPI_CPU=$cpu anypapi report elsewhere.json
    has "$out" 'backend-bound'
    has "$out" ' 25(\.0+)? ?%'
done

finish
