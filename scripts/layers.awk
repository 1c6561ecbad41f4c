# Reads "nm -A -P -g", and the includes as grep finds them, for scripts/check-layers.

function complain(message) {
    print message
    failed = 1
}

function folder_of(object) {
    sub(/\/(\.libs\/)?[^\/]*$/, "", object)
    return object
}

function layer_of(object,    folder) {
    for (folder = folder_of(object); !(folder in rank) && folder ~ /\//;)
        sub(/\/[^\/]*$/, "", folder)
    return folder
}

function check_use(user, symbol, owner,    from, to) {
    from = layer_of(user)
    to = layer_of(owner)
    if (from != to && rank[to] >= rank[from])
        complain(user " uses " symbol ", but " from " may not use " to ".")
    # libanypapi exports to the drop-in and the command only the public API and these two folders.
    else if (from ~ /^(lib\/dropin|tools)/ && symbol ~ /^anp_/ && to !~ /^lib\/(base|report)$/)
        complain(user " uses " symbol ", which is private to " to ".")
}

function check_include(user, header,    from, to) {
    from = layer_of(user)
    to = layer_of(header)
    if (from == to)
        return
    if (rank[to] >= rank[from])
        complain(user " includes " header ", but " from " may not use " to ".")
    # The last two have inline functions that "anypapi stat" shares.
    else if (from ~ /^(lib\/dropin|tools)/ && to !~ /^lib\/(base|report|dropin)/ &&
             header !~ /^lib\/(metrics\/counts|regions\/clock)\.h$/)
        complain(user " includes " header ", which is private to " to ".")
}

function mark_reached(start, object,    count, next_objects, i) {
    count = split(uses[object], next_objects, " ")
    for (i = 1; i <= count; i++)
        if (!((start, next_objects[i]) in reaches)) {
            reaches[start, next_objects[i]]
            mark_reached(start, next_objects[i])
        }
}

function check_circle(first,    other, size, members, crosses) {
    for (other in objects)
        if ((first, other) in reaches && (other, first) in reaches) {
            in_circle[other]
            size++
            members = members " " other
            crosses += folder_of(other) != folder_of(first)
        }
    if (crosses || size > largest_circle)
        complain("A circle of " size (crosses ? " crosses folders:" : " is too large:") members)
    if (size > largest)
        largest = size
}

BEGIN {
    for (line = split(layers, lines, "\n"); line > 0; line--)
        for (i = split(lines[line], folders, " "); i > 0; i--)
            rank[folders[i]] = line
}

/:#include "/ {
    split($0, parts, /:#include "|"/)
    check_include(parts[1], parts[2])
    next
}

{
    sub(/:$/, "", $1)
    objects[$1]
    if ($3 == "U")
        wanted[$1] = wanted[$1] " " $2
    else if ($3 ~ /^[BCDRT]$/)
        defined_in[$2] = $1
}

END {
    for (object in objects) {
        total++
        if (!(layer_of(object) in rank))
            complain(object " is in no layer. Add its folder to scripts/check-layers.")
        for (i = split(wanted[object], symbols, " "); i > 0; i--)
            if (symbols[i] in defined_in) {
                check_use(object, symbols[i], defined_in[symbols[i]])
                if (!((object, defined_in[symbols[i]]) in linked))
                    uses[object] = uses[object] " " defined_in[symbols[i]]
                linked[object, defined_in[symbols[i]]]
            }
    }
    for (object in objects)
        mark_reached(object, object)
    for (object in objects)
        if (!(object in in_circle))
            check_circle(object)
    if (!total)
        complain("There are no objects.")
    printf "%d objects; the largest circle has %d.\n", total, largest
    exit failed
}
