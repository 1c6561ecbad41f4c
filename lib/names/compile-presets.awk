# Turns the output of flatten-presets.awk into the C of tables.h. Tables share the entries and
# events that they have in common, as each pointer costs the loader a relocation.

function quoted(text) {
    gsub(/"/, "\\\"", text)
    return "\"" text "\""
}

function quoted_or_null(text) {
    return text == "" ? "NULL" : quoted(text)
}

# The row's index in a pool, whose first element is a blank that stands for none.
function pooled(pool, row) {
    if (!((pool, row) in index_in)) {
        index_in[pool, row] = ++size[pool]
        rows[pool] = rows[pool] "    {" row "},\n"
    }
    return index_in[pool, row]
}

# The vendor, the first and last models, and which bits of the model to compare.
function models(identity,    ends, parts, count) {
    # A POWER CPU has no vendor, and its model is the upper half of its PVR.
    if (identity ~ /^0x00/)
        return "\"\", " substr(identity, 1, 6) ", " substr(identity, 1, 6) ", UINT32_MAX"
    if (identity ~ /^0x/) {
        count = split(identity, ends, /\.\./)
        return "\"Arm\", " ends[1] ", " ends[count] ", " (count > 1 ? "UINT32_MAX" : "ANP_MIDR_PART")
    }
    if (split(identity, parts, "-") == 1)
        return quoted(identity) ", 0, 0, 0"
    count = split(parts[3], ends, /\.\./)
    return sprintf("\"%s\", ANP_X86_MODEL(%d, 0x%s), ANP_X86_MODEL(%d, 0x%s), UINT32_MAX",
                   parts[1], parts[2], ends[1], parts[2], ends[count])
}

BEGIN { FS = "\t" }

$1 == "preset" {
    number_of[$2] = presets++
    catalogue = catalogue "    {" quoted($2) ", " quoted($3) ", " quoted($4) ", " quoted($5) "},\n"
}

$1 == "table" { family[++tables] = $3 }
$1 == "table" && $2 == "generic" { generic = tables - 1 }
$1 == "pmu" { pmus[tables] = pmus[tables] " " $3 }
$1 == "cpus" { cpus = cpus "    {" models($3) ", " quoted($4) ", " tables - 1 "},\n"; cpu_rows++ }

$1 == "entry" {
    row = quoted_or_null($4) ", " quoted_or_null($5) ", " quoted_or_null($6)
    entries[tables] = entries[tables] "[" number_of[$3] "] = " pooled("entries", row) ", "
}

$1 == "topdown" {
    row = quoted($4) ", " quoted_or_null($5) ", NULL"
    topdown[tables] = topdown[tables] pooled("entries", row) ", "
}

$1 == "event" {
    row = quoted($3) ", " quoted_or_null($6) ", " $4 ", " $5 ", " $7
    events[tables] = events[tables] pooled("events", row) ", "
}

END {
    print "/* Made by compile-presets.awk. */\n#include \"lib/names/tables.h\"\n"
    printf "const struct anp_preset anp_presets[] = {\n%s};\n\n", catalogue
    printf "const struct anp_preset_entry anp_preset_entries[] = {\n    {0},\n%s};\n\n", rows["entries"]
    printf "const struct anp_table_event anp_table_events[] = {\n    {0},\n%s};\n\n", rows["events"]
    printf "const struct anp_table_cpus anp_table_cpus[] = {\n%s};\n", cpus
    printf "const size_t anp_table_cpus_count = %d;\n\n", cpu_rows
    print "const struct anp_preset_table anp_preset_tables[] = {"
    for (i = 1; i <= tables; i++)
        printf "    {%s, %s,\n     (const uint16_t[]){%s0},\n     {%s},\n     {%s}},\n",
               quoted(family[i]), quoted(pmus[i] " "), events[i], entries[i],
               topdown[i] == "" ? "0" : topdown[i]
    printf "};\nconst struct anp_preset_table *const anp_generic_table = &anp_preset_tables[%d];\n", generic
}
