#!/bin/bash
# Describing and comparing binary interfaces, for scripts/check-abi and its self-test. Source it.

abi_directory=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

# libabigail tells public headers by their base names, which private ones may share, and takes the
# system's for public. Only under this label does it keep a dropped struct as an opaque one.
private_types() {
    local opaque
    opaque=$(grep -rhoP '^typedef struct \K(\w+)(?= \1;)' "$1" | tr '\n' '|' || true)
    cat <<END
[suppress_type]
  label = Artificial private types suppression specification
  type_kind = struct
  name_regexp = ^(${opaque}anp_.*|perf_event_attr|_IO_FILE)$
  drop = yes
END
}

# Usage: describe_abi LIBRARY HEADER_DIRECTORY
# Types that are defined outside those headers stay opaque.
describe_abi() {
    if [[ $(readelf -S "$1") != *.debug_info* ]]; then
        echo "$1 has no debug information, so its types cannot be checked." >&2
        return 1
    fi
    private_types "$2" >"$1.private"
    abidw --headers-dir "$2" --drop-private-types --exported-interfaces-only --drop-undefined-syms \
        --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed --no-parameter-names \
        --short-locs --type-id-style hash --suppressions "$1.private" "$1"
}

# Usage: describe_enums HEADER_DIRECTORY HEADER SCRATCH_DIRECTORY
# Enumerators cross the interface as plain integers, so no library's functions lead to them.
describe_enums() {
    {
        echo "#include <$2>"
        gcc -E -I"$1" "$1/$2" | grep -oE 'enum anypapi_[a-z_]+' | sort -u |
            awk '{ print "void " $2 "_values(" $0 " value) {}" }'
    } >"$3/enums.c"
    gcc -g -shared -fPIC -I"$1" "$3/enums.c" -o "$3/enums.so" && describe_abi "$3/enums.so" "$1"
}

# Usage: compare_abi BASELINE DESCRIPTION
# Fails, with a report, unless programs built against the baseline work with the other.
compare_abi() {
    awk -f "$abi_directory/drop-appended.awk" "$1" "$2" >"$2.trimmed" &&
        abidiff --no-default-suppression --no-added-syms "$1" "$2.trimmed"
}
