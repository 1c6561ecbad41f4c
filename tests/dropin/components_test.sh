#!/bin/bash
# The installed PAPI's components do through the drop-in what they do in PAPI.
# shellcheck source=tests/dropin/common.sh
. "$SOURCE_DIR/tests/dropin/common.sh"

# libsde leaks, and calls the allocator from its signal handler.
needs papi-headers libsde no-sanitizer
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

if can "an event that cannot see the program's calls" papi-appio; then
    expect 'Failed adding' "$prefix/bin/papi_command_line" appio:::READ_CALLS
    grep -q LD_PRELOAD output || fail "the refusal gives no remedy"
fi
