#!/bin/bash
# PAPI_hl_* against PAPI itself: its file, its tool and its tests.
# shellcheck source=tests/regions/common.bash
. "$SOURCE_DIR/tests/regions/common.bash"

steps=(end=early stop begin=outer begin=inner touch=200 read=inner touch=100 read=inner end=inner
    begin=inner touch=50 end=inner end=outer stop stop begin=again end=again)
export PAPI_EVENTS=perf::PAGE-FAULTS,perf::TASK-CLOCK=instant

check_run() {
    region inner papi_hl_output
    about inclusive 350
    about min 50
    json "$region" '.calls == 2 and .parent == 0 and .counts[1].inclusive == null and .counts[1].max > 0'
    json "$(cat papi_hl_output/*)" '.threads."0".regions."1"."perf::PAGE-FAULTS" | map_values(tonumber) |
        .read_1 >= 200 and .read_1 < 300 and .read_2 >= 300 and .region_value >= .read_2'
}

# Every key in order, and every string that is not a measurement.
shape() {
    jq -c '[paths], .event_definitions, [.threads[].regions[] | .name, .parent_region_id],
        ([.. | scalars | type] | unique)' papi_hl_output/*
}

fresh
run 0 marks_hl "${steps[@]}"
our_codes=$out our_shape=$(shape)
equal "$(xargs <<<"$out")$err" "end=early: -14 stop: -7 stop: -7"
check_run

if can "PAPI's tool" reference-papi; then
    run 0 papi_writer --type=summary --notation=raw
    json "$out" '.inner | .region_count == 2 and ."perf::PAGE-FAULTS".total >= 350'
    run 0 papi_writer --type=detail
    json "$out" '[.ranks[].threads[].regions[].name] == ["outer", "inner", "inner", "again"]'
    fresh
    run 0 env -u PAPI_EVENTS marks_hl begin=open pairs=3
    equal "$err" ""
    run 0 papi_writer
    json "$out" '.pair | ."Region count" == 3 and has("CPU time in s")'
fi

fresh
if can "the comparison with PAPI" papi reference-papi; then
    holds compile real -DWITH_PAPI "$SOURCE_DIR/tests/regions/marks.c" -lpapi
    run 0 env ASAN_OPTIONS=detect_leaks=0 ./real "${steps[@]}"
    equal "$our_codes" "$out"
    equal "$our_shape" "$(shape)"
    check_run
fi

# More calls and reads than stay in memory, and more levels than PAPI has.
export PAPI_EVENTS=page-faults
fresh
run 0 marks_hl begin={1..20} read=1 pairs=3000 touch=100 read=1 pairs=3000 end={20..1}
equal "$out$err" ""
json "$(cat papi_hl_output/*)" '.threads."0".regions | keys_unsorted == [range(6020) | tostring] and
    ."6019".parent_region_id == "19" and
    (."0"."page-faults" | map_values(tonumber) | .read_2 - .read_1 >= 100)'
equal "$(ls -A)" papi_hl_output

# An earlier run's directory is moved aside, and an earlier rank's is not.
fresh
run 0 env PAPI_OUTPUT_DIRECTORY=out marks_hl pairs=1
run 0 env PAPI_OUTPUT_DIRECTORY=out marks_hl pairs=2
region pair out/papi_hl_output-2*
json "$region" '.calls == 1'
touch -d yesterday out/papi_hl_output
for rank in 1 0; do run 0 env PAPI_OUTPUT_DIRECTORY=out ALPS_APP_PE=$rank marks_hl pairs=1; done
equal "$(cd out/papi_hl_output && echo *)" "rank_000000.json rank_000001.json"

fresh
run 0 env PAPI_EVENTS=nonsense,page-faults=delta PAPI_REPORT=1 marks_hl pairs=1
has "$err" 'left out an event: .*nonsense'
json "${out#*Output:}" '.event_definitions | keys == ["page-faults"]'
# A space before an ending, or an event that is left out, shifts no column.
fresh
run 0 env PAPI_EVENTS='major-faults = instant, PAPI_BRU_IDL, task-clock =delta,page-faults' marks_hl rank=300
lacks "$err" x0a
region pages papi_hl_output
json "$out" '.events | map(.name) == ["major-faults", "task-clock", "page-faults"]'
json "$region" '.counts[1].inclusive > 10000 and (.counts[2].inclusive | . >= 300 and . < 1300)'
# As in PAPI, a modifier adds to user mode.
fresh
if can "a modifier for kernel mode" kernel-mode; then
    run 0 env PAPI_EVENTS=perf::PAGE-FAULTS:k=1 marks_hl rank=300
    region pages papi_hl_output
    about inclusive 300
fi
fresh
run 0 env PAPI_EVENTS=NONE marks_hl begin=a
equal "$out $(files_in .)" "begin=a: -14 0"

# PAPI's own tests of this API, where Debian's papi-examples is installed.
examples=/usr/share/doc/papi-examples/examples
includes=(-w -I"$BUILD_DIR/papi/include" -I"$examples/testlib")

# papi_test COMPILER SOURCE ARGUMENT...: builds and runs one, under the words in `launcher`.
papi_test() {
    CC=$1 holds compile test "${includes[@]}" "$examples/$2" "${@:3}" test_utils.o "${with_dropin[@]}"
    run 0 "${launcher[@]}" ./test TESTS_QUIET
    echo "$2: $(tail -1 <<<"$out" | xargs)"
    has "$out" "${verdict:-PASSED}"
    lacks "$out" failed
    run 0 anypapi report papi_hl_output
}

fresh
unset PAPI_EVENTS
if can "PAPI's own tests" papi-examples no-sanitizer openmp; then
    launcher=()
    holds compile test_utils.o -c "${includes[@]}" $examples/testlib/test_utils.c
    holds compile loops.o -c "${includes[@]}" $examples/testlib/do_loops.c
    papi_test "$CC" ctests/serial_hl.c loops.o
    papi_test "$CC" ctests/pthread_hl.c loops.o
    papi_test "$CC" ctests/omp_hl.c loops.o -fopenmp
    # Its second half skips, as appio cannot see the calls of a program that loads PAPI late.
    verdict='PASSED|SKIPPED' papi_test "$CC" ctests/serial_hl_ll_comb.c loops.o
    papi_test "$CC" validation_tests/fp_validation_hl.c $examples/validation_tests/flops_testcode.c
    if can Fortran gfortran; then
        CFLAGS='' papi_test gfortran ftests/serial_hl.F $examples/testlib/ftests_util.F loops.o \
            -ffixed-line-length-none -ffunction-sections -Wl,--gc-sections
        region main papi_hl_output
        json "$region" '.calls == 4'
    fi
    if can MPI open-mpi mpi-headers; then
        launcher=("${mpirun[@]}" -n 2)
        papi_test mpicc ctests/mpi_hl.c loops.o
        papi_test mpicc ctests/mpi_omp_hl.c loops.o -fopenmp
        region do_flops papi_hl_output
        json "$region" '.processes == 2'
    fi
fi

finish
