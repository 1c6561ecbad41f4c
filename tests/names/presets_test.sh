#!/bin/bash
# The preset tables against libpfm4 and PAPI, their page in the docs, and the checks on them.
# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
cd "$scratch" || exit
unset ANYPAPI_CPU
names=$SOURCE_DIR/lib/names
tables=$BUILD_DIR/lib/names/preset_tables.tsv
encode=$BUILD_DIR/tests/encode_presets

"$SOURCE_DIR/scripts/preset-coverage" | diff -u "$SOURCE_DIR/docs/presets.md" - ||
    fail "run: scripts/preset-coverage >docs/presets.md"
equal "$(grep -c '^table' "$tables")" "$(find "$names/presets" -name '*.presets' | wc -l)"
equal "$(grep -v $'\tgeneric' "$tables" | grep -cE '^entry.*\sPAPI_(L3_TCM|PRF_DM)\s')" \
    $((2 * $(grep -v $'\tgeneric' "$tables" | grep -c '^table')))
equal "$(grep '^cpus' "$tables" | cut -f 3,4 | sort | uniq -d)" ""

# The tables give their reasons only for the versions of PAPI and libpfm4 that CI names.
if can "the comparison with PAPI" reference-papi; then
    theirs=$(find "$REFERENCE_PAPI/share/papi" -name papi_events.csv -print -quit)
    ours='intel|amd'
    have x86_64 || ours='arm|ampere|cavium|fujitsu'
    grep -E "^[a-z]+\s($ours)-" "$tables" >these
    run 0 "$SOURCE_DIR/tests/names/check-presets" "$encode" "$theirs" these
    echo "$out"
    grep -E '^[a-z]+\s(intel-sapphire-rapids|arm-neoverse-n1)\s' these |
        sed -E 's/(INST_RETIRED(.ANY_P)?\s0x)/\11/' >wrong
    run 1 "$SOURCE_DIR/tests/names/check-presets" "$encode" /dev/null wrong
    has "$out" '^FAIL .* INST_RETIRED.* is 0x1.*, and in libpfm4'
fi

# refused LINES MESSAGE: the build stops at a table with these lines.
refused() {
    printf 'family Test\n%b\n' "$1" >test.presets
    run 1 awk -f "$names/flatten-presets.awk" "$names/presets/catalogue.tsv" test.presets
    has "$err" "$2"
}
refused 'PAPI_TOT_CYC = TICKS\n    exact' '^test.presets:2: test has no event TICKS'
refused 'PAPI_TOT_CYC = TICKS\nevent TICKS 0x1' 'needs one of exact and approximate'
refused 'event TICKS 17' '^test.presets:2: expected: event NAME CONFIG'
refused 'extends absent' 'absent, which is no table'
refused 'extends test' 'extends itself'
refused 'cpus GenuineIntel-6-cf' "no CPU's identity"
refused 'topdown slots = 4 * cycles' 'lacks the top-down part frontend-bound'

if can "the comparison with a vendor's list" jq; then
    # A list for Neoverse V3, made from our own table.
    mkdir -p list/v3
    echo '0x00000000410fd840,v1,v3,core' >list/mapfile.csv
    grep $'^event\tarm-neoverse-v3\t' "$tables" |
        jq -Rn '[inputs | split("\t") | {EventName: .[2], EventCode: .[3]}]' >list/v3/all.json
    run 0 "$SOURCE_DIR/scripts/check-encodings" -t arm-neoverse-v3 list
    has "$out" '^arm-neoverse-v3 and v3: [1-9][0-9] the same, 0 differ'
    sed -i 's/"0x37"/"0x38"/; s/"EXC_FIQ"/"OTHER"/' list/v3/all.json
    run 1 "$SOURCE_DIR/scripts/check-encodings" -t arm-neoverse-v3 list
    has "$out" '^FAIL arm-neoverse-v3: LL_CACHE_MISS_RD is 0x37 0x0, and in list/v3 0x38 0x0$'
    has "$out" '^FAIL arm-neoverse-v3: EXC_FIQ .* unlisted$'
    run 1 "$SOURCE_DIR/scripts/check-encodings" -t amd list
fi

# A CPU that has no table, and that libpfm4 does not know either.
export ANYPAPI_CPU=CentaurHauls-7-3B
LIBPFM_DISABLED_PMUS=$(awk '$1 == "pmu" { printf "%s,", $3 }' "$tables")ix86arch
export LIBPFM_DISABLED_PMUS
run 0 "$encode" < <(awk -F'\t' '$1 == "entry" && $2 == "generic" && $4 != "" { print $3 }' "$tables")
has "$out" '^PAPI_TOT_INS generic0x1:0\*1$'
lacks "$out" ' ! '
! can "counting on a CPU without a table" counting ||
    run 0 env ANYPAPI_BACKEND=auto "$BUILD_DIR/tests/backends/contract_suite" touched_pages_count_as_faults

finish
