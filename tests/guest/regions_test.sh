#!/bin/bash
# Regions on an emulated PMU, where a nanosecond is an instruction. The guest prints; this checks.
# shellcheck source=tests/command/checks.bash
. tests/command/checks.bash

work='begin=work spin=1000000 end=work'
out=$(guest "./regions_pmu_test; echo \"suite \$?\"
    ./marks $work; ./marks_hl $work
    anypapi report --csv anypapi_output | sed 's/^/ours /'
    anypapi report --csv papi_hl_output | sed 's/^/hl /'
    mkdir full; mount -t tmpfs -o size=16k none full; dd if=/dev/zero of=full/filler 2>/dev/null
    for program in marks marks_hl; do
        ANYPAPI_OUTPUT=full PAPI_OUTPUT_DIRECTORY=full ./\$program pairs=2000 exit=7 2>&1
        echo \"status \$?\"
    done
    echo \"left \$(find full -type f)\"") || fail "the guest failed"
grep -vE '^(ours|hl) ' <<<"$out"

has "$out" '^suite 0$'

# The default events include the PMU's, and bring their metrics.
for source in ours hl; do
    has "$out" "^$source \"work\",.*\"ipc\",\"\",\"measured\",1,(1|0\\.99|1\\.00)[0-9]*,"
done

equal "$(grep -c '^anypapi: cannot write .*No space left on device' <<<"$out")" 2
equal "$(grep -c '^status 7$' <<<"$out")" 2
has "$out" '^left full/filler$'

finish
