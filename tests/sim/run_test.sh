#!/bin/bash
# anypapi run -b sim: the API, a PAPI binary, the examples, and what a run leaves behind.
# shellcheck source=tests/sim/common.bash
. "$SOURCE_DIR/tests/sim/common.bash"
suite=$BUILD_DIR/tests/sim/suite examples=$BUILD_DIR/examples

# A user's own options for Valgrind change nothing.
run 0 env VALGRIND_OPTS=--collect-atstart=no anypapi run -b sim -- "$suite"
run 0 anypapi run -b sim -- env -i LD_BIND_NOW=1 "$suite" a_loop_counts_and_is_simulated
equal "$err" ""

if can "a binary of PAPI's" papi-headers; then
    build papi_program papi_program.c -lpapi
    run 0 anypapi run -b sim -- ./papi_program
    between "${out% *}" 2000000 2000200
    between "${out#* }" 1048576 1049600
fi

run 0 simulate -- "$examples/attach_threads"
equal "$(grep -cE '^  PAPI_L3_TCM +655[0-9]{2}$' <<<"$out")" 2
run 0 simulate --caches PREFETCH=off -- "$examples/cache_misses"
equal "$(grep -cE '^LLC-(load|store)-misses +40[0-9]{2}$' <<<"$out")" 2
run 0 simulate -- "$examples/two_reads"
equal "$(grep -cE '^(ipc|misses-per-branch) +0\.[0-9]*[1-9]' <<<"$out")" 2
run 0 simulate -- "$examples/worker_threads"
json "$out" 'length == 4 and all(del(.["page-faults"]) | all(. > 0))'
if can pinned_scope cxx; then
    run 0 simulate --caches LL=1M:16:64,PREFETCH=off -- "$examples/pinned_scope"
    equal "$(grep -cE '^(L1-dcache|LLC)-load-misses 13[0-9]{4}$' <<<"$out")" 2
fi

# Each way of asking wrongly gets its remedy.
run 1 env ANYPAPI_BACKEND=sim "$examples/two_reads"
has "$out$err" 'anypapi run -b sim -- PROGRAM'
mkdir empty
run 125 "$BUILD_DIR/libtool" --mode=execute env PATH=empty "$BUILD_DIR/tools/anypapi" run -b sim /bin/true
has "$err" 'needs Valgrind.*apt install valgrind'
printf '#!/bin/sh\necho valgrind-2.0\n' >empty/valgrind
chmod +x empty/valgrind
run 125 env PATH="$PWD/empty:$PATH" anypapi run -b sim true
has "$err" 'built for Valgrind .* is "valgrind-2.0"'
for caches in L4=1M:8:64 D1=off DTLB=64:4:4K D1=48K:8:64 D1=32K:8:16 D1=32K:8 LL=4096M:16:64; do
    run 2 anypapi run -b sim --caches $caches true
    has "$err" 'as in|must be'
done
run 2 anypapi run --caches D1=48K:12:64 true
has "$err" 'Add -b sim'
run 125 env TMPDIR=absent anypapi run -b sim true
has "$err" 'Set TMPDIR'
run 127 anypapi run -b sim ./absent
run 126 anypapi run -b sim ./empty

run 0 anypapi explain PAPI_L3_TCM
has "$out" 'on sim +ll_fetch_misses \+ ll_load_misses'
has "$out" 'include prefetches'
if ! have pmu; then
    has "$out" 'cannot be counted: .*anypapi run -b sim'
    has "$(anypapi doctor)" 'anypapi run -b sim'
fi

# shellcheck disable=SC2016 # the simulated shell expands these
{
    run 7 anypapi run -b sim -- sh -c 'stat -c %a "$TMPDIR"/*; exit 7'
    equal "$out" 700
    run 139 anypapi run -b sim -- sh -c 'kill -SEGV $$'
    holds left_nothing

    # Also when the launcher itself is killed, and the program goes on.
    run 137 anypapi run -b sim -- sh -c 'kill -KILL $PPID; /bin/true && echo >survived'
    eventually test -e survived
    eventually left_nothing
}

finish
