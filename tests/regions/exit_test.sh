#!/bin/bash
# What is written at exit, by regions and by PAPI_hl_* alike.
# shellcheck source=tests/regions/common.bash
. "$SOURCE_DIR/tests/regions/common.bash"

for program in "${!output_of[@]}"; do
    output=${output_of[$program]}

    # The directory is fixed by the first region, and bad ends cost nothing else.
    fresh
    mkdir elsewhere
    run 3 "$program" begin=open begin=outer chdir=elsewhere end=stray begin=lost begin=leaf touch=500 \
        end=leaf end=outer exit=3
    equal "$(cut -d: -f1 <<<"$out" | xargs)$err" "end=stray end=outer"
    region outer "$output"
    about inclusive 500
    about self 0
    json "$out" '.regions | map([.name, .parent, .calls, .unfinished]) ==
        [["open", null, 0, 1], ["outer", 0, 1, 0], ["lost", 1, 0, 1], ["leaf", 2, 1, 0]] and
        .[0].time.inclusive == null'

    # A forked child reports only its own regions, also when it is part of a rank.
    fresh
    run 0 env PMI_RANK=5 "$program" begin=before end=before begin=across fork begin=child touch=700 \
        end=child end=across exit=0 touch=300 end=across
    equal "$out$err" ""
    equal "$(files_in "$output")" 2
    equal "$(for file in "$output"/rank*000005*; do
        anypapi report --json "$file" | jq -r '[.regions[].name] | join("+")'
    done | sort | xargs)" "before+across child"
    region child "$output"
    about inclusive 700
    region across "$output"
    about inclusive 300

    # A child with no regions of its own, and a program with none, write nothing.
    fresh
    run 0 "$program" touch=1
    equal "$(files_in .)" 0
    run 0 "$program" begin=a fork end=a exit=0 end=a
    equal "$(files_in "$output")" 1

    # No run overwrites another's.
    fresh
    for _ in 1 2 3; do run 0 env SLURM_PROCID=0 "$program" pairs=1; done
    region pair "$output"*
    json "$region" '.calls == 3 and .processes == 3'

    # Other threads are still marking regions.
    fresh
    run 4 "$program" busy=3 exit=4
    region pair "$output"
    json "$region" '.threads == 3 and .unfinished <= 3'

    # A place that cannot be written gives one message, no file and the program's own status.
    fresh
    touch plain
    mkdir -m 555 locked
    for place in plain/below $(can "a directory without permission" no-root && echo locked); do
        run 7 env ANYPAPI_OUTPUT="$place" PAPI_OUTPUT_DIRECTORY="$place" "$program" pairs=5000 exit=7
        equal "$out$(wc -l <<<"$err")" 1
        has "$err" "^anypapi: cannot write .*$place.*: (Not a directory|Permission denied)\\. Set "
    done
    for pairs in 50 5000; do
        # shellcheck disable=SC2016
        run 7 bash -c 'ulimit -f 1; exec "$@"' - "$program" begin={1..9} end={9..1} pairs=$pairs exit=7
        equal "$out$(wc -l <<<"$err")" 1
        has "$err" 'cannot write .*File too large'
        equal "$(files_in "$output")" 0
    done

    # So does a report into a pipe that nobody reads.
    fresh
    mkfifo pipe
    exec 8<>pipe
    exec 9>pipe 8<&-
    ANYPAPI_REPORT=table PAPI_REPORT=1 "$program" pairs=1 exit=7 >&9 2>&9
    equal $? 7
    exec 9>&-

    # Switched off, a mark does nothing, and cannot fail.
    fresh
    run 0 env ANYPAPI_REGIONS=Off ANYPAPI_REPORT=table "$program" pairs=3 end=stray begin=open
    equal "$out$err$(files_in .)" 0
    run 0 env ANYPAPI_REGIONS=1 "$program" pairs=3
    equal "$(files_in "$output")" 1

    # A difference that counts -1 is a count like any other.
    fresh
    echo EVENT,BALANCE,DERIVED_SUB,major-faults,minor-faults >balance.csv
    if can "a count of exactly -1" no-sanitizer; then
        run 0 env PAPI_USER_EVENTS_FILE=balance.csv {ANY,}PAPI_EVENTS=BALANCE,page-faults "$program" rank=1
        region pages "$output"
        json "$region" '.counts | map([.inclusive, .self, .min, .max]) == [[-1, -1, -1, -1], [1, 1, 1, 1]]'
    fi

    # Any name comes back as it went in.
    fresh
    name=$'=1+1 "q" \\ ; \n\t\e[31m é'
    run 0 "$program" "begin=$name" "end=$name"
    region "$name" "$output"
    json "$region" '.calls == 1'
    for option in "" --csv "--folded=time"; do
        run 0 anypapi report $option "$output"
        lacks "$out" '[[:cntrl:]]'
    done
    equal "$(tr -cd ';\n' <<<"$out" | wc -c)" 1
done

# Marks that are compiled out need no library.
fresh
holds compile without -DANYPAPI_NO_REGIONS -I"$SOURCE_DIR/include" "$SOURCE_DIR/tests/regions/marks.c"
run 0 ./without pairs=3 end=stray
equal "$out$err$(ls)" without

# The variables of regions.
fresh
run 0 env -u ANYPAPI_EVENTS ANYPAPI_OUTPUT=a/b ANYPAPI_METRICS='ipc, rate = faults / elapsed' marks pairs=1
equal "$err" ""
json "$(cat a/b/*.json)" '.version == 1 and .host != "" and .cpu != "" and .rank == null and
    (.events | any(.name == "task-clock" and .backend == "perf" and .coverage == 1)) and
    (.events | all(.status == "counted" or .reason != "")) and
    (.events | any(.name == "cycles")) and (.metrics | map(.name) == ["ipc", "rate"])'
run 0 env ANYPAPI_OUTPUT=none ANYPAPI_REPORT=table marks begin=shown end=shown
has "$err" '^shown +1 '
equal "$(ls)" a

# A slip in one of them is named, and the rest is counted.
for slip in ANYPAPI_EVENTS=page-faults,slip ANYPAPI_METRICS=slip ANYPAPI_REPORT=slip 'ANYPAPI_EVENTS={slip'; do
    fresh
    run 0 env "$slip" marks begin=a touch=100 end=a
    has "$err" '^anypapi: regions ignored a setting: '
    region a anypapi_output
    json "$region" '.counts | any(.inclusive >= 100)'
done

# Numbers do not follow the program's locale.
fresh
if can "a German locale" glibc locales; then
    run 0 localedef -i de_DE -f UTF-8 ./de
    run 0 env LOCPATH="$PWD" ANYPAPI_METRICS='half = 0.5' ANYPAPI_REPORT=csv marks locale=de pairs=1
    equal "$out" ""
    has "$err" '"half","","measured",1,0\.5,'
    json "$(cat anypapi_output/*)" '.threads[0].regions[0].metrics[0].value == 0.5'
fi

finish
