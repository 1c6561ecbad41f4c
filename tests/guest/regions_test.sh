#!/bin/bash
# Regions on an emulated PMU, where a nanosecond is an instruction. The guest prints; this checks.
# shellcheck source=tests/command/checks.bash
. tests/command/checks.bash

work='begin=work spin=1000000 end=work'
# Each spelling of "instructions" is an event of its own.
eleven=$(printf 'r%0*d,' 1 8 2 8 3 8 4 8 5 8 6 8 7 8 8 8 9 8 10 8 11 8)
out=$(guest "./regions_pmu_test; echo \"suite \$?\"
    ./marks $work; ./marks_hl $work
    anypapi report --csv anypapi_output | sed 's/^/ours /'
    anypapi report --csv papi_hl_output | sed 's/^/hl /'
    for events in r8 $eleven; do
        PAPI_OUTPUT_DIRECTORY=short PAPI_MULTIPLEX=1 PAPI_EVENTS=\$events ./marks_hl short=160
        echo \"short \$(cat short/papi_hl_output/* | tr -d ' \n')\"
    done
    anypapi report --csv short/papi_hl_output | sed 's/^/report /'
    mkdir full; mount -t tmpfs -o size=16k none full; dd if=/dev/zero of=full/filler 2>/dev/null
    for program in marks marks_hl; do
        ANYPAPI_OUTPUT=full PAPI_OUTPUT_DIRECTORY=full ./\$program pairs=2000 exit=7 2>&1
        echo \"status \$?\"
    done
    echo \"left \$(find full -type f)\"") || fail "the guest failed"
grep -vE '^(ours|hl|short|report) ' <<<"$out"

has "$out" '^suite 0$'

# The default events include the PMU's, and bring their metrics.
for source in ours hl; do
    has "$out" "^$source \"work\",.*\"ipc\",\"\",\"measured\",1,(1|0\\.99|1\\.00)[0-9]*,"
done

# Calls that are shorter than a turn each get an estimate, so that both tools can add them up.
truth=$(sed -n 's/^short //p' <<<"$out" | jq -s '[.[0].threads[].regions[].r8 | tonumber] | add')
mkdir "$scratch/short"
sed -n 's/^short //p' <<<"$out" | tail -1 >"$scratch/short/rank_000000.json"
json "$(cat "$scratch"/short/*)" '.event_definitions | length == 11 and all(.estimated == "yes")'
run_output=$out
run 0 env -C "$scratch" papi_hl_output_writer --source "$scratch/short" --type=summary --notation=raw
totals=$(jq '.short | with_entries(select(.key | test("^r0*8$")))[].total' <<<"$out")
out=$run_output
echo "$truth instructions in short calls: $(xargs <<<"$totals")"
equal "$(wc -l <<<"$totals")" 11
for total in $totals; do between "$total" $((truth * 9 / 10)) $((truth * 11 / 10)); done
has "$out" "^report \"short\",.*\"r8\",\"\",\"estimated\",1,$(head -1 <<<"$totals"),"

equal "$(grep -c '^anypapi: cannot write .*No space left on device' <<<"$out")" 2
equal "$(grep -c '^status 7$' <<<"$out")" 2
has "$out" '^left full/filler$'

finish
