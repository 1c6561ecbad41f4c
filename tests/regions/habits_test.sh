#!/bin/bash
# Regions and PAPI_hl_* in programs that close descriptors, have many threads, or leave abruptly.
# shellcheck source=tests/regions/common.bash
. "$SOURCE_DIR/tests/regions/common.bash"

declare -A habits_of=([marks]=habits [marks_hl]=habits_hl)

# A daemon outlives its command, but keeps the pipe open until it has ended too. The shell's
# own note of a fatal signal is dropped.
wait_for_all() { { "$@" 2>&1 | cat; } 2>/dev/null; }

# habit STATUS DESCRIPTORS NAME [COUNT]: in a fresh directory, with that limit on descriptors.
habit() {
    fresh
    # shellcheck disable=SC2016
    run "$1" wait_for_all timeout -s KILL 60 bash -c 'ulimit -n "$0"; exec "$@"' "$2" "$program" "${@:3}"
    equal "$out$err" ""
}

for marks in "${!habits_of[@]}"; do
    program=${habits_of[$marks]} output=${output_of[$marks]}

    # After one pair the counters are read by a descriptor. After thousands they are mapped, and
    # PAPI_hl has a file open.
    for pairs in 1 3000; do
        habit 0 256 close_descriptors $pairs
        region pair "$output"
        json "$region" ".calls == 2 * $pairs"
        region across "$output"
        json "$region" '.calls == 1 and (.counts[0].inclusive | . == null or . >= 100)'
        region pages "$output"
        pages inclusive 300
    done

    habit 0 64 let_threads_exit 300
    region pages "$output"
    json "$region" '.calls == 300 and .threads == 300'
    if have no-sanitizer; then
        pages inclusive 1650
        pages thread_min 1
        pages thread_max 10
    fi

    ANYPAPI_EVENTS=page-faults,task-clock PAPI_EVENTS=page-faults,task-clock habit 0 64 keep_threads 40
    region pair "$output"
    json "$region" '.calls == 40 and .counts[0].inclusive == null'

    # A sanitizer needs descriptors of its own at exit.
    if have no-sanitizer; then
        habit 0 64 use_every_descriptor 3000
        region pair "$output"
        json "$region" '.calls == 3001'
    fi

    if can "regions through PAPI" papi; then
        ANYPAPI_BACKEND=papi habit 0 64 keep_threads 40
        region pair "$output"
        json "$region" '.calls == 40 and .counts[0].inclusive == null'

        ANYPAPI_BACKEND=papi habit 0 256 mark_beside_the_loader
        equal "$(files_in "$output")" 1
        region pair "$output"
        json "$region" '.calls == 2 and .threads == 2 and .counts[0].inclusive != null'
    fi

    habit 0 256 use_key_destructor 3
    region thread "$output"
    json "$region" '.calls == 3 and .unfinished == 0 and .counts[0].min >= 200'

    habit 0 256 mark_in_fork_handlers
    region pair "$output"
    json "$region" '.calls == 4 and .processes == 2'
    region pages "$output"
    about inclusive 300

    # A sanitizer holds signals back, or objects to what these handlers do.
    if can "handlers that never return, and a malloc that marks" no-sanitizer; then
        for microseconds in 50 300 700 1100 1900 3100; do
            habit 0 256 exit_in_handler $microseconds
            region pages "$output"
            pages inclusive 300
        done

        habit 0 256 jump_out_of_marks 200
        region pages "$output"
        pages inclusive 300

        flags=(-I"$SOURCE_DIR/include" -L"$BUILD_DIR/lib/.libs" "-Wl,-rpath,$BUILD_DIR/lib/.libs" -lanypapi)
        [ "$marks" = marks ] || flags+=(-DWITH_PAPI "${with_dropin[@]}")
        holds compile "$scratch/own_malloc" -DOWN_MALLOC "$SOURCE_DIR/tests/regions/habits.c" "${flags[@]}" -ldl
        program=$scratch/own_malloc habit 0 256 mark_in_malloc 3
        region pages "$output"
        pages inclusive 900
        region malloc "$output"
        json "$region" '.calls >= 3 and .unfinished == 0'
    fi

    for signal in 1 2 15; do
        habit $((128 + signal)) 256 be_signalled $signal 2>/dev/null
        region pages "$output"
        pages inclusive 300
        json "$out" '.missing_processes == 0 and (.regions | any(.name == "open" and .unfinished == 1))'

        for survival in ignore_signal chain_handlers; do
            habit 0 256 $survival $signal
            region open "$output"
            json "$region" '.calls == 1'
        done
    done
    habit 0 256 restore_default_in_child 15
    region pages "$output"
    json "$out" '.missing_processes == 0 and .processes == 2'
    ANYPAPI_WRITE_ON_SIGTERM=1 habit 9 256 handle_signal 15
    region pages "$output"
    pages inclusive 300
    ANYPAPI_WRITE_ON_SIGTERM=0 habit 0 256 have_no_handler 1
    habit 0 256 have_no_handler 0
    equal "$(ls -A)" ""

    fresh
    run 143 env ANYPAPI_REPORT=table PAPI_REPORT=1 "$program" be_signalled 15 2>/dev/null
    has "$out$err" 'pages'

    PAPI_EVENTS="" habit 0 256 keep_last_error

    for signal in 0 15; do
        fresh
        run $((signal ? 143 : 0)) timeout -s KILL 20 env ANYPAPI_REPORT=table PAPI_REPORT=1 \
            "$program" exit_beside_held_streams $signal 2>/dev/null
        has "$out$err" 'pages'
    done

    if can "an end on a small stack" glibc && can "an end on a small stack" no-sanitizer; then
        for signal in 0 15; do
            fresh
            run $((signal ? 143 : 0)) env ANYPAPI_REPORT=table PAPI_REPORT=1 "$program" end_on_small_stack $signal 2>/dev/null
            has "$out$err" 'pages'
            region pages "$output"
            pages inclusive 300
        done
    fi

    # What cannot be written is known to be missing, also beside results that are whole.
    for ending in "137 256 be_signalled 9" "9 256 handle_signal 15" "0 256 replace_program"; do
        # shellcheck disable=SC2086
        habit $ending 2>/dev/null
        run 1 anypapi report "$output"
        has "$err" '1 process began regions and left no counts'
    done
    habit 0 256 outlive_parent
    region pages "$output"
    json "$out" '.missing_processes == 1 and .processes == 1'
    if [ "$marks" = marks_hl ] && can "PAPI's tool beside a marker" reference-papi; then
        run 0 papi_writer --type=summary
        json "$out" 'has("pages")'
    fi

    # The leak checker cannot look at a process that has changed its user.
    if can "a program that gives up root" root no-sanitizer; then
        fresh
        chown 65534 .
        chmod a+x "$scratch"
        run 0 "$program" give_up_root 65534
        region pair "$output"
        json "$out" '.missing_processes == 0 and .regions[0].calls == 2'
    fi

    habit 0 256 become_daemon 3000
    region pair "$output"
    json "$region" '.calls == 3000 and .counts[0].inclusive != null'
    json "$out" '.missing_processes == 0 and .processes == 2'

    if can "a child of clone" no-sanitizer; then
        for signal in 0 15; do
            habit 0 256 clone_without_handlers $signal
            region pair "$output"
            json "$region" '.calls == 1'
        done
    fi

    # Programs that start together, beside an earlier run's results.
    fresh
    run 0 "$marks" pairs=1
    for i in {1..40}; do "$marks" pairs=$((i % 4 * 700 + 1)) & done
    wait
    run 0 anypapi report --json "$output"*
    json "$out" '.processes == 41 and .missing_processes == 0 and .regions[0].calls == 42041'
done

# An empty directory is no earlier run.
fresh
mkdir papi_hl_output
touch -d yesterday papi_hl_output
run 0 marks_hl pairs=1
equal "$(echo papi_hl_output*)" papi_hl_output

# A report that its reader keeps waiting for longer than one that hangs is given.
fresh
PAPI_REPORT=1 habits_hl exit_with_signal_blocked 3000 | { sleep 5 && cat; } >printed
equal "$(grep -c '"pair"' printed)" 3000

# Threads that work during a region, and mark none.
program=habits
habit 0 256 wait_for_unmarked_workers 2
region team anypapi_output
json "$out" '.scope == "thread" and (.regions | map(select(.unmarked_ns >= 30e6).name) == ["team"])'
run 0 anypapi report anypapi_output
has "$out" '^Other threads, which marked no region, used CPU time during team \('
has "$out" 'ANYPAPI_SCOPE=process'
run 0 anypapi report --csv anypapi_output
has "$err" 'ANYPAPI_SCOPE=process'
by_thread=$PWD/anypapi_output
if can "threads that a sanitizer does not add to" no-sanitizer; then
    for whole in wait_for_marked_workers work_between_regions; do
        habit 0 256 $whole 2
        run 0 anypapi report anypapi_output
        lacks "$out" 'Other threads'
    done
fi

ANYPAPI_SCOPE=process habit 0 256 use_old_and_new_threads 2
region team anypapi_output
between "$(jq '.counts[0].inclusive' <<<"$region")" 1500 "$(have no-sanitizer && echo 1600 || echo 9000)"
json "$out" '.scope == "process" and (.regions | all(has("unmarked_ns") | not))'
run 1 anypapi report "$by_thread" anypapi_output
has "$err" 'skipped .*its scope is the process'
run 1 anypapi report --diff "$by_thread" anypapi_output
has "$err" 'cannot compare counts of a thread with counts of a process'
fresh
run 0 env ANYPAPI_SCOPE=process marks pairs=1 fork begin=child touch=700 end=child exit=0
region child anypapi_output
about inclusive 700
run 0 env ANYPAPI_SCOPE=team marks pairs=1
has "$err" 'ANYPAPI_SCOPE must be thread or process'

finish
