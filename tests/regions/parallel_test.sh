#!/bin/bash
# Threads and ranks that touch known numbers of pages merge to those numbers.
# shellcheck source=tests/regions/common.bash
. "$SOURCE_DIR/tests/regions/common.bash"

# each_alone COUNTS DIRECTORY: the files hold each thread's own number.
each_alone() {
    can "exact counts" no-sanitizer || return 0
    equal "$(cat "$2"/*.json | jq '.threads[].regions[] | select(.name == "pages") |
        (.counts[0].inclusive // ."page-faults") | tonumber' | sort -n | xargs)" "$1"
}

marks_c=$SOURCE_DIR/tests/regions/marks.c
mkdir openmp
if can OpenMP no-thread-sanitizer openmp; then
    holds compile openmp/marks -fopenmp -I"$SOURCE_DIR/include" "$marks_c" -L"$BUILD_DIR/lib/.libs" \
        -Wl,-rpath,"$BUILD_DIR/lib/.libs" -lanypapi -lpfm
    holds compile openmp/marks_hl -fopenmp -DWITH_PAPI "$marks_c" "${with_dropin[@]}"
    for program in "${!output_of[@]}"; do
        fresh
        run 0 env OMP_NUM_THREADS=8 OMP_DYNAMIC=false "$scratch/openmp/$program" openmp=100
        region pages "${output_of[$program]}"
        json "$region" '.threads == 8 and .processes == 1'
        pages inclusive 3600
        pages thread_min 100
        pages thread_max 800
        each_alone "$(seq 100 100 800 | xargs)" "${output_of[$program]}"
        echo "$program, 8 threads: $(jq -c '.counts[0]' <<<"$region")"
    done
fi

if can MPI open-mpi; then
    for program in "${!output_of[@]}"; do
        fresh
        run 0 "${mpirun[@]}" -n 4 "$program" rank=1000
        equal "$(find . -name 'rank*00000[0-3]*.json' | wc -l)" 4
        region pages "${output_of[$program]}"
        json "$region" '.processes == 4'
        pages inclusive 10000
        pages process_min 1000
        pages process_max 4000
        each_alone "1000 2000 3000 4000" "${output_of[$program]}"
        echo "$program, 4 ranks: $(jq -c '.counts[0]' <<<"$region")"
        run 0 anypapi report "${output_of[$program]}"
        has "$out" '^per rank +ranks'
        has "$(sed -n '/^imbalance/,$p' <<<"$out")" '^pages .* \+[56][0-9]\.[0-9]% in rank 3$'
    done
fi

[ "$checks" -gt 0 ] || exit 77 # both parts have said what they need
finish
