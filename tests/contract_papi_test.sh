#!/bin/bash
# The contract suite on the papi backend.
ANYPAPI_BACKEND=papi exec "$BUILD_DIR/tests/contract_suite"
