# Reads presets/catalogue.tsv, followed by the presets/*.presets files, checks them, and prints each
# table whole, with what it inherits. docs/tables.md describes the input. The output has tabs
# between its fields, and a table's other rows follow its first:
#
#   preset   NAME CATEGORIES LABEL DESCRIPTION
#   table    FILE FAMILY
#   cpus     FILE IDENTITY KIND_OF_CORE
#   pmu      FILE NAME
#   entry    FILE PRESET FORMULA NOTE NEAREST PAPI
#   topdown  FILE PART FORMULA NOTE
#   event    FILE NAME CONFIG CONFIG1 LIBPFM4_NAME FROM_KERNEL VENDOR LIBPFM4

function fail(message) {
    printf "%s: %s\n", place, message >"/dev/stderr"
    failed = 1
    exit 1
}

function after_keyword(line) {
    sub(/^[ \t]*[^ \t]+[ \t]+/, "", line)
    return line
}

# Starts the definition of one or more keys, to which the indented lines that follow belong.
function define(keys,    names, count, i) {
    place_of[++item] = place
    count = split(keys, names, " ")
    for (i = 1; i <= count; i++) {
        if ((table, names[i]) in own)
            fail(names[i] " is defined twice")
        own[table, names[i]] = item
    }
}

function inherited(file, key,    depth) {
    for (depth = 0; file != "" && !((file, key) in own); file = parent[file])
        if (++depth > tables)
            fail(file " extends itself")
    return file == "" ? 0 : own[file, key]
}

# A term is one of the table's events, or one of the kernel's generic ones.
function use_events(file, text,    words, count, i, name) {
    count = split(text, words, /[ ()]+/)
    for (i = 1; i <= count; i++) {
        name = words[i]
        if (inherited(file, "event:" name))
            used[file, name] = 1
        else if (name ~ /[A-Za-z]/ && name !~ generic_event)
            fail(file " has no event " name)
    }
}

function print_entry(file, preset, i) {
    place = place_of[i]
    if (formula[i] == "" && (note[i] == "" || exact[i]))
        fail(preset " is none, and needs a reason")
    if (formula[i] != "" && exact[i] == (note[i] != ""))
        fail(preset " needs one of exact and approximate")
    use_events(file, formula[i] " " nearest[i])
    print "entry", file, preset, formula[i], note[i], nearest[i], papi[i]
}

function print_topdown(file,    p, i) {
    for (p = 1; p <= parts; p++) {
        if (!(i = inherited(file, "topdown:" part[p])))
            fail(file " lacks the top-down part " part[p])
        place = place_of[i]
        use_events(file, formula[i])
        print "topdown", file, part[p], formula[i], note[i]
    }
}

# An inherited event that nothing uses may not exist on this CPU, and is left out.
function print_events(file,    e, i) {
    for (e = 1; e <= events; e++)
        if ((file, event[e]) in used || (file, "event:" event[e]) in own) {
            i = inherited(file, "event:" event[e])
            print "event", file, event[e], encoding[i],
                  vendor[i] != "" ? vendor[i] : table_vendor[file], libpfm[i]
        }
}

BEGIN {
    OFS = "\t"
    parts = split("slots frontend-bound bad-speculation backend-bound retiring", part, " ")
    generic_event = "^(cycles|instructions|branches|(ref|stalled|branch|cache|L1|LLC|[di]TLB)-.*)$"
}

{ place = FILENAME ":" FNR }
/^[ \t]*(#|$)/ { next }
/\\/ { fail("a backslash is not allowed") }

FILENAME ~ /\.tsv$/ {
    if (split($0, field, "\t") != 4)
        fail("expected four columns")
    preset[++presets] = field[1]
    is_preset[field[1]] = 1
    print "preset", $0
    next
}

$1 == "family" {
    table = FILENAME
    gsub(/^.*\/|\.presets$/, "", table)
    file_of[++tables] = table
    family[table] = after_keyword($0)
    next
}

$1 == "extends" { parent[table] = $2; next }

$1 == "cpus" {
    for (n = 2; n <= NF && $n != "on"; n++) {
        if ($n !~ /^([A-Za-z]+(-[0-9]+-[0-9A-F]+(\.\.[0-9A-F]+)?)?|0x[0-9a-f]+(\.\.0x[0-9a-f]+)?)$/)
            fail($n " is no CPU's identity")
        heading[table] = heading[table] "cpus\t" table "\t" $n "\t" ($(NF - 1) == "on" ? $NF : "") "\n"
    }
    next
}

$1 == "pmus" {
    for (n = 2; n <= NF; n++)
        heading[table] = heading[table] "pmu\t" table "\t" $n "\n"
    next
}

$1 == "event" || $1 == "kernel-event" {
    define("event:" $2)
    if (!is_event[$2]++)
        event[++events] = $2
    if (after_keyword(after_keyword($0)) !~ /^0x[0-9a-f]+( 0x[0-9a-f]+)?( as [^ ]+)?$/)
        fail("expected: event NAME CONFIG [CONFIG1] [as NAME]")
    encoding[item] = $3 "\t" ($4 ~ /^0x/ ? $4 : "0x0") "\t" ($(NF - 1) == "as" ? $NF : "") "\t" \
                     ($1 == "kernel-event")
    next
}

$1 == "topdown" && $3 == "=" {
    define("topdown:" $2)
    formula[item] = substr($0, index($0, " = ") + 3)
    next
}

/^PAPI_.* = / {
    for (n = 1; $n != "="; n++)
        if (!($n in is_preset))
            fail($n " is no preset")
    define(substr($0, 1, index($0, " = ")))
    formula[item] = $(n + 1) == "none" ? "" : substr($0, index($0, " = ") + 3)
    next
}

/^vendor:/ { table_vendor[table] = after_keyword($0); next }
$1 == "exact" { exact[item] = 1; next }
$1 == "approximate:" || $1 == "reason:" { note[item] = after_keyword($0); next }
$1 == "nearest:" { nearest[item] = $2; next }
$1 == "papi:" { papi[item] = after_keyword($0); next }
$1 == "vendor:" { vendor[item] = after_keyword($0); next }
$1 == "libpfm4:" { libpfm[item] = after_keyword($0); next }

{ fail("unknown keyword " $1) }

END {
    if (failed)
        exit 1
    for (t = 1; t <= tables; t++) {
        table = place = file_of[t]
        if (parent[table] != "" && !(parent[table] in family))
            fail("it extends " parent[table] ", which is no table")
        print "table", table, family[table]
        printf "%s", heading[table]
        for (n = 1; n <= presets; n++)
            if (item = inherited(table, preset[n]))
                print_entry(table, preset[n], item)
        if (inherited(table, "topdown:slots"))
            print_topdown(table)
        print_events(table)
    }
}
