#!/bin/bash
# anypapi report --diff: runs, means, limits and Markdown.
# shellcheck source=tests/regions/common.bash
. "$SOURCE_DIR/tests/regions/common.bash"

# record DIRECTORY STEP...: one run.
record() { ANYPAPI_OUTPUT=$1 holds marks "${@:2}"; }

# forge DIRECTORY COUNT... : a run for each count, whose region "pages" has exactly that many faults.
forge() {
    local directory=$1 number=0
    shift
    mkdir "$directory"
    for count; do
        number=$((number + 1))
        jq ".family = \"$number\" | .threads[0].regions |= [.[1] | .counts[0].inclusive = $count]" \
            model/*.json >"$directory/$number.json"
    done
}

change() { jq --arg name "$1" 'first(.changes[] | select(.measure == $name and .path[-1] == "pages"))' <<<"$out"; }

# Real runs: 10% more faults, against three runs before.
for _ in 1 2 3; do record base rank=20000; done
record same rank=20000
record more rank=22000
run 0 anypapi report --diff base same --limit page-faults@pages=2%
has "$out" '^Means of 3 runs before and 1 after'
has "$out" '^page-faults:u +before'
run 3 anypapi report --diff base more --limit page-faults@pages=2% --limit calls=0%
has "$err" '^anypapi report: the limit page-faults@pages=2% fails in pages: \+(9|10)\.[0-9]+%, from 2'
equal "$(wc -l <<<"$err")" 1
run 0 anypapi report --diff base more --limit page-faults:u@pages=20%
run 0 anypapi report --diff base more
run 0 anypapi report base
has "$out" '^The totals are those of 3 runs, added up'

# The mean, the spread, and both sides of a limit.
record model rank=1
forge before 90 100 110
forge after 102 106
forge exact 102
run 0 anypapi report --diff --json before after
json "$out" '.runs_before == 3 and .runs_after == 2 and (has("breaches") | not)'
json "$(change page-faults)" '.before == 100 and .after == 104 and .change_percent == 4 and
    .before_spread_percent == 10 and .within_spread'
run 0 anypapi report --diff --csv before after
has "$out" '^"pages","page-faults",100,104,4,false,10,2\.7196[0-9]*,true$'
run 3 anypapi report --diff before after --limit 'page-faults = 3.9 %'
has "$out" '^pages +100 \+-10.0% +104 \+-2.7% +\+4.0% +within the spread$'
run 0 anypapi report --diff before exact --limit page-faults=2%
run 3 anypapi report --diff before exact --limit page-faults=1.99%
run 0 anypapi report --diff exact before --limit page-faults=0%
run 3 anypapi report --diff exact before --limit page-faults=-1%
run 3 anypapi report --diff before after -M 'each = page-faults / calls' --limit each=3%
run 0 anypapi report --diff before after -M 'each = page-faults / calls' --limit each=5%

# What was not measured cannot pass.
forge zero 0
forge lost null
run 0 anypapi report --diff zero zero --limit page-faults=0%
run 3 anypapi report --diff --json zero exact --limit page-faults=1000000%
json "$out" '.breaches == [{limit: "page-faults=1000000%", path: ["pages"], reason: "rose from 0, from 0 to 102"}]'
run 3 anypapi report --diff exact lost --limit page-faults=50%
has "$err" 'not measured after'
run 3 anypapi report --diff lost exact --limit page-faults=50%
run 3 anypapi report --diff exact exact --limit page-fualts=50%
has "$err" 'in neither side, which have calls, time, page-faults'
run 3 anypapi report --diff exact exact --limit page-faults@pgaes=50%
run 3 anypapi report --diff exact model --limit page-faults=50%
has "$err" 'fails in warm-up: no calls before'
run 1 anypapi report --diff exact absent --limit page-faults=50%
jq '.events[0].domain = "uk"' exact/1.json >kernel.json
run 3 anypapi report --diff exact kernel.json --limit page-faults=50%
has "$err" 'differ in whether user and kernel mode are counted'
run 3 anypapi report --diff exact kernel.json -M 'each = page-faults / calls, s = elapsed' --limit each=50% --limit s=0%
has "$err" 'limit each=50% fails: .* differ in whether user and kernel mode are counted'
equal "$(grep -c 'the limit' <<<"$err")" 1
jq '.events[0].domain = "k"' exact/1.json >only-kernel.json
run 0 anypapi report only-kernel.json
has "$out" ' page-faults:k$'
jq '.threads[0].regions[0].unfinished = 1' exact/1.json >unfinished.json
run 3 anypapi report --diff exact unfinished.json --limit page-faults=50%
has "$err" 'fails in pages: a call is unfinished after'
run 0 anypapi report --diff unfinished.json unfinished.json --limit page-faults=0%
cp -r exact cut && echo '{' >cut/2.json
run 1 anypapi report --diff exact cut
run 3 anypapi report --diff --markdown exact cut --limit page-faults=50%
has "$out" '^- .*a file was skipped'
for limit in page-faults page-faults=2 =2% page-faults=2,5% page-faults@=2% page-faults=--2% page-faults=nan% \
    'page-faults@[a=2%' "page-faults@a\\=2%" page-faults=2%,floor=-1 page-faults=2%,floor= page-faults=2%5; do
    run 2 anypapi report --diff exact exact --limit "$limit"
done
run 2 anypapi report exact --limit page-faults=2%

# Names stay text in Markdown.
# shellcheck disable=SC2016
names=('@all *x* <b>' $'a|b`c\\ <img> [x](y)\n# z' '|www.example.com a@b.c')
for name in "${names[@]}"; do record odd "begin=$name" "end=$name"; done
run 3 anypapi report --diff --markdown odd odd --limit '`|=1%'
# shellcheck disable=SC2016
has "$out" '`@all \*x\* <b>` `calls`: 1 to 1, \+0.0% <br>'
for name in "${names[@]}"; do record even "begin=$name" "end=$name" "begin=$name" "end=$name"; done
run 0 anypapi report --diff --markdown --top 99 odd even
# shellcheck disable=SC2016
has "$out" '^\| `@all \*x\* <b>` \| `calls` \| 1 \| 2 \| \+100.0% \|  \|$'
has "$out" '^\| <code>a&#124;b&#96;c&#92; &#60;img&#62; &#91;x&#93;\(y\)\\x0a&#35; z</code> '
has "$out" '^\| <code>&#124;www&#46;example&#46;com a<span>@</span>b&#46;c</code> '
equal "$(grep '^|' <<<"$out" | tr -cd '|\n' | sort -u)" '|||||||'

# Which processes are one run.
runs_in() { run 0 anypapi report --json "$1" && equal "$(jq .runs <<<"$out")" "$2"; }
record forked pairs=1 fork pairs=1 exit=0
runs_in forked 1
for step in 0 1; do
    for rank in 0 1 2; do SLURM_JOB_ID=7 SLURM_STEP_ID=$step SLURM_PROCID=$rank record steps pairs=1; done
done
runs_in steps 2
for rank in 0 1; do PMI_RANK=$rank record fewer pairs=1; done
run 3 anypapi report --diff steps fewer --limit calls=0%
has "$err" 'the ranks per run fell from 3 to 2'
run 0 anypapi report --diff fewer steps --limit calls=50%
for rank in 0 1 0 1 0 1; do PMI_RANK=$rank record script pairs=1; done
runs_in script 3
SLURM_PROCID=0 FLUX_TASK_RANK=4 FLUX_JOB_ID=f1 record launchers pairs=1
SLURM_PROCID=0 PALS_RANKID=5 PALS_APID=p1 record launchers pairs=1
json "$(jq -s 'map([.rank, .job])' launchers/*)" '. == [[4, "f1"], [5, "p1"]]'
for _ in 1 2; do PAPI_OUTPUT_DIRECTORY=papi holds marks_hl rank=500; done
runs_in papi 2

# Nothing unlike is added silently.
run 1 anypapi report --json exact kernel.json
json "$out" '.processes == 1'
has "$err" 'skipped kernel.json: its "page-faults" differs .* in whether user and kernel'
jq '.events[0].scale = 2' exact/1.json >scale.json
run 1 anypapi report exact scale.json
has "$err" 'in the scale'
jq '.events[0].formula = "other" | .program = "another"' exact/1.json >other.json
run 0 anypapi report exact other.json
has "$err" 'adds up different programs: .*marks and another'
has "$err" 'different definitions of "page-faults"'

# The files of stat: one run, several in one document, and several documents.
stat_of() { holds anypapi stat --json -e page-faults "${@:2}" -- marks touch="$1"; }
stat_of 20000 -o one.json
stat_of 20000 -o repeated.json -r 3
for _ in 1 2; do stat_of 22000 -o appended.json --append; done
run 0 anypapi report --diff --json repeated.json one.json --limit page-faults=2%
json "$out" '.runs_before == 3 and .runs_after == 1 and .breaches == []'
run 3 anypapi report --diff --json one.json appended.json --limit page-faults=2%
json "$out" '.runs_after == 2 and .breaches[0].path == ["command"]'
run 0 anypapi report --diff one.json appended.json --limit page-faults=20%
jq '.exit_status = 139' one.json >crashed.json
run 0 anypapi report crashed.json
has "$err" 'exited with 139'
run 3 anypapi report --diff one.json crashed.json --limit page-faults=2%
has "$err" 'fails: the command exited with 139 after'
run 3 anypapi report --diff crashed.json crashed.json --limit page-faults=2%

finish
