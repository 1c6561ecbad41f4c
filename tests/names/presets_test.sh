#!/bin/bash
# The preset tables of this architecture, their page in the docs, and a CPU that libpfm4 lacks.
set -eu
# shellcheck source=tests/support/needs.bash
. "$SOURCE_DIR/tests/support/needs.bash"
tables=$SOURCE_DIR/lib/names/presets
encode=$BUILD_DIR/tests/encode_presets

"$SOURCE_DIR/scripts/preset-coverage" | diff -u "$SOURCE_DIR/docs/presets.md" - ||
    { echo "run: scripts/preset-coverage >docs/presets.md"; exit 1; }
for table in "$tables"/{intel,amd,arm}-*.presets; do
    [ "$(grep -cE '^PAPI_(L3_TCM|PRF_DM) =' "$table")" -eq 2 ]
done

theirs=/dev/null
! can "the comparison with PAPI" papi-table ||
    theirs=$(find /usr/share/papi -name papi_events.csv -print -quit)
case $(uname -m) in
x86_64) "$SOURCE_DIR/tests/names/check-presets" "$encode" "$theirs" "$tables"/{intel,amd}-*.presets ;;
aarch64) "$SOURCE_DIR/tests/names/check-presets" "$encode" "$theirs" "$tables"/arm-*.presets ;;
*) note_skip "the tables of this architecture" x86_64 ;;
esac

LIBPFM_DISABLED_PMUS=$(awk '$1 == "pmus" { for (i = 2; i <= NF; i++) printf "%s,", $i }' "$tables"/*.presets)ix86arch
export LIBPFM_DISABLED_PMUS
encodings=$(awk '$2 == "=" && $3 != "none" { print $1 }' "$tables/generic.presets" | "$encode")
[[ $encodings == *"PAPI_TOT_INS generic0x1:0*1"* && $encodings != *" ! "* ]] || { echo "$encodings"; exit 1; }
ANYPAPI_BACKEND=auto "$BUILD_DIR/tests/contract_suite" touched_pages_count_as_faults
