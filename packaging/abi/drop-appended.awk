# Usage: awk -f drop-appended.awk BASELINE DESCRIPTION
# Prints the description without the fields that were appended to structs that begin with `size`.
# libabigail's own suppression for appended fields would also hide other changes to such a struct.
# A field in the old struct's tail padding stays, and fails: `size` cannot tell that it is there.

function attribute(name) {
    if (!match($0, " " name "='[^']*'"))
        return ""
    return substr($0, RSTART + length(name) + 3, RLENGTH - length(name) - 4)
}

/<class-decl / && !/\/>$/ { struct = attribute("name"); bits = attribute("size-in-bits") + 0 }
/<\/class-decl>/ { struct = "" }
/<data-member / { offset = attribute("layout-offset-in-bits") + 0 }

NR == FNR {
    if (struct ~ /^anypapi_/ && offset == 0 && /<var-decl name='size'/)
        old_bits[struct] = bits
    next
}

/<class-decl / && struct in old_bits && bits > old_bits[struct] {
    sub(/size-in-bits='[0-9]+'/, "size-in-bits='" old_bits[struct] "'")
}
/<data-member / { dropping = struct in old_bits && offset >= old_bits[struct] }
!dropping { print }
/<\/data-member>/ { dropping = 0 }
