#!/bin/bash
# Runs the tutorial's commands as they are written. Each must succeed, and print the status shown.
# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
needs simulator no-sanitizer shared pkg-config
use_built_command
unset ANYPAPI_{EVENTS,METRICS,OUTPUT,REGIONS,SIM_CACHES}
tutorial=$SOURCE_DIR/docs/tutorial.md

# shellcheck disable=SC2016 # the backquotes are Markdown's
sed -n '/^```c$/,/^```$/{/^```/!p}' "$tutorial" >primes.c
follow_page "$tutorial"
equal "$(grep '^status ' <<<"$out" | xargs)" "$(grep '^status ' "$tutorial" | xargs)"
has "$out" '^status 3$'

# A gate on simulated counts catches 1% more instructions, and never fails on the same program.
echo 'int main(int count, char **words) { for (volatile long left = 2000000 + 20000 * (count - 1); left--;); return !words; }' >loop.c
holds cc -O1 -o loop loop.c
for run in first second; do holds anypapi stat -b sim -e instructions --json -o $run.json -- ./loop; done
holds anypapi stat -b sim -e instructions --json -o more.json -- ./loop more
run 0 anypapi report --diff first.json second.json --limit instructions=0%
run 3 anypapi report --diff first.json more.json --limit instructions=0.5%

finish
