#!/bin/bash
# Regions and PAPI_hl_* in programs that close descriptors, have many threads, or leave abruptly.
# shellcheck source=tests/regions/common.bash
. "$SOURCE_DIR/tests/regions/common.bash"

declare -A habits_of=([marks]=habits [marks_hl]=habits_hl)

# habit STATUS DESCRIPTORS NAME [COUNT]: in a fresh directory, with that limit on descriptors.
habit() {
    fresh
    # shellcheck disable=SC2016
    run "$1" timeout -s KILL 60 bash -c 'ulimit -n "$0"; exec "$@"' "$2" "$program" "${@:3}"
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
        run 0 prlimit --nofile=64 "$program" use_every_descriptor
        has "$err" '^anypapi: cannot write .*: (Too many open files|No file descriptors available)\. Leave a file descriptor free at exit\.$'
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
        [ "$marks" = marks ] || flags=(-DWITH_PAPI "${with_dropin[@]}")
        holds compile "$scratch/own_malloc" -DOWN_MALLOC "$SOURCE_DIR/tests/regions/habits.c" "${flags[@]}" -ldl
        program=$scratch/own_malloc habit 0 256 mark_in_malloc 3
        region pages "$output"
        pages inclusive 900
        region malloc "$output"
        json "$region" '.calls >= 3 and .unfinished == 0'
    fi

    habit 143 256 be_terminated 2>/dev/null
    for ending in "143 256 be_terminated" "9 256 handle_termination"; do
        # shellcheck disable=SC2086
        ANYPAPI_WRITE_ON_SIGTERM=1 habit $ending 2>/dev/null
        region pages "$output"
        pages inclusive 300
        json "$out" '.regions | any(.name == "open" and .unfinished == 1)'
    done
done

finish
