#!/bin/bash
# The contract suite on the papi backend.
# shellcheck source=tests/support/needs.bash
. "$SOURCE_DIR/tests/support/needs.bash"
needs papi
ANYPAPI_BACKEND=papi exec "$BUILD_DIR/tests/backends/contract_suite"
