#!/bin/bash
# Imported and per-second definitions, on a machine without cpufreq that runs one instruction a
# nanosecond. Its core's event 8 is the instructions.
set -eu
counts=$(guest '
    echo "[{\"EventName\": \"OWN_NAME\", \"EventCode\": \"0x8\"}]" >table.json &&
    echo EVENT,PER_SECOND,DERIVED_PS,PAPI_TOT_CYC,PAPI_TOT_INS >events.csv &&
    anypapi import table.json >>events.csv &&
    export PAPI_USER_EVENTS_FILE=events.csv &&
    anypapi stat -x, -e PER_SECOND,own_name,instructions,cpu/instructions/ seq 200000 2>&1 | tail -n 5')
echo "$counts"
awk -F, '{ count[$3] = $1; remark[$3] = $7 }
    END {
        exit !(count["own_name"] > 1e6 && count["own_name"] == count["instructions"] &&
            count["cpu/instructions/"] == count["instructions"] &&
            count["PER_SECOND"] > 0.95e9 && count["PER_SECOND"] < 1.05e9 &&
            remark["PER_SECOND"] ~ /^approximate/)
    }' <<<"$counts"
