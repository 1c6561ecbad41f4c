# The table of bench/peers, from lines of "column<TAB>row<TAB>nanoseconds or failed".
BEGIN {
    FS = "\t"
    NOISE = 1.2
    TOO_SHORT_NS = 50
    usual_count = split("PAPI_read, 1 event|PAPI_start, PAPI_stop, 1 event|create to destroy, 10 events|" \
        "PAPI_hl_region_begin, PAPI_hl_region_end|from nothing to the first count", usual_rows, "|")
}

($1 == "default" || $1 == "direct") && !seen[$2]++ { rows[++row_count] = $2 }
$3 != "failed" && (!(($1, $2) in best) || $3 + 0 < best[$1, $2]) { best[$1, $2] = $3 + 0 }

function time_of(column, row) {
    return (column, row) in best ? best[column, row] : 0
}

function least(a, b) {
    return a && (!b || a < b) ? a : b
}

function written(ns) {
    if (!ns)
        return "-"
    if (ns < 999.5)
        return sprintf("%.0f ns", ns)
    return ns < 999500 ? sprintf("%.3g us", ns / 1e3) : sprintf(ns < 1e8 ? "%.3g ms" : "%.0f ms", ns / 1e6)
}

function ratio_of(ours, peer) {
    return ours && peer ? sprintf(ours / peer < 0.1 ? "%.3f" : "%.2f", ours / peer) : "-"
}

function add_to_mean(column, ours, peer) {
    if (ours && peer) {
        log_sum[column] += log(ours / peer)
        compared[column]++
    }
}

function mean(column) {
    return compared[column] ? exp(log_sum[column] / compared[column]) : 0
}

function judge(row,    job, peer, usual, direct, slower) {
    job = row
    sub(/.* = /, "", job)
    peer = least(least(time_of("installed", job), time_of("newer", job)), time_of("perf", job))
    usual = time_of("default", row)
    direct = time_of("direct", row)
    slower = usual > direct ? usual : direct
    add_to_mean("default", usual, peer)
    add_to_mean("direct", direct, peer)
    rank[row] = peer && !(usual && direct) ? 1e9 : peer ? slower / peer : slower ? -1 : -2
    line[row] = sprintf("%7s %7s %9s %9s %9s %9s %9s  %s", ratio_of(usual, peer), ratio_of(direct, peer),
        written(usual), written(direct), written(time_of("installed", job)),
        written(time_of("newer", job)), written(time_of("perf", job)), row)
    if (rank[row] > NOISE && (slower > TOO_SHORT_NS || rank[row] == 1e9))
        behind[row] = sprintf("| %s | %s | %s | %s |", row, written(peer), ratio_of(usual, peer), ratio_of(direct, peer))
}

END {
    for (i = 1; i <= row_count; i++) {
        judge(row = rows[i])
        for (k = i; k > 1 && rank[rows[k - 1]] < rank[row]; k--)
            rows[k] = rows[k - 1]
        rows[k] = row
    }
    print "Ratios to the fastest peer, with default settings and with ANYPAPI_BACKEND=perf (direct).\n" \
          "\"A = B\" compares A with PAPI's B. A dash is for what does not exist, or failed here.\n"
    printf "%7s %7s %9s %9s %9s %9s %9s\n", "default", "direct", "default", "direct", "PAPI", "PAPI 7.2", "perf"
    for (i = 1; i <= row_count; i++)
        print line[rows[i]]
    print "\nSome usual calls:\n| | The installed PAPI | PAPI 7.2 | The drop-in |\n|---|--:|--:|--:|"
    for (i = 1; i <= usual_count; i++)
        printf "| %s | %s | %s | %s |\n", usual_rows[i], written(time_of("installed", usual_rows[i])),
            written(time_of("newer", usual_rows[i])), written(time_of("default", usual_rows[i]))
    print "\nThe mean, and the rows over " TOO_SHORT_NS " ns with a ratio over " NOISE ":"
    print "| | Fastest peer | Default | On the perf backend |\n|---|--:|--:|--:|"
    printf "| **Geometric mean of %d rows** | | **%.2f** | **%.2f** |\n", compared["default"], mean("default"), mean("direct")
    for (i = 1; i <= row_count; i++)
        if (rows[i] in behind)
            print behind[rows[i]]
}
