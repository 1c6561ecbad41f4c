#!/bin/bash
# Our header and symbols against those of the installed PAPI.
# shellcheck source=tests/dropin/common.sh
. "$SOURCE_DIR/tests/dropin/common.sh"
export LC_ALL=C

# versions.tsv gives offsets for 64-bit machines only.
needs 64-bit

# Our facts, changed as versions.tsv says for a version.
as_version() {
    awk -F '\t' -v OFS='\t' -v version="$1" '
        NR == 1 { for (i = 3; i <= NF; i++) if ($i == version) column = i; if (!column) exit 1; next }
        NR == FNR { listed[$1, $2]; if ($column != "-") print $1, $2, $column; next }
        !(($1, $2) in listed)' "$here/versions.tsv" ours | sort
}

bash "$here/header-facts" "${cc[@]}" -I"$prefix/include" >ours
[ "$(wc -l <ours)" -gt 700 ] || fail "too few facts were found in our header"
as_version 7.2 | diff - ours
grep -qx '#define PAPI_VERSION PAPI_VERSION_NUMBER(7,2,0,0)' "$prefix/include/papi.h"

# Each Fortran constant has the C value, as a 32-bit integer.
awk 'NR == FNR { c[$2] = $3; next } { value = $3 ~ /^\(/ ? -2^31 : $3 }
    !($2 in c) || (c[$2] - value) % 2^32 { print "differs: " $0; bad = 1 } END { exit bad }' \
    ours "$prefix/include/fpapi.h"

can "the comparison with PAPI" reference-papi || exit 0
bash "$here/header-facts" "${cc[@]}" >theirs
version=$(awk '$2 == "PAPI_VER_CURRENT" { printf "%d.%d", $3 / 2^24, $3 / 2^16 % 256 }' theirs)
as_version "$version" >expected
diff expected theirs
echo "$(wc -l <theirs) facts agree with PAPI $version"

exported() { nm -D --defined-only "$1" | awk '$3 ~ /^(PAPIF?|papif)_/ { print $3 }' | sort; }
exported "$("${cc[@]}" -print-file-name=libpapi.so)" >wanted
grep -qx PAPI_read wanted || fail "the symbols of PAPI were not found"
comm -23 wanted <(exported "$prefix/lib/libpapi.so") >missing
[ ! -s missing ] || fail "the drop-in lacks $(xargs <missing)"

fortran_names() { awk '$1 == "#define" { print $2 }' "$1" | sort -u; }
their_header=$REFERENCE_PAPI/include/fpapi.h
if [ ! -e "$their_header" ]; then
    note_skip "the Fortran constants" papi-fortran-header
    exit 0
fi
fortran_names "$their_header" | comm -23 - <(fortran_names "$prefix/include/fpapi.h") >missing
[ ! -s missing ] || fail "fpapi.h lacks $(xargs <missing)"
