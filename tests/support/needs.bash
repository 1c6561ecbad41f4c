# How a shell test skips. A "need" is something that the machine or the build must offer.
#
#   needs jq papi                         ends the test as skipped unless all are there
#   if can "Fortran" gfortran; then ...   the same for one named part of a test
#   if have pmu; then ... else ...        only asks, for a test that has checks either way
#
# A need is one of the cases below, a fact of probe.c, or else the name of a program. "no-" in front
# asks for its absence. Nothing here may run anypapi. tests/skips.txt lists the skips that CI allows.
# shellcheck shell=bash

# Whether the build's compiler makes a program of these lines, with these further flags.
compiles() {
    local program status=0
    program=$(mktemp)
    # shellcheck disable=SC2086 # each holds several words
    printf '%b\nint main(void) { return 0; }\n' "$1" |
        $CC ${CFLAGS:-} -x c - -o "$program" ${LDFLAGS:-} "${@:2}" 2>/dev/null || status=1
    rm -f "$program"
    return $status
}

loader_of() { readelf -l "$1" | grep -o 'interpreter: .*'; }

have() {
    local status=0
    case $1 in
    no-*) ! have "${1#no-}" ;;
    cxx | jansson | libpfm-archive | papi-headers | shared | simulator | static) [[ " $CONFIGURED_WITH " == *" $1 "* ]] ;;
    sanitizer) [[ ${CFLAGS:-} == *-fsanitize=* ]] ;;
    thread-sanitizer) [[ ${CFLAGS:-} == *-fsanitize=thread* ]] ;;
    asan-runtime) compiles '' -fsanitize=address && have system-libc ;;
    openmp) compiles '#include <omp.h>' -fopenmp && have system-libc ;;
    glibc) compiles '#include <stdio.h>\nint version = __GLIBC__;' ;;
    # The system's programs, and the compiler's run-time libraries, use the build's C library.
    system-libc) [ "$(loader_of /bin/sh)" = "$(loader_of "$BUILD_DIR/tests/probe")" ] ;;
    open-mpi) [[ $(env mpirun --version 2>&1) == *"Open MPI"* ]] ;;
    mpi-headers) env mpicc -E -include mpi.h -x c /dev/null >/dev/null 2>&1 ;;
    # Other versions differ from ours in ways that are no fault, so CI alone compares, with these two.
    reference-papi) [[ ${REFERENCE_PAPI:-} && $("$REFERENCE_PAPI/bin/papi_version" 2>&1) == *" 7."[02].0.0 ]] ;;
    papi-sde) compiles '#include <sde_lib.h>' -lsde && [[ $(papi_component_avail) == *"Name:   sde "* ]] ;;
    papi-examples) [ -d /usr/share/doc/papi-examples/examples/ctests ] ;;
    locales) [ -e /usr/share/i18n/locales/de_DE ] ;;
    perf) env perf --version >/dev/null 2>&1 ;;
    tracepoints) [ -r /sys/kernel/tracing/events/syscalls/sys_enter_getegid/id ] && have kernel-mode ;;
    root) [ "$(id -u)" -eq 0 ] ;;
    64-bit) [ "$(getconf LONG_BIT)" = 64 ] ;;
    x86_64 | aarch64) [ "$(uname -m)" = "$1" ] ;;
    *)
        "$BUILD_DIR/tests/probe" "$1" || status=$?
        case $status in
        0 | 1) return $status ;;
        2) command -v "$1" >/dev/null ;;
        *) echo "FAIL: tests/probe $1 ended with status $status" >&2 && exit 99 ;;
        esac
        ;;
    esac
}

# tests/support/report-skips reads this line from the test's log.
note_skip() { echo "skipped: $1: needs $2" >&2; }

can() {
    local need
    for need in "${@:2}"; do
        have "$need" || { note_skip "$1" "$need" && return 1; }
    done
}

needs() { can "the whole test" "$@" || exit 77; }
