#!/bin/bash
# The drop-in's own tests: directly, with whatever PAPI is installed, and with none to be found.
set -eu

ANYPAPI_BACKEND=perf "$BUILD_DIR/tests/dropin/api_suite"
ANYPAPI_BACKEND=auto "$BUILD_DIR/tests/dropin/api_suite"
ANYPAPI_BACKEND=auto ANYPAPI_PAPI_LIBRARY=/nonexistent "$BUILD_DIR/tests/dropin/api_suite"
