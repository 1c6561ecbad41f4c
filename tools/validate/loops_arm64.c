#include "tools/validate/loops.h"

#ifdef __aarch64__
#include <string.h>
#include <sys/prctl.h>

#define LOOP(name, before, round)                                                                  \
    void name(struct loop *loop)                                                                   \
    {                                                                                              \
        uint64_t rounds = loop->rounds, random = loop->random, scratch = 0;                        \
                                                                                                   \
        __asm__ volatile(before "\n.p2align 6\n1:\n" round                                         \
                                "\nsubs %[rounds], %[rounds], 1\nb.ne 1b\n3:"                      \
                         : [rounds] "+&r"(rounds), [random] "+&r"(random), [t] "+&r"(scratch)      \
                         : [memory] "r"(loop->memory), [places] "r"(loop->places),                 \
                           [stride] "r"(loop->stride), [multiplier] "r"(LOOP_MULTIPLIER)           \
                         : "cc", "memory", "v0", "v1");                                            \
        loop->random = random;                                                                     \
    }

/* The padding is never run. It spreads the branches, as a predictor holds only a few per line. */
#define SKIP(branch) branch " 2f\nnop\n.p2align 5\n2:"
#define EACH_LINE(count, code) ".set .Lat, 0\n" LOOP_REPEAT(count, code "\n.set .Lat, .Lat + 256")
#define MULTIPLY "mul %[random], %[random], %[multiplier]\n"
#define NEXT_RANDOM MULTIPLY "add %[random], %[random], 1\n"
#define NEXT_OFFSET                                                                                \
    NEXT_RANDOM "lsr %[t], %[random], 32\nmul %[t], %[t], %[places]\nlsr %[t], %[t], 32\n"         \
                "mul %[t], %[t], %[stride]\n"
#define USE_VALUE "\nadd %[random], %[random], %[t]"
/* The decrement leaves the zero flag clear in the same way for each later round. */
#define CLEAR_ZERO_FLAG "cmp %[rounds], 0"

LOOP(loop_empty, "", "")
LOOP(loop_adds, "", LOOP_REPEAT(LOOP_ADDS, "add %[random], %[random], %[multiplier]"))
LOOP(loop_multiplies, "", LOOP_REPEAT(LOOP_MULTIPLIES, MULTIPLY))
LOOP(loop_loads, "", EACH_LINE(LOOP_LOADS, "ldr %[t], [%[memory], .Lat]" USE_VALUE))
LOOP(loop_stores, "", EACH_LINE(LOOP_STORES, "str xzr, [%[memory], .Lat]"))
LOOP(loop_taken, CLEAR_ZERO_FLAG, LOOP_REPEAT(LOOP_TAKEN, SKIP("b.ne")))
LOOP(loop_untaken, CLEAR_ZERO_FLAG, LOOP_REPEAT(LOOP_UNTAKEN, "b.eq 3f"))
LOOP(loop_jumps, "", LOOP_REPEAT(LOOP_JUMPS, SKIP("b")))
LOOP(loop_coin, "", NEXT_RANDOM "tbnz %[random], 63, 2f\nnop\n2:")
LOOP(loop_chase, "", NEXT_OFFSET "ldr %[t], [%[memory], %[t]]" USE_VALUE)
LOOP(loop_scatter, "", NEXT_OFFSET "str xzr, [%[memory], %[t]]")

void loop_flush(const char *address)
{
    __asm__ volatile("dc civac, %0" : : "r"(address) : "memory");
}

void loop_finish_flushes(void)
{
    __asm__ volatile("dsb sy" : : : "memory");
}

void loop_write_return(char *line, size_t bytes)
{
    static const uint8_t ret[] = {0xc0, 0x03, 0x5f, 0xd6};

    memset(line, 0, bytes); /* udf */
    memcpy(line, ret, sizeof ret);
}

/* Clearing these also clears the rest of the scalable registers that they are part of. */
#define ZEROS "movi v0.2d, 0\nmovi v1.2d, 0"
#define FLOAT(name, code) static LOOP(name, ZEROS, LOOP_REPEAT(LOOP_FLOATS, code))
/* No caller expects p0 to be kept. */
#define SVE(name, code)                                                                            \
    static LOOP(name, ".arch_extension sve\nptrue p0.b\n" ZEROS, LOOP_REPEAT(LOOP_FLOATS, code))

FLOAT(add_single, "fadd s0, s0, s1")
FLOAT(add_double, "fadd d0, d0, d1")
FLOAT(multiply_double, "fmul d0, d0, d1")
FLOAT(divide_double, "fdiv d0, d0, d1")
FLOAT(root_double, "fsqrt d0, d1")
FLOAT(add_single_128, "fadd v0.4s, v0.4s, v1.4s")
FLOAT(add_double_128, "fadd v0.2d, v0.2d, v1.2d")
FLOAT(fma_single, "fmadd s0, s1, s1, s0")
FLOAT(fma_double, "fmadd d0, d1, d1, d0")
FLOAT(fma_single_128, "fmla v0.4s, v1.4s, v1.4s")
FLOAT(fma_double_128, "fmla v0.2d, v1.2d, v1.2d")
SVE(add_single_sve, "fadd z0.s, z0.s, z1.s")
SVE(add_double_sve, "fadd z0.d, z0.d, z1.d")
SVE(fma_single_sve, "fmla z0.s, p0/m, z1.s, z1.s")
SVE(fma_double_sve, "fmla z0.d, p0/m, z1.d, z1.d")

void loop_list_floats(void (*visit)(struct float_loop loop, void *data), void *data)
{
    const int length = prctl(PR_SVE_GET_VL, 0, 0, 0, 0);
    const unsigned sve = length < 0 ? 0 : 8 * (unsigned)(length & PR_SVE_VL_LEN_MASK);
    const struct float_loop all[] = {
        {add_single, FLOAT_ADD, 32, 0, false},
        {add_double, FLOAT_ADD, 64, 0, false},
        {multiply_double, FLOAT_MULTIPLY, 64, 0, false},
        {divide_double, FLOAT_DIVIDE, 64, 0, false},
        {root_double, FLOAT_ROOT, 64, 0, false},
        {add_single_128, FLOAT_ADD, 32, 128, false},
        {add_double_128, FLOAT_ADD, 64, 128, false},
        {add_single_sve, FLOAT_ADD, 32, sve, true},
        {add_double_sve, FLOAT_ADD, 64, sve, true},
        {fma_single, FLOAT_FMA, 32, 0, false},
        {fma_double, FLOAT_FMA, 64, 0, false},
        {fma_single_128, FLOAT_FMA, 32, 128, false},
        {fma_double_128, FLOAT_FMA, 64, 128, false},
        {fma_single_sve, FLOAT_FMA, 32, sve, true},
        {fma_double_sve, FLOAT_FMA, 64, sve, true},
    };

    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++)
        if (sve || !all[i].scalable)
            visit(all[i], data);
}
#endif
