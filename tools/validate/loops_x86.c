#include "tools/validate/loops.h"

#ifdef __x86_64__
#include <string.h>

#define LOOP(name, before, round, after)                                                           \
    void name(struct loop *loop)                                                                   \
    {                                                                                              \
        uint64_t rounds = loop->rounds, random = loop->random, scratch = 0;                        \
                                                                                                   \
        __asm__ volatile(before "\n.p2align 6\n1:\n" round "\ndec %[rounds]\njnz 1b\n" after       \
                         : [rounds] "+&r"(rounds), [random] "+&r"(random), [t] "+&r"(scratch)      \
                         : [memory] "r"(loop->memory), [places] "r"(loop->places),                 \
                           [stride] "r"(loop->stride), [multiplier] "r"(LOOP_MULTIPLIER)           \
                         : "cc", "memory", "xmm0", "xmm1");                                        \
        loop->random = random;                                                                     \
    }

/* The padding is never run. It spreads the branches, as a predictor holds only a few per line. */
#define SKIP(branch) branch " 2f\nnop\n.p2align 5\n2:"
#define EACH_LINE(count, code) ".set .Lat, 0\n" LOOP_REPEAT(count, code "\n.set .Lat, .Lat + 256")
#define NEXT_RANDOM "imul %[multiplier], %[random]\nadd $1, %[random]\n"
#define NEXT_OFFSET                                                                                \
    NEXT_RANDOM "mov %[random], %[t]\nshr $32, %[t]\nimul %[places], %[t]\nshr $32, %[t]\n"        \
                "imul %[stride], %[t]\n"
/* The decrement leaves the zero flag clear in the same way for each later round. */
#define CLEAR_ZERO_FLAG "test %[rounds], %[rounds]"

LOOP(loop_empty, "", "", "")
/* Some cores add a constant in no time, so these add a register. */
LOOP(loop_adds, "", LOOP_REPEAT(LOOP_ADDS, "add %[multiplier], %[random]"), "")
LOOP(loop_multiplies, "", LOOP_REPEAT(LOOP_MULTIPLIES, "imul %[multiplier], %[random]"), "")
LOOP(loop_loads, "", EACH_LINE(LOOP_LOADS, "add .Lat(%[memory]), %[random]"), "")
LOOP(loop_stores, "", EACH_LINE(LOOP_STORES, "mov %[t], .Lat(%[memory])"), "")
LOOP(loop_taken, CLEAR_ZERO_FLAG, LOOP_REPEAT(LOOP_TAKEN, SKIP("jnz")), "")
LOOP(loop_untaken, CLEAR_ZERO_FLAG, LOOP_REPEAT(LOOP_UNTAKEN, "jz 3f"), "3:")
LOOP(loop_jumps, "", LOOP_REPEAT(LOOP_JUMPS, SKIP("jmp")), "")
LOOP(loop_coin, "", NEXT_RANDOM "js 2f\nnop\n2:", "")
LOOP(loop_chase, "", NEXT_OFFSET "add (%[memory], %[t]), %[random]", "")
LOOP(loop_scatter, "", NEXT_OFFSET "movq $0, (%[memory], %[t])", "")

void loop_flush(const char *address)
{
    __asm__ volatile("clflush (%0)" : : "r"(address) : "memory");
}

void loop_finish_flushes(void)
{
    __asm__ volatile("mfence" : : : "memory");
}

void loop_write_return(char *line, size_t bytes)
{
    enum { RET = 0xc3, INT3 = 0xcc };

    memset(line, INT3, bytes);
    memset(line, RET, 1);
}

/* The operands are zeros, so no denormal number needs the help of microcode. */
#define SSE(name, instruction)                                                                     \
    static LOOP(name, "pxor %%xmm0, %%xmm0\npxor %%xmm1, %%xmm1",                                  \
                LOOP_REPEAT(LOOP_FLOATS, instruction " %%xmm1, %%xmm0"), "")
#define AVX(name, instruction, width)                                                              \
    static LOOP(name, "vpxor %%xmm0, %%xmm0, %%xmm0\nvpxor %%xmm1, %%xmm1, %%xmm1",                \
                LOOP_REPEAT(LOOP_FLOATS, instruction " %%" width "1, %%" width "1, %%" width "0"), \
                "vzeroupper")

SSE(add_single, "addss")
SSE(add_double, "addsd")
SSE(multiply_double, "mulsd")
SSE(divide_double, "divsd")
SSE(root_double, "sqrtsd")
SSE(add_single_128, "addps")
SSE(add_double_128, "addpd")
AVX(add_single_256, "vaddps", "ymm")
AVX(add_double_256, "vaddpd", "ymm")
AVX(add_single_512, "vaddps", "zmm")
AVX(add_double_512, "vaddpd", "zmm")
AVX(fma_single, "vfmadd231ss", "xmm")
AVX(fma_double, "vfmadd231sd", "xmm")
AVX(fma_single_128, "vfmadd231ps", "xmm")
AVX(fma_double_128, "vfmadd231pd", "xmm")
AVX(fma_single_256, "vfmadd231ps", "ymm")
AVX(fma_double_256, "vfmadd231pd", "ymm")
AVX(fma_single_512, "vfmadd231ps", "zmm")
AVX(fma_double_512, "vfmadd231pd", "zmm")

void loop_list_floats(void (*visit)(struct float_loop loop, void *data), void *data)
{
    const bool avx = __builtin_cpu_supports("avx");
    const bool fma = __builtin_cpu_supports("fma");
    const bool avx512 = __builtin_cpu_supports("avx512f");
    const struct {
        loop_function *on_singles, *on_doubles;
        enum float_operation operation;
        unsigned bits;
        bool present;
    } all[] = {
        {add_single, add_double, FLOAT_ADD, 0, true},
        {NULL, multiply_double, FLOAT_MULTIPLY, 0, true},
        {NULL, divide_double, FLOAT_DIVIDE, 0, true},
        {NULL, root_double, FLOAT_ROOT, 0, true},
        {add_single_128, add_double_128, FLOAT_ADD, 128, true},
        {add_single_256, add_double_256, FLOAT_ADD, 256, avx},
        {add_single_512, add_double_512, FLOAT_ADD, 512, avx512},
        {fma_single, fma_double, FLOAT_FMA, 0, fma},
        {fma_single_128, fma_double_128, FLOAT_FMA, 128, fma},
        {fma_single_256, fma_double_256, FLOAT_FMA, 256, fma},
        {fma_single_512, fma_double_512, FLOAT_FMA, 512, avx512},
    };

    for (size_t i = 0; i < sizeof all / sizeof all[0]; i++) {
        if (all[i].present && all[i].on_singles)
            visit((struct float_loop){all[i].on_singles, all[i].operation, 32, all[i].bits, false},
                  data);
        if (all[i].present)
            visit((struct float_loop){all[i].on_doubles, all[i].operation, 64, all[i].bits, false},
                  data);
    }
}
#endif
