#!/bin/bash
# Runs the commands of the how-to pages as they are written, and checks the counts that they promise.
# tests/command/recipe_test.sh runs the example of the page on CI.
# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
needs no-sanitizer shared system-libc pkg-config
use_built_command
unset ANYPAPI_{EVENTS,METRICS,OUTPUT,REGIONS,SCOPE,DOMAIN} OMP_{DYNAMIC,THREAD_LIMIT}

follow() {
    cp -R "$SOURCE_DIR/examples/how-to" "$scratch/$1"
    chmod -R u+w "$scratch/$1"
    cd "$scratch/$1" || exit
    follow_page "$SOURCE_DIR/docs/how-to/$1.md"
}

# about COUNT WANTED: code and stacks that are touched for the first time add a few faults.
about() { between "$1" "$2" $(($2 + 100)); }
printed() { sed -n "s/^$1: //p" <<<"$out" | sed -n "$2p"; }
reported() { anypapi report --json "$1" | jq ".regions[0].counts[0].$2"; }

if can porting gfortran simulator; then
    follow port
    about "$(printed perf::PAGE-FAULTS 1)" 1000
    # Fortran's array may lie in huge pages.
    between "$(printed perf::PAGE-FAULTS 2)" 1 1100
    about "$(printed perf::PAGE-FAULTS 3)" 1000
    about "$(printed PAPI_L1_DCM 1)" 1000
fi

if can OpenMP openmp; then
    follow openmp
    about "$(reported one inclusive)" 1000
    about "$(reported all inclusive)" 4000
    about "$(reported each thread_min)" 1000
    about "$(reported each thread_max)" 4000
fi

if can MPI open-mpi mpi-headers; then
    # The launcher is kept to this machine and its loopback interface.
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_plm=isolated \
        OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_pml=ob1 \
        OMPI_MCA_btl=self,vader
    follow mpi
    about "$(reported job inclusive)" 5000
    equal "$(reported job highest_rank)" 2
    has "$out" '^solve \[rank 2\] .* 2,0[0-9]{2}'
    equal "$(jq .rank counts/*.json | xargs)" "0 1 2 3"
fi

if can Python python3; then
    follow python
    about "$(printed perf::PAGE-FAULTS 1)" 1000
fi

finish
