#!/bin/bash
# The ways onto the drop-in: rebuilding against its prefix, and running an existing binary on it.
# shellcheck source=tests/dropin/common.sh
. "$SOURCE_DIR/tests/dropin/common.sh"

needs counting

counted='through anypapi: counted'
status_of() { "$@" >/dev/null 2>&1 && echo 0 || echo $?; }

[ "$("$anypapi" prefix)" -ef "$prefix" ] || fail "anypapi prefix names another directory"
expect '^PAPI Version: 7\.2\.0\.0$' "$prefix/bin/papi_version"
expect '^PAPI_L1_DCM +0x80000000 +(Yes|No) ' "$prefix/bin/papi_avail"
expect '^Event name: +page-faults$' "$prefix/bin/papi_avail" -e page-faults

read -ra flags <<<"$(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs papi)"
"${cc[@]}" -std=c89 -Wall -Wextra -Werror "$here/program.c" "${flags[@]}" -o rebuilt
expect "$counted" ./rebuilt
[ "$(grep -c 'after init' output)" = 1 ] || fail "PAPI_library_init loaded PAPI"
! can "loading PAPI for a preset" papi ||
    [ "$(grep -c 'after a preset' output)" = 2 ] || fail "a preset did not load PAPI"

if can "the archive" static; then
    for libraries in -lpfm '' '-static -lpfm'; do
        [ -n "$libraries" ] || can "the archive alone" libpfm-archive || continue
        # shellcheck disable=SC2086 # none or several words
        "${cc[@]}" -I"$prefix/include" "$here/program.c" "$prefix/lib/libpapi.a" $libraries -o archived
        expect "$counted" ./archived
    done
    if can "a project that prefers the archive" cmake libpfm-archive; then
        cmake -S "$here/archive" -B project -DPAPI_PREFIX="$prefix" >cmake.log
        expect 'Built target on_library' cmake --build project
        expect "$counted" project/on_archive
        expect "$counted" project/on_library
        # libpfm4 prints this through the stream that the archive gives it.
        expect 'PMU' env LIBPFM_VERBOSE=1 LIBPFM_DEBUG=1 project/on_library
        [[ $(readelf -d project/on_archive project/libembedding.so) != *@(libpapi|libpfm)* ]] ||
            fail "the project did not use the archive alone"
    fi
fi

if can Fortran gfortran no-sanitizer; then
    for header in -DFPAPI '-DHEADER="f77papi.h"' '-DHEADER="f90papi.h"'; do
        gfortran "$header" "$here/program.F" "${flags[@]}" -o fortran
        expect counted ./fortran
    done
fi

# Programs that ask for each version's file, with an rpath to a library that is not the drop-in.
mkdir old
nm -u rebuilt | awk '/PAPI_/ { print "int " $2 "(void) { return -1; }" }' >old.c
for version in 5 5.7 6.0 7.0 7.1 7.2 7.3; do
    rm -f old/*
    "${cc[@]}" -w -shared -fPIC -Wl,-soname,libpapi.so.$version old.c -o old/libpapi.so.$version
    "${cc[@]}" -I"$prefix/include" "$here/program.c" old/libpapi.so.$version \
        -Wl,--disable-new-dtags,-rpath,"$PWD/old" -o linked
    [ "$(status_of ./linked)" = 1 ] || fail "the stand-in for PAPI $version is not in use"
    expect "$counted" "$anypapi" run -- ./linked
    rm old/*
    expect "$counted" "$anypapi" run -b perf ./linked
    expect "$counted" env LD_LIBRARY_PATH="$prefix/lib" ./linked
done

[ "$(status_of "$anypapi" run -- ./absent)" = 127 ]
[ "$(status_of "$anypapi" run -- ./old.c)" = 126 ]
[ "$(status_of "$anypapi" run -b neither ./linked)" = 2 ]
[ "$(status_of "$anypapi" run)" = 2 ]

# A sanitizer's runtime has to be in the program, and what follows was built without ours.
can "programs built without our flags" no-sanitizer system-libc || exit 0
[ "$(status_of "$anypapi" run sh -c 'exit 42')" = 42 ]
expect "$counted" "$anypapi" run sh -c ./linked
can "programs built for PAPI" papi papi-headers || exit 0

# PAPI's calls to itself must not come back to the drop-in.
for sanitizer in '' -fsanitize=address; do
    [ -z "$sanitizer" ] || can "a program under AddressSanitizer" asan-runtime || continue
    "${cc[@]}" $sanitizer "$here/program.c" -lpapi -o for_papi
    expect "$counted" env ASAN_OPTIONS=detect_leaks=0 "$anypapi" run -b papi ./for_papi
done

can "PAPI's own utilities" reference-papi || exit 0
expect 'Of 108 possible events' "$anypapi" run papi_avail
expect 'perf::PERF_COUNT_HW_CACHE_L1D' "$anypapi" run papi_native_avail
expect 'page-faults :[[:space:]]+[0-9]+' "$anypapi" run papi_command_line page-faults
expect 'through anypapi' "$anypapi" run papi_component_avail
expect 'Cache Information' "$anypapi" run papi_mem_info
