#!/bin/bash
# The installed PAPI's components do through the drop-in what they do in PAPI.
# shellcheck source=tests/dropin/common.sh
. "$SOURCE_DIR/tests/dropin/common.sh"

# libsde leaks, and calls the allocator from its signal handler.
needs reference-papi papi-sde no-sanitizer
"${cc[@]}" "$here/components.c" -lpapi -lsde -o for_papi
timeout 60 ./for_papi >theirs
grep -qx 'written: 77 51, read: 77 41' theirs || fail "the write did not work in PAPI itself"
grep -qx 'overflows: 9, vector 2' theirs || fail "PAPI itself did not overflow"
timeout 60 "$anypapi" run ./for_papi | diff theirs -

if can "the archive" static; then
    # libsde and PAPI find each other's functions only if the program exports those that it holds.
    "${cc[@]}" -I"$prefix/include" -c "$here/components.c"
    for libsde in -lsde '-Wl,-u,sde_ti_read_counter -l:libsde.a'; do
        # shellcheck disable=SC2086 # one or two words
        "${cc[@]}" -rdynamic components.o "$prefix/lib/libpapi.a" $libsde -lpfm -o archived
        timeout 60 ./archived | diff theirs -
    done
    "${cc[@]}" components.o "$prefix/lib/libpapi.a" -l:libsde.a -lpfm -o archived
    expect '^add sde:::DEMO::KNOB: -7$' timeout 60 ./archived
fi

# Few builds of PAPI have appio, so sde passes for it.
"${cc[@]}" -shared -fPIC -D_GNU_SOURCE "$here/renamed_sde.c" -Wl,--no-as-needed -lpapi -o renamed.so
expect 'Not counted.*replaces read.*LD_PRELOAD' env LD_PRELOAD=libsde.so \
    ANYPAPI_PAPI_LIBRARY="$PWD/renamed.so" "$anypapi" stat -b papi -e sde:::DEMO::KNOB true

# A library's hook registers its events for the listing, also when a program that uses it is named.
echo '#include <sde_lib.h>
papi_handle_t papi_sde_hook_list_events(papi_sde_fptr_struct_t *sde) {
    static long long steps;
    papi_handle_t handle = sde->init("HOOKED");
    sde->register_counter(handle, "STEPS", PAPI_SDE_RO, PAPI_SDE_long_long, &steps);
    return handle;
}' | "${cc[@]}" -shared -fPIC -x c - -o libhooked.so
echo 'int main(void) { return 0; }' | "${cc[@]}" -x c - -x none -Wl,--no-as-needed "$PWD/libhooked.so" -o hooked
for file in libhooked.so hooked; do
    expect 'sde:::HOOKED::STEPS' "$prefix/bin/papi_native_avail" -sde "$file" -i HOOKED
done
