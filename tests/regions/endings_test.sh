#!/bin/bash
# Threads that allocate and mark regions are ended at random moments: by SIGTERM, SIGINT, SIGHUP, or
# exit in a handler. ENDINGS sets the number of runs.
# shellcheck source=tests/regions/common.bash
. "$SOURCE_DIR/tests/regions/common.bash"

# A sanitizer holds signals back, or objects to exit in a handler.
needs no-sanitizer

programs=(habits habits_hl) outputs=(anypapi_output papi_hl_output) statuses=(143 130 129 0)
files=0
for ((i = 0; i < ${ENDINGS:-24}; i++)); do
    kind=$((i / 4 % 2)) choice=$((RANDOM * 4 + i % 4))
    fresh
    # With one arena, every thread waits for the lock of the malloc that was interrupted.
    run "${statuses[i % 4]}" env MALLOC_ARENA_MAX=$((i / 8 % 2 ? 1 : 8)) timeout --foreground -s KILL 60 \
        "${programs[kind]}" be_ended_at_random $choice 2>/dev/null
    equal "$err" ""
    if [ "$out" = ended ]; then
        files=$((files + 1))
        run 0 anypapi report --json "${outputs[kind]}"
        json "$out" '.processes == 1 and .missing_processes == 0 and .regions[0].calls == 1 and
            (.regions | all(.calls == 0 or (.counts[0].self != null and .time.self == .time.inclusive)))'
    fi
    rm -rf "${outputs[kind]}"
done
echo "$i runs, of which $files had ended a region"

finish
