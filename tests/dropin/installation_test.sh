#!/bin/bash
# What tools expect of a whole installation of PAPI: its libpfm4, its file, and its scripts.
# shellcheck source=tests/dropin/common.sh
. "$SOURCE_DIR/tests/dropin/common.sh"

needs counting
export ANYPAPI_BACKEND=perf
link=(-I"$prefix/include" -L"$prefix/lib" "-Wl,-rpath,$prefix/lib")

[ -f "$prefix/include/perfmon/pfmlib_perf_event.h" ] || fail "the prefix lacks libpfm4's headers"
[ -f "$prefix/lib/libpfm.so" ] || [ -f "$prefix/lib/libpfm.a" ] || fail "the prefix lacks libpfm4"

# libpfm4 is ready for a program that calls it, and is left alone in one that only links it.
echo '#include <papi.h>
int main(void) { return PAPI_library_init(PAPI_VER_CURRENT) < 0; }' >idle.c
check_libpfm() {
    "${cc[@]}" "${link[@]}" "$here/libpfm_user.c" "$@" -o sampler
    expect 'MINOR-FAULTS: success' ./sampler perf::MINOR-FAULTS
    "${cc[@]}" "${link[@]}" idle.c "$@" -o idle
    LIBPFM_DEBUG=1 ./sampler perf::MINOR-FAULTS >called 2>&1
    LIBPFM_DEBUG=1 ./idle >linked 2>&1
    [ "$(wc -l <called)" -gt 1 ] || fail "libpfm4 does not say that it starts"
    [ ! -s linked ] || fail "libpfm4 starts for a program that does not call it: $*"
}
if can "the archive" static libpfm-archive; then check_libpfm "$prefix/lib/libpapi.a"; fi
check_libpfm -Wl,--no-as-needed -lpapi -lpfm

if can "the output writer" python3 jq jansson; then
    echo '#include <papi.h>
    int main(void) { for (int i = 0; i < 3; i++) { PAPI_hl_region_begin("a \"b\""); PAPI_hl_read("a \"b\"");
        PAPI_hl_region_end("a \"b\""); } return 0; }' >regions.c
    "${cc[@]}" "${link[@]}" regions.c -lpapi -o regions
    # No event of these can be counted, so the default ones are.
    for rank in 0 1; do
        expect 'default ones' env PAPI_EVENTS=PAPI_NO_SUCH,nonsense PMI_RANK=$rank ./regions
        mkdir -p run && mv papi_hl_output/* run
    done
    written() {
        "$prefix/bin/papi_hl_output_writer.py" "${@:3}" >printed
        cmp printed "$1"
        jq -e "$2" printed >/dev/null || { cat printed; fail "the writer's ${*:3} is not $2"; }
    }
    written papi_sum.json '.["a \"b\""] | .["Region count"] == 6 and .["Number of ranks"] == 2 and
        has("CPU time in s")' --source_dir run
    total=$(jq '[.threads[].regions[]["perf::TASK-CLOCK"].region_value | tonumber] | add' run/rank_000001.json)
    written papi_sum.json ".[] | .region_count == 3 and .[\"perf::TASK-CLOCK\"].total == $total" \
        --source_file=run/rank_000001.json --notation raw
    written papi.json '.ranks["1"].threads["0"].regions["2"]["Real time in s"] | has("read_1")' \
        --source_dir run --type detail
    ! "$prefix/bin/papi_hl_output_writer.py" --source_dir absent 2>/dev/null || fail "the writer takes no files"
fi

can "a binding that opens libpapi" no-sanitizer system-libc || exit 0
have x86_64 || can "a binding that opens libpapi" aarch64 || exit 0
mkdir site
echo 'int PAPI_stop(void) { return -1; } int PAPI_library_init(void) { return -1; }' >old.c
"${cc[@]}" -w -shared -fPIC old.c -o site/libpapi.so.6.0.0.1
echo 'int plugin;' | "${cc[@]}" -shared -fPIC -x c - -o site/plugin.so
"${cc[@]}" -I"$prefix/include" "$here/binding.c" -ldl -Wl,--enable-new-dtags,-rpath,"$PWD/site" -o binding
! ./binding site/libpapi.so.6.0.0.1 || fail "the stand-in for PAPI counts"
expect '^counted [1-9]' "$anypapi" run ./binding site/libpapi.so.6.0.0.1
cp site/libpapi.so.6.0.0.1 site/libpapi-1a2b3c4d.so.6.0
expect '^counted [1-9]' "$anypapi" run ./binding site/libpapi-1a2b3c4d.so.6.0
expect 'absent/libpapi.so' "$anypapi" run ./binding absent/libpapi.so
# Other libraries are still found on the run path of whoever opens them.
expect '^no PAPI' "$anypapi" run ./binding plugin.so
