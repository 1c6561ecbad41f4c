# What the tests of the simulated backend share.
# shellcheck shell=bash
# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
needs simulator no-sanitizer shared
use_built_command
unset ANYPAPI_SIM_CACHES

# Valgrind gives % a meaning in the names of its files.
export TMPDIR="$scratch/temporary 100%p"
mkdir "$TMPDIR"
left_nothing() { [ -z "$(ls -A "$TMPDIR")" ]; }

# simulate [OPTION]... -- PROGRAM...: leaves out the wrapper script of a program in the build.
simulate() { "$BUILD_DIR/libtool" --mode=execute env anypapi run -b sim "$@"; }

# build NAME SOURCE [FLAG]...
build() { run 0 "${cc[@]}" -O2 -pthread -o "$1" "$SOURCE_DIR/tests/sim/$2" "${@:3}"; }
read -ra cc <<<"$CC"
cc=(env TMPDIR="$scratch" "${cc[@]}") # Clang has a meaning for % too
