#!/bin/bash
# Tables and names on CPUs that libpfm4 may not know, with qemu-user faking the CPUID instruction.
# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
needs x86_64 qemu-x86_64 no-sanitizer no-hybrid
unset ANYPAPI_CPU LIBPFM_FORCE_PMU PAPI_USER_EVENTS_FILE

# encode_on VENDOR FAMILY MODEL NAME...
encode_on() {
    run 0 "$BUILD_DIR/libtool" --mode=execute qemu-x86_64 -cpu "max,vendor=$1,family=$2,model=$3" \
        "$BUILD_DIR/tests/encode_presets" < <(printf '%s\n' "${@:4}")
}

# has_presets TITLE LEAST VENDOR FAMILY MODEL NEEDED...: those from generic events do not count.
has_presets() {
    local presets needed count
    mapfile -t presets < <(awk '/^PAPI_/ { print $1 }' "$SOURCE_DIR/lib/names/presets/catalogue.tsv")
    encode_on "$3" "$4" "$5" "${presets[@]}"
    count=$(grep -c '^PAPI_[A-Z0-9_]* 0x' <<<"$out")
    echo "$1: $count presets"
    between "$count" "$2" ${#presets[@]}
    for needed in L3_TCM "${@:6}"; do
        has "$out" "^PAPI_$needed 0x"
    done
}

has_presets "Emerald Rapids" 65 GenuineIntel 6 207 PRF_DM DP_OPS
has_presets "Granite Rapids" 65 GenuineIntel 6 173 PRF_DM DP_OPS
has_presets "Sierra Forest" 35 GenuineIntel 6 175 DP_OPS
has "$out" '^PAPI_L1_DCM 0x40d1:0\*1$'
has_presets "Clearwater Forest" 50 GenuineIntel 6 221 PRF_DM DP_OPS
has "$out" '^PAPI_BR_CN 0x7c4:0\*1$'
has_presets "Sandy Bridge" 65 GenuineIntel 6 42 PRF_DM DP_OPS
has "$out" '^PAPI_L3_LDM 0x2d4:0\*1$'
has_presets Bergamo 60 AuthenticAMD 25 160 PRF_DM
has_presets "Ryzen 7000" 60 AuthenticAMD 25 97 PRF_DM
has_presets "Zen 5 servers" 55 AuthenticAMD 26 2 PRF_DM DP_OPS
has_presets "Zen 5 desktops" 55 AuthenticAMD 26 68 PRF_DM DP_OPS
has "$out" '^PAPI_DP_OPS 0x8f03:0\*1 0xaf03:0\*1$'
has_presets "Zen 6" 55 AuthenticAMD 26 80 PRF_DM DP_OPS L3_ICM

# The names that tutorials use, also on CPUs that are too new to have a table.
for model in 207 254; do
    encode_on GenuineIntel 6 $model inst_retired.any:u CPU_CLK_UNHALTED:THREAD cpu_clk_unhalted.ref_tsc
    equal "$(cut -d' ' -f2 <<<"$out" | xargs)" '0xc0:0*1 0x3c:0*1 0x300:0*1'
done
encode_on AuthenticAMD 26 2 ex_ret_instr ls_not_halted_cyc:k ls_not_halted_p0_cyc.p0_freq_cyc \
    ex_ret_ops:c=2:i=1
equal "$(cut -d' ' -f2 <<<"$out" | xargs)" '0xc0:0*1 0x76:0*1 0x100000120:0*1 0x28000c1:0*1'

# A model that nobody has described must not get the table of another in its family.
encode_on AuthenticAMD 26 48 ex_ret_instr PAPI_DP_OPS
has "$out" '^ex_ret_instr 0xc0:'
has "$out" '^PAPI_DP_OPS ! this CPU has no table'

finish
