#!/bin/bash
# With each option, "anypapi stat" and "perf stat" count alike: page faults within 2%, and the hits
# of a breakpoint exactly.
# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
use_built_command
needs perf no-thread-sanitizer

# An address of this test's own, as -a sees every program.
address=$(printf '0x%x' $((0x20000000 + $$ % 16384 * 65536)))
events=page-faults:u,mem:$address/8:w:u
work=(workload watched "$address")
mkfifo gate over

# Prints the sums of the faults and of the hits. In both tools, the value is two before the name.
sums() {
    awk -F, '{ for (i = 3; i <= 5; i++) { if ($i ~ /^page-faults/) faults += $(i - 2)
                                           if ($i ~ /^mem:/) hits += $(i - 2) } }
        END { print faults + 0, hits + 0 }' "$@"
}

count() { run 0 "$tool" stat -x, -o "$tool.csv" -e "$events" "$@"; }

agree() {
    local name=$1 wanted=$2 faults hits perfs_faults perfs_hits
    read -r faults hits < <(sums anypapi.csv)
    read -r perfs_faults perfs_hits < <(sums perf.csv)
    echo "$name: faults $faults, perf's $perfs_faults; hits $hits, perf's $perfs_hits"
    equal "$name $hits $perfs_hits" "$name $wanted $wanted"
    between $((faults * 100)) $((perfs_faults * 98)) $((perfs_faults * 102))
}

# compare HITS ARGUMENT...
compare() {
    for tool in anypapi perf; do count "${@:2}"; done
    agree "${*:2:2}" "$1"
}

family=("${work[@]}" pages 3000 thread 2000 child 1000)
compare 6000 -r 3 "${family[@]}"
compare 6000 -I 10 "${family[@]}"
compare 3000 -i -- "${family[@]}"
compare 6000 -ddd -- "${family[@]}"
compare 12000 --append -- "${family[@]}"

# Two processes that work when the gate opens. The first has two more threads by then.
start_targets() {
    rm -f first second
    "${work[@]}" worker 2000 worker 4000 ready first wait gate release 3000 thread 500 child 250 \
        ready over &
    first=$!
    "${work[@]}" ready second wait over pages 8000 ready gate &
    second=$!
    eventually test -e first -a -e second
    mapfile -t workers < <(cd "/proc/$first/task" && printf '%s\n' * | grep -vx $first | sort -n)
}

# An exit has page faults too, so the count must last until it is over.
await() { echo "while kill -0 $1; do sleep 0.01; done"; }

# attach HITS OPTIONS: each tool counts new targets, whose ids replace the words in capitals.
attach() {
    local options
    for tool in anypapi perf; do
        start_targets
        options=${2//FIRST/$first} options=${options//SECOND/$second}
        options=${options//WORKERS/${workers[0]},${workers[1]}}
        read -ra options <<<"$options"
        count "${options[@]}" -- sh -c "echo >gate; $(await $first); cat gate; $(await $second)"
        wait
    done
    agree "$2" "$1"
}
attach 17750 '-p FIRST,SECOND'
attach 6000 '-t WORKERS'
attach 3750 '-t FIRST'
attach 9000 '-i -p FIRST'
attach 9750 '--per-thread -p FIRST'
hits_by_thread() { awk -F, '$4 ~ /^mem:/ { print $2 }' "$1" | sort -n | xargs; }
equal "$(hits_by_thread anypapi.csv)" '2000 3750 4000'
equal "$(hits_by_thread perf.csv)" '2000 3750 4000'

# Other programs have page faults too. So each tool runs inside the other, and cannot count more.
on_cpus() {
    local option=$1 wanted=$2 outer inner faults hits outer_faults outer_hits
    for outer in anypapi perf; do
        tool=$outer inner=$([ $outer = perf ] && echo anypapi || echo perf)
        count "$option" -- "$inner" stat -x, -o inner.csv -e "$events" "$option" -- "${@:3}"
        read -r faults hits < <(sums inner.csv)
        read -r outer_faults outer_hits < <(sums $outer.csv)
        equal "$option $hits $outer_hits" "$option $wanted $wanted"
        between "$faults" "$wanted" "$outer_faults"
    done
}
if can "-a and -C" whole-cpu taskset; then
    allowed=$(sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status)
    lowest=${allowed%%[,-]*} highest=${allowed##*[,-]}
    on_cpus -a 6000 "${family[@]}"
    on_cpus "-C$lowest" $((lowest == highest ? 3000 : 1000)) sh -c \
        "taskset -c $lowest ${work[*]} pages 1000; taskset -c $highest ${work[*]} pages 2000"
fi

finish
