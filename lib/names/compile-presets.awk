# Turns presets/catalogue.tsv, followed by the presets/*.presets files, into the C of presets.h.
# docs/events.md describes the format.

function fail(message) {
    printf "%s:%d: %s\n", FILENAME, FNR, message >"/dev/stderr"
    failed = 1
    exit 1
}

function quoted(text) {
    if (text == "")
        return "NULL"
    if (text ~ /\\/)
        fail("a backslash is not allowed")
    gsub(/"/, "\\\"", text)
    return "\"" text "\""
}

function after_keyword(line) {
    sub(/^[ \t]*[^ \t]+[ \t]+/, "", line)
    return line
}

function end_entry() {
    if (preset == "")
        return
    if (formula == "" && (note == "" || exact))
        fail(preset " is none, and needs a reason")
    if (formula != "" && exact == (note != ""))
        fail(preset " needs one of exact and approximate")
    printf "    {%s, %s, %s, %d},\n", quoted(formula), quoted(note), quoted(nearest), index_of[preset]
    entries[tables]++
    preset = ""
}

function end_table() {
    end_entry()
    if (tables)
        print "};"
}

BEGIN { print "/* Made by compile-presets.awk. */\n#include \"lib/names/presets.h\"" }

/^[ \t]*(#|$)/ { next }

FILENAME ~ /\.tsv$/ {
    if (split($0, field, "\t") != 4)
        fail("expected four columns")
    index_of[field[1]] = presets++
    catalogue = catalogue sprintf("    {%s, %s, %s, %s},\n", quoted(field[1]),
                                  field[2] == "" ? "\"\"" : quoted(field[2]), quoted(field[3]),
                                  quoted(field[4]))
    next
}

$1 == "family" {
    end_table()
    family[++tables] = after_keyword($0)
    printf "\nstatic const struct anp_preset_entry table_%d[] = {\n", tables
    next
}

$1 == "pmus" { pmus[tables] = " " after_keyword($0) " "; next }
$1 == "vendor" { vendor[tables] = $2; next }

$2 == "=" {
    end_entry()
    if (!($1 in index_of))
        fail($1 " is no preset")
    if (seen[tables, $1]++)
        fail($1 " is defined twice")
    preset = $1
    formula = $3 == "none" ? "" : after_keyword(after_keyword($0))
    note = nearest = ""
    exact = 0
    next
}

$1 == "exact" { exact = 1; next }
$1 == "approximate:" || $1 == "reason:" { note = after_keyword($0); next }
$1 == "nearest:" { nearest = after_keyword($0); next }
$1 == "papi:" { next }

{ fail("unknown keyword " $1) }

END {
    if (failed)
        exit 1
    end_table()
    printf "\nconst struct anp_preset anp_presets[] = {\n%s};\n", catalogue
    printf "const size_t anp_preset_count = %d;\n", presets
    print "\nconst struct anp_preset_table anp_preset_tables[] = {"
    for (i = 1; i <= tables; i++)
        printf "    {%s, %s, %s, table_%d, %d},\n", quoted(family[i]), quoted(pmus[i]),
               quoted(vendor[i]), i, entries[i]
    printf "};\nconst size_t anp_preset_table_count = %d;\n", tables
}
