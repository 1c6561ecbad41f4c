#!/bin/bash
# libpfm4 knows Arm's events only on Arm.
set -eu
# shellcheck disable=SC2016 # the guest's shell expands this
guest 'sh names/check-presets ./encode_presets "$(find /usr/share/papi -name papi_events.csv)" \
    presets/arm-*.presets &&
    echo bus-cycles bus_cycles | xargs -n 1 | ./encode_presets |
    tr "\n" " " | grep "bus-cycles generic0x6:0\*1 bus_cycles 0x1d:0\*1"'
