#!/bin/bash
# A process has one runtime, in libanypapi, and the drop-in and the command use that of their release.
# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
needs shared
cd "$scratch" || exit
library=$BUILD_DIR/lib/.libs/libanypapi.so.0
dropin=$BUILD_DIR/papi/lib/libpapi.so.7.2
command=$BUILD_DIR/tools/.libs/anypapi

if can "both APIs in one program" counting; then
    run 0 env ANYPAPI_BACKEND=perf ANYPAPI_EVENTS=page-faults PAPI_EVENTS=page-faults ANYPAPI_OUTPUT=ours \
        "$BUILD_DIR/tests/host_program/both_apis"
    holds grep -q '"unified"' ours/*.json
    holds grep -q '"high-level"' papi_hl_output/*
fi

needed=$(readelf -d "$library" | grep NEEDED)
has "$needed" libpfm
lacks "$needed" libpapi
exported=$(nm -D --defined-only "$library")
equal "$(grep -vE ' (anypapi_.*@@ANYPAPI_[0-9]|anp_.*@@ANYPAPI_PRIVATE_|ANYPAPI_)' <<<"$exported")" ""

# The version is never behind the symbols.
version=$(sed -n 's/^#define ANYPAPI_VERSION "\(.*\)"/\1/p' "$SOURCE_DIR/include/anypapi/base.h")
has "$exported" "@@ANYPAPI_PRIVATE_${version}_"
equal "$({ grep -oP ' ANYPAPI_\K[0-9.]+' <<<"$exported" && echo "$version"; } | sort -V | tail -n 1)" "$version"

for user in "$dropin" "$command"; do
    has "$(nm -D --undefined-only "$user")" ' anp_.*@ANYPAPI_PRIVATE_'
    lacks "$(nm --defined-only "$user")" ' (anp_lock|anp_local|anp_add_thread_hooks|anp_json_begin)$'
    lacks "$(nm -D --undefined-only "$user")" ' (pthread_atfork|__register_atfork|pthread_key_create)(@|$)'
done
has "$(nm -D --undefined-only "$dropin")" ' anp_lock@'

# musl's loader does not look at versions.
if can "a mixture of releases" glibc; then
    mkdir other
    cp -R "$BUILD_DIR/papi" .
    sed 's/ANYPAPI_PRIVATE_./ANYPAPI_PRIVATE_x/g' "$library" >other/libanypapi.so.0
    ln -sf "$PWD/other/libanypapi.so.0" papi/lib
    for program in papi/bin/papi_avail "$command"; do
        run 1 env LD_LIBRARY_PATH="$PWD/other" "$program" --help
        has "$err" 'version .ANYPAPI_PRIVATE_.* not found'
    done
fi

finish
