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

# For each table, the counters that the commonest presets take together, and those that it lacks.
# Zen has five beside the NMI watchdog. A term that several of the presets have is counted once.
while read -r table identity kind; do
    case $table in
    generic) identity=CentaurHauls-7-3B ;;
    generic-amd) identity=AuthenticAMD-21-2 ;;
    generic-arm) identity=0x410fd410 ;;
    generic-intel) identity=GenuineIntel-6-1A ;;
    arm-neoverse-n2) identity=0x410fd493 ;;
    esac
    run 0 env ANYPAPI_CPU="${identity%..*}" "$BUILD_DIR/tests/encode_presets" \
        < <(printf "${kind:+$kind/}%s${kind:+/}\n" L3_TCM PRF_DM TOT_INS TOT_CYC)
    awk -v table="$table" '$2 == "!" { gsub(/^[a-z_]*\/|\/$/, "", $1); lacks = lacks " " $1; next }
        { for (i = 2; i <= NF; i++) { sub(/\*.*/, "", $i); counters += !seen[$i]++ } }
        END { print table, counters lacks }' <<<"$out"
done >counters < <(awk '$1 == "table" { order[++count] = $2 }
    $1 == "cpus" && !($2 in first) { first[$2] = $3 " " $4 }
    END { for (i = 1; i <= count; i++) print order[i], first[order[i]] }' "$tables")
diff -u - <(LC_ALL=C sort counters) <<'TABLES' || fail "the commonest presets take other counters than listed"
amd-zen1 4 L3_TCM
amd-zen2 5
amd-zen3 5
amd-zen4 5
amd-zen5 5
amd-zen6 5
ampere-one 3 L3_TCM
ampere-one-x 3 L3_TCM
arm-cortex-a53 3 L3_TCM
arm-cortex-a55 4
arm-cortex-a57 2 L3_TCM PRF_DM
arm-cortex-a72 2 L3_TCM PRF_DM
arm-cortex-a76 3 PRF_DM
arm-neoverse-n1 3 PRF_DM
arm-neoverse-n2 3 PRF_DM
arm-neoverse-n2-early 3 PRF_DM
arm-neoverse-n3 4
arm-neoverse-v1 3 PRF_DM
arm-neoverse-v2 3 PRF_DM
arm-neoverse-v3 4
cavium-thunderx2 3 L3_TCM
fujitsu-a64fx 4 L3_TCM
fujitsu-monaka 4
generic 3 L3_TCM
generic-amd 2 L3_TCM PRF_DM
generic-arm 3 L3_TCM
generic-intel 4
ibm-power10 5
ibm-power8 5
ibm-power9 5
intel-alder-lake-e 3 PRF_DM
intel-alder-lake-p 5
intel-arrow-lake-e 3 PRF_DM
intel-arrow-lake-lp 3 PRF_DM
intel-arrow-lake-p 3 PRF_DM
intel-broadwell 4
intel-clearwater-forest 4
intel-emerald-rapids 5
intel-grand-ridge 3 PRF_DM
intel-granite-rapids 5
intel-haswell 4
intel-icelake 5
intel-icelake-server 5
intel-ivy-bridge 4
intel-knights-landing 3 L3_TCM
intel-lunar-lake-e 3 PRF_DM
intel-lunar-lake-p 3 PRF_DM
intel-meteor-lake-e 3 PRF_DM
intel-meteor-lake-p 5
intel-nova-lake-e 3 PRF_DM
intel-nova-lake-p 3 PRF_DM
intel-panther-lake-e 4
intel-panther-lake-p 3 PRF_DM
intel-sandy-bridge 4
intel-sandy-bridge-server 4
intel-sapphire-rapids 5
intel-sierra-forest 3 PRF_DM
intel-skylake 4
intel-skylake-server 4
intel-tiger-lake 5
TABLES

# Bits 16 to 19 of a POWER event name the counter that it needs, and no two of a set may agree.
# This prints the first word of each line whose terms do.
clashes() {
    awk '{ split("", taken)
           for (i = 2; $2 != "!" && i <= NF; i++) {
               code = substr($i, 3, index($i, ":") - 3)
               counter = length(code) > 4 ? substr(code, length(code) - 4, 1) : "0"
               if (counter != "0" && taken[counter]++) print $1 } }'
}
equal "$(clashes <<<'PAIR 0x300fe:0*1 0x40a0:0*1 0x300fa:0*1')" PAIR
for identity in 0x004d0200 0x004e1202 0x00800200; do
    run 0 env ANYPAPI_CPU=$identity "$BUILD_DIR/tests/encode_presets" < <(awk '$1 == "preset" { print $2 }' "$tables")
    has "$out" '^PAPI_TOT_CYC 0x600f4:'
    equal "$(clashes <<<"$out")" ""
    for set in 'L3_TCM|PRF_DM' 'BR_INS|BR_MSP'; do
        equal "$(grep -E "^PAPI_($set|TOT_INS|TOT_CYC) " <<<"$out" | cut -d' ' -f2- | xargs echo "$set" | clashes)" ""
    done
done
run 1 anypapi explain --cpu 0x004e0000 PM_RUN_CYC/cmask=1/
has "$err" 'no term "cmask"'
run 2 anypapi explain --cpu 0x4e cycles
has "$err" 'PVR, as in 0x004e0000'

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
    run 0 anypapi explain --json --pmu skx UOPS_ISSUED.ANY:amt1 L2_RQSTS.MISS:u0x21
    json "$out" '.events | map(.perf.terms[0].attr.config) == ["0x20010e", "0x2124"]'
    # libpfm4 lists these only on the CPUs that have them, which is no reason to call them unknown.
    for name in ix86arch::LLC_REFERENCES rapl::RAPL_ENERGY_GPU; do
        run 1 anypapi explain --cpu 0x410fd0c0 $name
        lacks "$err" 'no event has this name'
    done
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
