#!/bin/bash
# The drop-in on an emulated PMU: its own tests, and the quick ones of PAPI's that need counters.
set -eu

scripts/install-packages papi-examples
prefix=lib/anypapi/papi
tests='attach2 attach_cpu case1 case2 describe first johnmay2 max_multiplex multiattach overflow
    overflow_index profile remove_events zero zero_fork zero_named zero_omp zero_pthreads'
# shellcheck disable=SC2086 # one word for each test
CC="$(command -v ccache || true) aarch64-linux-gnu-gcc" \
    LDFLAGS="-Wl,-rpath-link,$SYSROOT/usr/lib/aarch64-linux-gnu" \
    tests/dropin/papi-suite "$JOB/$prefix" "$JOB/tests/papi" $tests

# For the comparisons with PAPI itself, which needs a PMU for these.
build_for_papi() {
    aarch64-linux-gnu-gcc -O1 -pthread "$1" -I"$SYSROOT/usr/include" \
        -I"$SYSROOT/usr/include/aarch64-linux-gnu" -L"$SYSROOT/usr/lib/aarch64-linux-gnu" \
        -Wl,-rpath-link,"$SYSROOT/usr/lib/aarch64-linux-gnu" -lpapi -o "$JOB/tests/$(basename "$1" .c)"
}
build_for_papi tests/dropin/options.c
build_for_papi tests/machines/presets_in_threads.c
cp tests/dropin/compare-utilities "$JOB/tests"
options_agree="./options >theirs && grep -c . theirs && for backend in perf papi; do
    anypapi run -b \$backend ./options | diff theirs - || exit; done"

on_dropin="export LD_LIBRARY_PATH=/job/$prefix/lib"
guest --no-papi "$on_dropin ANYPAPI_BACKEND=perf; ./api_suite && papi/run &&
    /job/$prefix/bin/papi_command_line PAPI_TOT_INS | grep 'PAPI_TOT_INS :.*[1-9]'"
guest --no-papi 'anypapi run ./presets_in_threads' | tee /dev/stderr |
    awk '$1 == "PAPI_TOT_INS" && $2 >= 2000000 && $2 <= 2000200 { right++ } END { exit right != 4 }'
guest "$on_dropin; ./api_suite && papi/run case1 overflow zero zero_pthreads &&
    unset LD_LIBRARY_PATH && anypapi run papi_command_line PAPI_TOT_INS | grep 'PAPI_TOT_INS :.*[1-9]' &&
    sh compare-utilities /usr/bin /job/$prefix/bin pmu && $options_agree"
