#!/bin/bash
# The simulator on arm64: known loops count exactly. The guest prints, and this side checks.
# shellcheck source=tests/command/checks.bash
. tests/command/checks.bash

# Three instructions, 100,000 rounds of four, and three more.
aarch64-linux-gnu-gcc -static -nostdlib -x assembler -o "$JOB/tests/known_loop" - <<'END'
    .globl _start
_start:
    mov x1, 50000
    add x1, x1, x1
    mov x2, sp
1:  fmla v0.2d, v1.2d, v2.2d
    ldp x3, x4, [x2]
    subs x1, x1, 1
    b.ne 1b
    mov x0, 0
    mov x8, 94
    svc 0
END
out=$(guest 'anypapi stat -b sim -x, -e instructions,PAPI_DP_OPS,PAPI_LD_INS,PAPI_BR_TKN,PAPI_L1_DCM ./known_loop 2>&1
    anypapi validate -b sim PAPI_TOT_INS PAPI_BR_INS PAPI_FP_OPS PAPI_VEC_INS') || fail "the guest failed"
has "$out" '^400006,,instructions,simulated'
has "$out" '^400000,,PAPI_DP_OPS,simulated'
has "$out" '^100000,,PAPI_LD_INS,simulated'
has "$out" '^99999,,PAPI_BR_TKN,simulated'
has "$out" '^1,,PAPI_L1_DCM,simulated'
has "$out" '^4 agree'
finish
