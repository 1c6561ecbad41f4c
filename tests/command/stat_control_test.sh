#!/bin/bash
# stat's -D, --control, --log-fd, placeholders, fixed environment and groups of CPUs.
# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
use_built_command
unset OMPI_COMM_WORLD_RANK ALPS_APP_PE PMI_RANK PMIX_RANK FLUX_TASK_RANK PALS_RANKID SLURM_PROCID

# The command gives the orders itself, and waits for each answer.
mkfifo orders answers
cat >script <<'END'
order() { echo "$1" >orders && read -r answer <answers && [ "$answer" = ack ] || exit 9; }
for step; do
    case $step in [0-9]*) workload pages "$step" ;; *) order "$step" ;; esac
done
END
control=(anypapi stat '-x,' -e page-faults --control 'fifo:orders,answers')
if can "counting a part of the run" no-sanitizer; then
    run 0 "${control[@]}" -D -1 -- bash script 20000 enable 3000 disable disable 20000 enable enable 3000
    between "$(value_of "$err" page-faults)" 6000 9000
    run 0 "${control[@]}" -- bash script 3000 disable 20000
    between "$(value_of "$err" page-faults)" 3000 6000
    run 0 anypapi stat -x, -e page-faults -D -1 --control fd:7,8 -- bash script 20000 enable 3000 7<>orders 8<>answers
    between "$(value_of "$err" page-faults)" 3000 6000
fi
run 125 "${control[@]}" -- bash script pause enable
has "$err" 'the order "pause" is neither'

# A delay that never ends gives no count, and one that ends gives the rest.
run 0 anypapi stat -x, -e page-faults,user_time -D 1000000 -- true
has "$err" '^<not counted>,,page-faults.*ended before -D'
run 125 anypapi stat --require -e page-faults -D 1000000 -- true
# shellcheck disable=SC2016
run 0 anypapi stat -x, -e page-faults -D 30 -I 10 -o intervals -- bash -c \
    'until grep -q "^[0-9.]*,[1-9]" intervals; do :; done'
has "$(<intervals)" '^[0-9.]+,[1-9][0-9]*,,page-faults'

run 0 anypapi stat -x, -e page-faults --log-fd 3 -- true 3>log
equal "$err" ""
has "$(<log)" '^[1-9][0-9]*,,page-faults'

PMI_RANK=12 PMI_JOBID=j run 0 anypapi stat --json --name 'a b' -e page-faults -o '{{{rank}}-{host}-{pid}%d' -- true
json "$(cat "{12}-$(uname -n)-"[1-9]*%d)" '.rank == 12 and .job == "j" and .name == "a b"'

SECRET=1 KEPT=2 run 0 anypapi stat -e page-faults --env KEPT --env LC_ALL=POSIX --env 'A=b=c' -- env
equal "$(xargs <<<"$out")" 'PATH=/usr/local/bin:/usr/bin:/bin LC_ALL=POSIX PWD=/proc/self/cwd KEPT=2 A=b=c'
if can "two folders in the simulator" simulator no-sanitizer; then
    for folder in a a-checkout-with-a-much-longer-name; do
        mkdir $folder && cp "$(type -P env)" $folder/env
        (cd $folder && env "${folder//-/_}=$PWD" anypapi stat -b sim --fixed-env --json -e instructions -o ../$folder.json -- ./env -i true)
    done
    equal "$(jq '.events[0].value' a.json)" "$(jq '.events[0].value | numbers' a-*.json)"
fi

# Nothing runs after a mistake.
while IFS='|' read -r options cause; do
    # shellcheck disable=SC2086
    run 125 anypapi stat $options -- touch ran
    has "$err" "$cause"
done <<'END'
-o {rnak}.json|but not "\{rnak\}"
-o {rank|but not "\{rank"
-o {rank}|no launcher
--log-fd 99|99 is not open for writing
--log-fd 2 -o x|one of -o and --log-fd
-D -1|Add --control
-D 1.5|whole number of milliseconds
-D 5 -b sim|mark the part
--control orders|fifo:PATH
--control fifo:script|not a FIFO
--control fifo:orders,absent|cannot open absent
--env NO_SUCH_VARIABLE|is not set
--env =1|NAME=VALUE
--name=|from 1 to
-A|Add -a or -C
-a -A --per-core|choose one
END
holds test ! -e ran

if can "groups of CPUs" whole-cpu; then
    online=$(getconf _NPROCESSORS_ONLN)
    for option in -A --per-core --per-socket; do
        run 0 anypapi stat -a $option --json -e context-switches -- sleep 0.01
        json "$err" "([.cpu_groups[].values[0]] | add) == .events[0].value and ([.cpu_groups[].cpus] | add) == $online"
    done
    run 0 anypapi stat -a --per-core -x, -e context-switches -- true
    has "$err" '^S[0-9]+-D[0-9]+-C[0-9]+,[1-9][0-9]*,[0-9]+,,context-switches'
    run 0 anypapi stat -a -A -I 1000 -x, -e context-switches -- true
    equal "$(grep -cE '^[0-9.]+,CPU[0-9]+,[0-9]+,,' <<<"$err")" "$online"
fi

finish
