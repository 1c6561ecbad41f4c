#!/bin/bash
# Suites and jobs: items, names, globs, the comment's size, ranks, rates, and the released formats.
# shellcheck source=tests/regions/common.bash
. "$SOURCE_DIR/tests/regions/common.bash"

# Items add up, go to the innermost region, and are left out with an unfinished call.
ANYPAPI_OUTPUT=items ANYPAPI_METRICS='twice = 2 * items' run 0 marks items=1 begin=a items=2 begin=b items=5 end=b \
    items=3 items=-1 end=a begin=a begin=b items=100 end=a begin=a begin=b end=b items=9223372036854775807 end=a \
    begin=a items=1000
equal "$(cut -d: -f1 <<<"$out" | xargs)" "items=1 items=-1 end=a items=9223372036854775807"
region a items
json "$out" '.regions | map([.name, .items, .metrics[0].value]) == [["a", 5, 10], ["b", 5, 10]]'

ANYPAPI_OUTPUT=paths holds marks begin=a begin=b items=2 end=b end=a begin=b items=3 begin=b items=4 end=b end=b
region b --flat paths
json "$region" '.items == 9'

# suite FILE NAME:FAULTS[:ITEMS]...: one run.
ANYPAPI_OUTPUT=model holds marks begin=a end=a
# shellcheck disable=SC2016,SC2094
suite() {
    mkdir -p "$(dirname "$1")"
    jq --arg file "$1" '.family = $file | .threads[0].regions |= [($ARGS.positional[] | split(":")) as $case | .[0] |
        .name = $case[0] | .time.inclusive = 9 | .counts[0].inclusive = ($case[1] | tonumber) |
        .items = ($case[2] // 0 | tonumber)]' model/*.json --args "${@:2}" >"$1"
}
gate() { run "$1" anypapi report --diff "${@:2}"; }

suite before Sort/a:1000:10 Sort/b:1000:10 Hash:1000 'x[]:10'
suite after Sort/a:3000:30 Sort/b:510:5 Hash:1040 'x[]:10'
run 0 anypapi report after
has "$(sed -n '/^per item/,$p' <<<"$out")" '^Sort/b +5 .* 102.00$'
run 0 anypapi report --csv after
has "$out" '"page-faults/item","","measured",1,102,'
gate 3 before after --limit page-faults=1% --json
json "$out" '(.breaches | map(.path[0])) == ["Sort/b", "Hash"] and
    (.changes | any(.path == ["Sort/a"] and .per_item and .before == 100 and .after == 100))'
gate 0 before after --limit 'page-faults@Sort*=3%' --limit 'page-faults@x[]=0%'
gate 0 before after --limit page-faults=1% --limit 'faults@S*=3%' --limit page-faults@Hash=5%
gate 3 before after --limit page-faults=9% --limit 'page-faults@S*=9%' --limit 'page-faults@Sort/[b-z]*=1%'
gate 0 before after --limit 'page-faults@S*=1%' --limit 'page-faults@Sort/*=3%'
gate 3 after before --limit page-faults=-1% --limit 'page-faults@*=9%'
gate 0 before after --limit 'page-faults=1%, floor=41'
gate 3 before after --limit page-faults=1%,floor=40
for name in faults PAGE-FAULTS perf::PERF_COUNT_SW_PAGE_FAULTS faults:u; do gate 0 before after --limit "$name=5%"; done
gate 3 before after --limit faults:k=5%
gate 2 before after --limit 'page-faults@a\\[=1%'
has "$err" 'with no ]'
gate 0 before after --limit 'page-faults@x\[*=1%'
jq '.events[0].name = "perf::PAGE-FAULTS"' after >respelled
gate 0 before respelled --limit page-faults=5%

# A new benchmark may be a region or a run of its own. One that has vanished fails for any measure.
suite old/1 a:10 && suite old/2 b:10
cp -r old new && suite new/3 c:10
gate 3 old new --limit page-faults=1%
has "$err" 'in c: no calls before; --allow-new'
gate 0 old new --limit page-faults=1% --allow-new
gate 3 new old --limit calls=0% --allow-new
equal "$err" "anypapi report: the limit calls=0% fails in c: no calls after."
suite all/1 a:10 b:10 && suite all/2 a:10 b:10
suite some/1 a:10 b:10 c:10 && suite some/2 a:10 c:10
gate 3 all some --limit page-faults=1% --allow-new
has "$err" 'in b: it ran in 2 of 2 runs before, and in 1 of 2 after'

# Work may also go missing inside the region of a limit, with a thread, or with the items.
ANYPAPI_OUTPUT=nested holds marks begin=a begin=b end=b end=a begin=c begin=d end=d end=c
ANYPAPI_OUTPUT=hollow holds marks begin=a begin=b end=b end=a begin=c end=c
gate 3 nested hollow --limit calls@c=0%
has "$err" 'in c/d: no calls after'
gate 0 nested hollow --limit calls@a=0%
gate 0 hollow nested --limit calls@c=0%
ANYPAPI_OUTPUT=two-threads holds marks nap=0 nap=0
ANYPAPI_OUTPUT=one-thread holds marks nap=0
ANYPAPI_OUTPUT=same-calls holds marks begin=nap end=nap begin=nap end=nap
gate 3 two-threads one-thread --limit calls=0%
has "$err" 'the threads per run fell from 2 to 1'
gate 0 two-threads same-calls --limit calls=0%
suite handled a:1000:10 && suite idle a:5
gate 3 handled idle --limit page-faults=1%
has "$err" 'items before, and none after'
gate 0 idle handled --limit calls=0%

# A program that fails between two calls leaves a whole file.
ANYPAPI_OUTPUT=ended holds marks pairs=2
ANYPAPI_OUTPUT=terminated run 143 env --default-signal=TERM bash -c 'marks pairs=1 kill=15; exit $?'
gate 3 ended terminated --limit calls=0%
has "$err" 'fails: the command exited with 143 after'
if can "the exit status of regions" glibc; then
    ANYPAPI_OUTPUT=failed run 4 marks pairs=1 exit=4
    gate 3 failed failed --limit calls=0%
    has "$err" 'fails: the command exited with 4 after'
fi

run 0 anypapi report --sort faults --top 2 after
equal "$(sed -n '/^region/,/^$/p' <<<"$out" | cut -d' ' -f1 | xargs)" "region Sort/a Hash"
gate 0 before after --sort page-faults --top 2
equal "$(sed -n '/^page-faults/,$p' <<<"$out" | cut -d' ' -f1 | xargs)" "page-faults:u Hash Sort/b"
run 1 anypapi report --sort nonsense after
for options in "--top 0" "--top x" "--top 1 --csv" --allow-new; do
    # shellcheck disable=SC2086
    run 2 anypapi report $options after
done

# The comment: the verdict, what failed, what changed, and the rest folded, at any size.
gate 3 before after --limit 'page-faults@Sort*=1%' --markdown
equal "$(grep -oE '^(\*\*Past|- |\| .(Sort/.|Hash)|<details)' <<<"$out" | tr -d '`\n')" '**Past- | Sort/b| Hash| Sort/b| Sort/a<details'
mapfile -t cases < <(seq -f "$(printf '<|%.0s' {1..100})%g" 600)
suite large "${cases[@]/%/:100}" && suite larger "${cases[@]/%/:200}"
gate 3 large larger --limit page-faults=1% --markdown
between "$(wc -l <<<"$out")" 20 35
has "$out" '^- and 590 more'
gate 3 large larger --limit page-faults=1% --markdown --top 9999
between "$(wc -c <<<"$out")" 40000 60000
equal "$(tail -1 <<<"$out")" '</details>'

# Different commands are never runs of one, and their arguments are not shown.
count() { holds anypapi stat --json -e page-faults "$@"; }
mkdir plain named
count -o plain/one.json -- true secret1
count -o plain/two.json -- true secret2
count -o plain/twice.json -- true secret2
gate 0 plain plain --limit page-faults=0% --markdown
lacks "$out$err" secret
run 0 anypapi report --json plain
json "$out" '.regions | map([.name, .calls]) == [["one", 1], ["twice", 2]]'
count -o named/1 --name 'a b' -r 2 -- true 1
count -o named/2 --name c -- true 2
run 0 anypapi report --json named
json "$out" '.regions | map([.name, .calls]) == [["a b", 2], ["c", 1]]'
count -o named/3 --name c -- true 3
run 1 anypapi report named
has "$err" 'skipped named/3: an earlier file has the name "c" for another command'

# Ranks.
mkdir job
for rank in 0 1 2 10; do
    jq ".rank = $rank | .family = \"$rank\" | .threads[0].regions[0] |= (.time.inclusive = 200000000 |
        .counts[0].inclusive = $((rank == 2 ? 200 : 100))) | .threads[0] += {first_us: 1, last_us: 200001}" model/*.json >job/$rank
done
run 0 anypapi report job
has "$(sed -n '/^imbalance/,$p' <<<"$out")" '^a +4 +\+0.0% +\+60.0% in rank 2$'
region a job
json "$region" '.counts[0] | .highest_rank == 2 and .imbalance_percent == 60'
run 0 anypapi report --per-rank --json job
json "$out" '.regions | map([.name, .counts[0].inclusive]) ==
    [["a [rank 0]", 100], ["a [rank 1]", 100], ["a [rank 2]", 200], ["a [rank 10]", 100]]'

# Rates are over the time that passed: ranks side by side, runs in turn, and threads in turn.
rates=(-M 'rate = calls / elapsed, old = calls / thread-time')
region a "${rates[@]}" job
json "$region" '.metrics | map(.value) == [20, 5]'
jq '.job = "another"' job/0 >job/again
region a "${rates[@]}" job
json "$region" '.metrics | map(.value) == [12.5, 5]'
gate 0 job/0 job "${rates[@]}" --json
json "$out" '.changes | any(.measure == "rate" and .before == 5 and .after == 12.5)'
# A main thread that lived for 10 s joins three others, which lived only for their calls.
jq '.threads |= [.[0] + {last_us: 10000000}, .[0] + {id: (.[0].id + (1, 2, 3)), first_us: 5000000, last_us: 5200000}]' job/0 >team
region a "${rates[@]}" team
json "$region" '.metrics | map(.value) == [20, 5]'
mapfile -t naps < <(yes nap=0 | head -300)
ANYPAPI_OUTPUT=turns holds marks nap=5 nap=5 "${naps[@]}"
region nap "${rates[@]}" turns
json "$region" '.threads == 302 and (.metrics[0].value / .metrics[1].value | . > 0.999 and . < 1.001)'
# Exited threads had it in two places for a second each, and inside itself.
jq '.threads |= [.[-1] | .regions |= (.[0] + {calls: 1, elapsed: 1000000000} |
    [., .parent = 0, .name = "outer", .parent = 2])]' turns/*.json >exited
region nap --flat "${rates[@]}" exited
json "$region" '.metrics[0].value == 1.5'
run 0 anypapi report --per-thread --json turns
json "$out" '.regions | length == 257 and any(.name | test("^nap .process [0-9]+, thread [0-9]+.$"))'

# What each release wrote opens whole, and compares with what this one writes.
ANYPAPI_OUTPUT=now-regions holds marks begin=outer begin=inner touch=100 end=inner end=outer
PAPI_OUTPUT_DIRECTORY=now-papi holds marks_hl begin=outer begin=inner touch=100 end=inner end=outer
holds anypapi stat --json -e page-faults:u -o now-stat -- true
for file in "$SOURCE_DIR"/tests/regions/released/*.json; do
    kind=${file##*-} kind=${kind%.json}
    run 0 anypapi report --json "$file"
    json "$out" "[.regions[].counts[0].inclusive] | length > 0 and all(. > 0)"
    [ "$kind" = stat ] || json "$out" '.regions[1] | .name == "inner" and .parent == 0 and (.counts[0].self | IN(100, 101))'
    gate 0 "$file" "now-$kind" --limit page-faults=100000%
done

finish
