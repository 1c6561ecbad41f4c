#!/bin/bash
# What each call costs in instructions, on the emulated PMU. A benchmark: it judges nothing.
set -eu
guest 'echo "In instructions, with four presets"
    sh compare . instructions 5 PAPI_TOT_INS PAPI_TOT_CYC PAPI_FP_INS PAPI_VEC_INS &&
    ./scale PAPI_TOT_INS,PAPI_TOT_CYC,PAPI_FP_INS,PAPI_VEC_INS'
