#!/bin/bash
# The utilities in the prefix: with no PAPI to be found, and then beside PAPI's own.
# shellcheck source=tests/dropin/common.sh
. "$SOURCE_DIR/tests/dropin/common.sh"

needs counting

alone() { ANYPAPI_PAPI_LIBRARY=/nonexistent "$prefix/bin/$1" "${@:2}"; }

expect '^Name:   perf_event  ' alone papi_component_avail -d
# The events of our own tables belong to none of libpfm4's PMUs.
ANYPAPI_CPU=AuthenticAMD-26-2 LIBPFM_FORCE_PMU=perf expect 'PMUs supported: perf$' alone papi_component_avail
# Kept to one CPU, it still sees them all.
expect "^Total cores +: $(grep -c '^cpu[0-9]' /proc/stat)\$" env ANYPAPI_PAPI_LIBRARY=/nonexistent \
    taskset -c "$(awk '{ print $39 }' /proc/self/stat)" "$prefix/bin/papi_avail"
expect '^Cache Information\.$' alone papi_mem_info
expect '^\|     :MISS {68}\|$' alone papi_native_avail -i CACHE_L1D
expect '^\| perf::L1-DCACHE-LOADS ' alone papi_native_avail -i L1-DCACHE-LOADS
! grep -q :MISS output || fail "an alias is listed with masks that it does not take"
expect '^Total events reported: 1$' alone papi_native_avail -c --noqual -i SW_PAGE_FAULTS -x FAULTS_M
! grep -q '<NA>' output || fail "page faults are marked as not available"
expect '^Event name:     page-faults$' alone papi_native_avail -e page-faults
expect $'^page-faults : \t[1-9][0-9]+ $' alone papi_command_line page-fautls page-faults
grep -q 'Did you mean' output || fail "a refused event is not explained"
expect $'^perf::MINOR-FAULTS\t0x4' alone papi_event_chooser NATIVE perf::PAGE-FAULTS
! grep -q $'^perf::PAGE-FAULTS\t' output || fail "the chooser offers an event that is in the set"
expect '^Total events reported: [0-9]+$' alone papi_event_chooser PRESET page-faults
expect '^Name:   perf_event_uncore ' alone papi_component_avail
expect '^Of [0-9]{1,2} possible events' alone papi_avail --br --tlb
[ "$(grep -cE '^PAPI_(BR_MSP|TLB_IM|L2_DCM|FP_OPS) ' output)" = 2 ] || fail "the filters do not add up"
expect $'^PAPI_L2_DCM\t0x80000002\t[0-9]+\t\\|' alone papi_avail -d
expect '^Derived Type: +\|[A-Z_]+\|$' alone papi_avail -e PAPI_BR_MSP
expect '^ Mask Info: +\|:MISS\|' alone papi_avail -e perf::PERF_COUNT_HW_CACHE_L1D
echo 'EVENT,BOTH,DERIVED_ADD,minor-faults,major-faults' >own.csv
PAPI_USER_EVENTS_FILE=own.csv expect '^BOTH +0xc[0-9a-f]+ +Yes +Yes' alone papi_avail
expect '^Total events reported: 0$' alone papi_native_avail --dear
expect '^PAPI_L2_DCM,[A-Z_]+,[^,]*,"[^"]+","[^"]+",' alone papi_decode
expect '^Error code   -7: ' alone papi_error_codes
expect '^Sockets {31}: [1-9]' alone papi_hardware_avail
expect '^    <event index="[0-9]+" name="perf::MINOR-FAULTS" desc="[^"]+">$' \
    alone papi_xml_event_info -n perf::PAGE-FAULTS
! grep -qE '"perf::PAGE-FAULTS"|PRESET|index="1" type' output || fail "the XML has more than was asked for"
if can "parsing the XML" python3; then
    alone papi_xml_event_info | python3 -c 'import sys, xml.dom.minidom as dom; dom.parse(sys.stdin)'
fi
for utility in avail command_line component_avail decode error_codes event_chooser hardware_avail \
    mem_info native_avail xml_event_info; do
    expect "^Usage: papi_$utility" alone papi_$utility --help
    ! alone papi_$utility --no-such-option 2>/dev/null || fail "papi_$utility takes any option"
done
! alone papi_mem_info >/dev/full 2>/dev/null || fail "a full disk goes unnoticed"

can "the comparison with PAPI's" reference-papi || exit 0
sh "$here/compare-utilities" "$REFERENCE_PAPI/bin" "$prefix/bin"
