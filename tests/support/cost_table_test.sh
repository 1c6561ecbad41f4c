#!/bin/bash
# The comparison that guards the costs can fail, and its update rewrites nothing but the figures.
# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
cd "$scratch" || exit

document() {
    printf '%s\n' '## Costs' '' '| | PAPI | ours |' '|---|--:|--:|' "| read |  | $1 |" "| init | 1,000 | $2 |" \
        '' '| read | 1 | 2 |'
}
table() { run "$1" "$SOURCE_DIR/tests/guest/cost-table" "$2" costs.md '## Costs' < <(printf '%s\n' "${@:3}"); }

document 200 '8.00 M' >costs.md
table 0 check 'read|ours|205.9' 'init|ours|7770000' 'init|PAPI|2000'
has "$err" '^note: "init", PAPI: is 2,000, but recorded as 1,000$'
table 1 check 'read|ours|206.1' 'init|ours|8000000'
has "$err" '^FAIL: "read", ours: is 206, but recorded as 200$'
table 1 check 'read|ours|200' 'init|ours|7750000'
table 1 check 'read|ours|200'
table 1 check 'read|ours|200' 'init|ours|8000000' 'stop|ours|5'
table 1 update 'read|ours|300'
equal "$(<costs.md)" "$(document 200 '8.00 M')"
table 0 update 'read|ours|12345.6' 'init|ours|1234567' 'init|PAPI|1000'
equal "$(<costs.md)" "$(document 12,346 '1.23 M')"

finish
