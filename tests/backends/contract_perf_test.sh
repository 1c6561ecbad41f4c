#!/bin/bash
# The contract suite on the perf backend: with parking, without it, and as auto's choice where
# there is no PAPI.
set -eu
# shellcheck source=tests/support/needs.bash
. "$SOURCE_DIR/tests/support/needs.bash"
suite=$BUILD_DIR/tests/backends/contract_suite

needs counting
ANYPAPI_BACKEND=perf "$suite"
ANYPAPI_BACKEND=perf ANYPAPI_PARK=0 "$suite"
ANYPAPI_BACKEND=auto ANYPAPI_PAPI_LIBRARY=/nonexistent "$suite"
