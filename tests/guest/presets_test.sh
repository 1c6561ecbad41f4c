#!/bin/bash
# libpfm4 knows Arm's events only on Arm.
set -eu
# shellcheck disable=SC2016 # the guest's shell expands this
guest 'awk -f flatten-presets.awk presets/catalogue.tsv presets/arm-* presets/cavium-* \
    presets/fujitsu-* >/tmp/tables &&
    sh names/check-presets ./encode_presets "$(find /usr/share/papi -name papi_events.csv)" /tmp/tables &&
    echo PAPI_L2_TCM bus-cycles bus_cycles | xargs -n 1 | ./encode_presets |
    tr "\n" " " | grep "PAPI_L2_TCM 0x17:0\*1 bus-cycles generic0x6:0\*1 bus_cycles 0x1d:0\*1"'
