#!/bin/bash
# Regions on an emulated PMU, where a nanosecond is an instruction. The guest prints; this checks.
# shellcheck source=tests/command/checks.bash
. tests/command/checks.bash

lists=(instructions "instructions,cycles" "PAPI_TOT_INS,PAPI_TOT_CYC" "instructions,cycles,r3,r4"
    "task-clock,page-faults,cycles,instructions,r3,r10")
work='begin=work spin=1000000 end=work'
out=$(guest "./regions_pmu_test; echo \"suite \$?\"
    for list in ${lists[*]}; do echo \"pair \$list \$(./regions pair \$list)\"; done
    rm -r papi_hl_output*
    ./marks $work; ./marks_hl $work
    anypapi report --csv anypapi_output | sed 's/^/ours /'
    anypapi report --csv papi_hl_output | sed 's/^/hl /'
    mkdir full; mount -t tmpfs -o size=16k none full; dd if=/dev/zero of=full/filler 2>/dev/null
    for program in marks marks_hl; do
        ANYPAPI_OUTPUT=full PAPI_OUTPUT_DIRECTORY=full ./\$program pairs=2000 exit=7 2>&1
        echo \"status \$?\"
    done
    echo \"left \$(find full -type f)\"") || fail "the guest failed"
grep -vE '^(ours|hl|pair) ' <<<"$out"

has "$out" '^suite 0$'
for list in "${lists[@]}"; do
    read -r _ _ one ours hl < <(grep "^pair $list " <<<"$out")
    echo "$list: a read takes $one instructions, a pair two reads and $((ours - 2 * one)), a pair of" \
        "PAPI_hl_* two reads and $((hl - 2 * one))"
    between $((ours - 2 * one)) 1 400
done

# The default events include the PMU's, and bring their metrics.
for source in ours hl; do
    has "$out" "^$source \"work\",.*\"ipc\",\"\",\"measured\",1,(1|0\\.99|1\\.00)[0-9]*,"
done

equal "$(grep -c '^anypapi: cannot write .*No space left on device' <<<"$out")" 2
equal "$(grep -c '^status 7$' <<<"$out")" 2
has "$out" '^left full/filler$'

finish
