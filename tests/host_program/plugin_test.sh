#!/bin/bash
# The library inside a plugin: unloaded under a live thread, and called while the loader is locked.
set -euo pipefail
# shellcheck source=tests/support/needs.bash
source "$SOURCE_DIR/tests/support/needs.bash"
needs counting shared no-sanitizer
here=$SOURCE_DIR/tests/host_program libraries=$BUILD_DIR/lib/.libs
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
read -ra cc <<<"$CC -I$SOURCE_DIR/include -pthread"

"${cc[@]}" -rdynamic "$here/plugin_host.c" -o host -ldl
if can "a plugin that holds the archive" static; then
    "${cc[@]}" -shared -fPIC "$here/plugin.c" "$libraries/libanypapi.a" -lpfm -o static.so
    ./host ./static.so
    grep -q '"plugin"' anypapi_output/*.json
fi
if can "loading PAPI beside a constructor" papi; then
    "${cc[@]}" -shared -fPIC "$here/plugin.c" "$libraries/libanypapi.so" -Wl,-rpath,"$libraries" -o shared.so
    for call in open describe look-up; do
        ./host ./shared.so "$libraries/libanypapi.so" $call
    done
fi
