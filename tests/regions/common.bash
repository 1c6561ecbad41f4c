# What the shell tests of regions share.
# shellcheck shell=bash
# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
use_built_command
PATH=$BUILD_DIR/tests/regions:$PATH
unset ANYPAPI_{METRICS,OUTPUT,REPORT,MULTIPLEX,DOMAIN,REGIONS} PAPI_{OUTPUT_DIRECTORY,REPORT,MULTIPLEX,HL_VERBOSE} \
    OMPI_COMM_WORLD_RANK ALPS_APP_PE PMI_RANK PMIX_RANK FLUX_TASK_RANK PALS_RANKID SLURM_PROCID
export ANYPAPI_EVENTS=page-faults PAPI_EVENTS=page-faults

# Each program that marks regions, with the directory that it writes.
# shellcheck disable=SC2034
declare -A output_of=([marks]=anypapi_output [marks_hl]=papi_hl_output)

fresh() { cd "$(mktemp -d -p "$scratch")" || exit; }
files_in() { find "$1" -mindepth 1 ! -name '.begun_*' | wc -l; }

# region NAME PATH...: leaves the merged region in $region.
region() {
    run 0 anypapi report --json "${@:2}"
    region=$(jq --arg name "$1" 'first(.regions[] | select(.name == $name))' <<<"$out")
}

# pages FIELD COUNT: checks a field of the region's first event.
pages() {
    local slack=${3:-0}
    # A sanitizer adds page faults of its own.
    have no-sanitizer || slack=1000
    between "$(jq ".counts[0].$1" <<<"$region")" "$2" $(($2 + slack))
}

# about FIELD COUNT: the same where code and stack are touched for the first time.
about() { pages "$@" 45; }

# compile OUTPUT ARGUMENT...: with the build's compiler and flags.
compile() {
    # shellcheck disable=SC2086
    $CC ${CFLAGS:-} -D_GNU_SOURCE -pthread -o "$@" ${LDFLAGS:-}
}

# shellcheck disable=SC2034
with_dropin=(-I"$BUILD_DIR/papi/include" -L"$BUILD_DIR/papi/lib" "-Wl,-rpath,$BUILD_DIR/papi/lib" -lpapi -lpfm)

# Open MPI's launcher, kept to this machine and its loopback interface.
# shellcheck disable=SC2034,SC2054
mpirun=(env OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 mpirun --oversubscribe
    --mca plm isolated --mca oob_tcp_if_include lo --mca pml ob1 --mca btl self,vader)
