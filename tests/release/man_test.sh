#!/bin/bash
# The installed manual has a page for each exported function, and agrees with the headers.
set -euo pipefail
# shellcheck source=tests/support/needs.bash
. "$SOURCE_DIR/tests/support/needs.bash"
needs shared man groff
library=$BUILD_DIR/lib/.libs/libanypapi.so
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export MANPATH=$work/man MANWIDTH=80 LC_ALL=C.UTF-8

fail() {
    echo "$*"
    exit 1
}

MAKEFLAGS='' make -s -C "$BUILD_DIR" install-man install-man-links DESTDIR= mandir="$MANPATH"

for function in $(nm -D --defined-only "$library" | grep -oP ' T \Kanypapi_\w+'); do
    [ -e "$MANPATH/man3/$function.3" ] || fail "$function has no page."
    grep -q "[ *]$function(" "$MANPATH/man3/$function.3" || fail "$function has no synopsis."
done
[ -n "${function:-}" ] || fail "$library exports nothing."

for page in "$SOURCE_DIR"/docs/man/*.[37]; do
    installed=$MANPATH/man${page##*.}/${page##*/}
    warnings=$(man --warnings=w -l "$installed" 2>&1 >"$work/text")
    [ -z "$warnings" ] || fail "$page: $warnings"
    grep -q SYNOPSIS "$work/text" || fail "$page does not render."
done

# A prototype that differs from the header's does not compile beside it.
{
    echo '#include <anypapi.h>'
    sed -n '/^\.SH SYNOPSIS/,/^\.fi/{/^\./!p}' "$SOURCE_DIR"/docs/man/*.3
} >"$work/synopses.c"
$CC -std=gnu11 -fsyntax-only -I"$SOURCE_DIR/include" "$work/synopses.c"

# Prints each field of each struct, without comments or spacing.
fields() {
    sed -E 's|/\*.*||; /^ *\*/d; s/ +/ /g; s/ $//' "$@" |
        awk '/^typedef struct .*\{/ { name = $3 } name && NF { print name, $0 } /^\}/ { name = "" }' |
        sort -s -k1,1
}
diff <(fields "$SOURCE_DIR"/include/anypapi/*.h) <(fields "$SOURCE_DIR"/docs/man/*.3) ||
    fail "The structs in the headers (<) and in the manual (>) differ."
