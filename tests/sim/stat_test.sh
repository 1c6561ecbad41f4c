#!/bin/bash
# anypapi stat -b sim: whole commands, with their threads and children.
# shellcheck source=tests/sim/common.bash
. "$SOURCE_DIR/tests/sim/common.bash"
build workload workload.c

# count STEP...: leaves the workload's counts in $instructions and $misses.
count() {
    run 0 anypapi stat -b sim -x, -e instructions,cache-misses -- ./workload "$@"
    instructions=$(value_of "$err" instructions) misses=$(value_of "$err" cache-misses)
}
within_a_percent() { between "$1" $(($2 * 99 / 100)) $(($2 * 101 / 100)); }

count
start=$instructions
count loop
loop=$((instructions - start))
between $loop 2000000 10000000
count loop
equal "$instructions" $((start + loop))
has "$err" '^[0-9]+,,instructions,simulated,100.00,sim,$'

# A fork must not count the first two loops twice, nor an exec forget the third.
count loop thread fork loop exec loop
within_a_percent "$instructions" $((2 * start + 4 * loop))

count loop stream
run 0 valgrind --tool=cachegrind --cache-sim=yes --cachegrind-out-file=cachegrind \
    --I1=32768,8,64 --D1=32768,8,64 --LL=8388608,16,64 --vgdb=no ./workload loop stream
read -r _ fetches _ fetch_misses _ _ read_misses _ _ write_misses < <(grep '^summary:' cachegrind)
within_a_percent "$instructions" "$fetches"
within_a_percent "$misses" $((fetch_misses + read_misses + write_misses))

# The second pass misses only in the smaller cache.
run 0 anypapi stat -b sim --json -o counts --caches ll=1m:16:64 \
    -e cache-misses,task-clock,duration_time -M 'ipc,rate=cycles / elapsed' -- ./workload stream stream
counts=$(<counts)
json "$counts" ".events[0] | .status == \"simulated\" and .value > $misses + 65000"
json "$counts" '.simulated_caches == "I1=32K:8:64,D1=32K:8:64,L2=512K:8:64,LL=1M:16:64,ITLB=1M:8:4K,DTLB=8M:8:4K,PREFETCH=on" and
    .simulated_model == 2 and .elapsed_seconds == null'
json "$counts" '.events[1:3] | all(.value == null and (.reason | test("measure Valgrind")))'
json "$counts" '.metrics[0].simulated and .metrics[1].value == null'

run 134 anypapi stat -b sim -- ./workload loop crash
has "$err" '[0-9] +instructions +\(simulated\)$'
has "$err" '[0-9] +cycles +\(simulated\) +\(approximate\)$'
has "$err" '[0-9] +ipc +\(simulated\)$'
lacks "$err" 'elapsed'
holds left_nothing

build stripped workload.c -static -s
for step in fork exec; do
    run 0 anypapi stat -b sim -x, -e instructions -- ./stripped loop $step loop
    between "$(value_of "$err" instructions)" $((2 * loop)) $((2 * loop + start))
done

run 0 anypapi stat -b sim --functions -e instructions --json -o before -- ./workload stream loop
run 0 anypapi stat -b sim --functions -e instructions --json -o after -- ./workload stream loop fork thread
json "$(<after)" '([.functions[].values[0]] | add) == .events[0].value'
if can "comparing functions" jansson; then
    run 3 anypapi report --diff before after --limit instructions=1% --markdown
    has "$out" ' \+[0-9]{7}  loop$'
    lacks "$out" ' (main|stream)$'
    sed 's/ Model 2\.//' before >earlier
    run 3 anypapi report --diff earlier before --limit instructions=1%
    has "$err" 'model .record the baseline again'
fi

# A fixed environment is the same whatever the user's own holds, and --env has the last word.
unset OMP_WAIT_POLICY
run 0 anypapi stat -b sim --fixed-env -e instructions -- env
has "$out" '^OMP_WAIT_POLICY=passive$'
fixed=$out
OMP_WAIT_POLICY=active run 0 anypapi stat -b sim --fixed-env -e instructions -- env
equal "$out" "$fixed"
run 0 anypapi stat -b sim --env OMP_WAIT_POLICY=active -e instructions -- env
has "$out" '^OMP_WAIT_POLICY=active$'

mkfifo release
run 0 anypapi stat -b sim -e instructions -- sh -c '(echo >started; read -r line <release) &
    until [ -e started ]; do :; done'
has "$err" 'leave out processes .* still run: 1'
has "$err" '^ *Partial: instructions'
echo >release
eventually left_nothing

if can "a limit on partial counts" jansson; then
    run 0 anypapi stat -b sim -e instructions --json -o killed -- sh -c 'mkfifo ready
        (echo >ready; read -r line <release) & read -r line <ready; kill -9 $!; wait'
    run 3 anypapi report --diff killed killed --limit instructions=5%
    has "$err" 'are partial'
fi

# A lower limit is quicker to reach.
mkdir strict
printf '#!/bin/sh\nexec %s --max-threads=2 "$@"\n' "$(command -v valgrind)" >strict/valgrind
chmod +x strict/valgrind
PATH=$PWD/strict:$PATH run 1 anypapi stat -b sim -e instructions -- ./workload thread
has "$err" 'cannot have 500 threads'
has "$err" 'instructions +\((lost|partial)\)'

# Valgrind cannot start with as many descriptors as some containers allow.
ulimit -Sn "$(ulimit -Hn)"
run 0 anypapi stat -b sim -e instructions -- sh -c 'ulimit -n'
between "$out" 1 16384

run 125 "$BUILD_DIR/libtool" --mode=execute env anypapi stat -b sim -- "$BUILD_DIR/tools/anypapi" stat true
has "$err" 'cannot run inside another'
run 125 anypapi stat -b sim -p $$
has "$err" 'cannot attach'
run 127 anypapi stat -b sim ./absent

finish
