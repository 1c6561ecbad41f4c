#!/bin/bash
# What a newcomer tries first: the README's example, and scripts/demo.
# shellcheck source=tests/sim/common.bash
. "$SOURCE_DIR/tests/sim/common.bash"

# shellcheck disable=SC2016 # the backquotes are Markdown's
sed -n '/^```c$/,/^```$/{/^```/!p}' "$SOURCE_DIR/README.md" >app.c
libraries=$BUILD_DIR/lib/.libs
run 0 "${cc[@]}" -Wall -Werror -O2 -I"$SOURCE_DIR/include" -I"$BUILD_DIR/include" -o app app.c \
    -L"$libraries" -Wl,-rpath,"$libraries" -lanypapi
run 0 ./app
has "$out" '^page-faults +[1-9][0-9]* counted'
have pmu || has "$out" '^PAPI_L3_TCM +-1 unavailable .*anypapi run -b sim'
run 0 anypapi run -b sim -- ./app
has "$out" '^PAPI_L3_TCM +10[45][0-9]{4} simulated'
run 1 env ANYPAPI_BACKEND=sim ./app
equal "$out" ""

mkdir empty
cd empty || exit
run 0 env -u ANYPAPI_EVENTS ANYPAPI_DEMO_BUILD="$BUILD_DIR" "$SOURCE_DIR/scripts/demo"
has "$out" '^by columns +1 .*#'
has "$out" '^  sum +3 '
if ! have pmu; then
    simulated=${out#*== SIMULATED}
    has "$simulated" '^by rows +1 +26[0-9],[0-9]{3} +26[0-9],[0-9]{3}$'
    has "$simulated" '^by columns +1 +4,[0-9,]{7} +4,[0-9,]{7}$'
fi
equal "$(ls -A)" ""
holds left_nothing

finish
