#include "simulator/tool.h"

#define REGISTER(name) ((Int)offsetof(VexGuestArchState, guest_##name))

#ifdef VGA_amd64

enum { REX_B = 1, REX_X = 2, NO_INDEX = 4, HAS_SIB = 4, NO_BASE = 5 };

bool is_direct_jump(const struct instruction *instruction)
{
    const UChar *code = (const UChar *)instruction->address;

    /* 0xf2 is the prefix "bnd". */
    code += instruction->length > 1 && code[0] == 0xf2;
    return instruction->length && (code[0] == 0xe9 || code[0] == 0xeb);
}

bool branches_by_register(const struct instruction *instruction)
{
    const UChar *code = (const UChar *)instruction->address;
    const UChar *end = code + instruction->length;

    /* The prefixes "bnd", "notrack" and REX. */
    while (code < end && (*code == 0xf2 || *code == 0x3e || (*code & 0xf0) == 0x40))
        code++;
    return end - code == 2 && code[0] == 0xff &&
           ((code[1] & 0xf8) == 0xd0 || (code[1] & 0xf8) == 0xe0);
}

/* For bt, bts, btr and btc of two registers, the core puts one of them on the stack. */
bool has_false_accesses(const struct instruction *instruction)
{
    const UChar *code = (const UChar *)instruction->address;
    const UChar *end = code + instruction->length;

    while (code < end && (*code == 0x66 || (*code & 0xf0) == 0x40))
        code++;
    return end - code == 3 && code[0] == 0x0f && (code[1] & 0xe7) == 0xa3 && code[2] >> 6 == 3;
}

static Int numbered_register(UInt low_bits, bool is_high)
{
    return REGISTER(RAX) + (Int)((low_bits + (is_high ? 8 : 0)) * sizeof(ULong));
}

/* `code` is at the ModRM byte. What follows that and the SIB byte is the displacement. */
static void decode_operand(const UChar *code, const UChar *end, UInt rex, struct prefetch *prefetch)
{
    const UInt mode = *code >> 6;
    UInt base = *code++ & 7;
    const bool has_sib = base == HAS_SIB;

    *prefetch = (struct prefetch){NO_REGISTER, NO_REGISTER, Iop_INVALID, 0, 0};
    if (has_sib) {
        const UInt index = *code >> 3 & 7;

        if (index != NO_INDEX || (rex & REX_X))
            prefetch->index = numbered_register(index, rex & REX_X);
        prefetch->shift = *code >> 6;
        base = *code++ & 7;
    }
    for (const UChar *byte = end; byte > code; byte--)
        prefetch->offset = byte == end ? (Char)byte[-1] : prefetch->offset * 256 + byte[-1];
    if (mode != 0 || base != NO_BASE)
        prefetch->base = numbered_register(base, rex & REX_B);
    else if (!has_sib)
        prefetch->offset += (Long)end;
}

/* prefetchnta, prefetcht0 to t2, prefetch and prefetchw. */
bool is_prefetch(const struct instruction *instruction, struct prefetch *prefetch)
{
    const UChar *code = (const UChar *)instruction->address;
    const UChar *end = code + instruction->length;
    const UInt rex = (*code & 0xf0) == 0x40 ? *code++ : 0;

    if (end - code < 3 || code[0] != 0x0f || code[2] >> 6 == 3)
        return false;

    const UInt variant = code[2] >> 3 & 7;
    if (!(code[1] == 0x18 && variant < 4) && !(code[1] == 0x0d && variant < 2))
        return false;
    decode_operand(code + 2, end, rex, prefetch);
    return true;
}

static UInt lanes_in_use(const struct instruction *instruction, UInt lanes)
{
    (void)instruction;
    return lanes;
}

#else

enum { STACK_OR_ZERO = 31, FOR_INSTRUCTIONS = 1 };

static UInt bits(const struct instruction *instruction, UInt lowest, UInt count)
{
    return (UInt)(*(const UInt *)instruction->address >> lowest & ((1ULL << count) - 1));
}

bool is_direct_jump(const struct instruction *instruction)
{
    return instruction->length && bits(instruction, 26, 6) == 5;
}

/* BR and BLR. */
bool branches_by_register(const struct instruction *instruction)
{
    return instruction->length && (bits(instruction, 0, 32) & 0xffdffc1f) == 0xd61f0000;
}

bool has_false_accesses(const struct instruction *instruction)
{
    (void)instruction;
    return false;
}

static Int numbered_register(UInt number, Int last)
{
    return number == STACK_OR_ZERO ? last : REGISTER(X0) + (Int)(number * sizeof(ULong));
}

/* PRFM with an immediate or a register, and PRFUM. */
bool is_prefetch(const struct instruction *instruction, struct prefetch *prefetch)
{
    const UInt code = bits(instruction, 0, 32);

    *prefetch = (struct prefetch){numbered_register(bits(instruction, 5, 5), REGISTER(XSP)),
                                  NO_REGISTER, Iop_INVALID, 0, 0};
    if ((code & 0xffc00000) == 0xf9800000) {
        prefetch->offset = (Long)bits(instruction, 10, 12) * 8;
    } else if ((code & 0xffe00c00) == 0xf8800000) {
        prefetch->offset = (Long)bits(instruction, 12, 8) - (Long)bits(instruction, 20, 1) * 256;
    } else if ((code & 0xffe00c00) == 0xf8a00800) {
        prefetch->index = numbered_register(bits(instruction, 16, 5), NO_REGISTER);
        prefetch->shift = bits(instruction, 12, 1) ? 3 : 0;
        if (!bits(instruction, 13, 1))
            prefetch->widen_index = bits(instruction, 15, 1) ? Iop_32Sto64 : Iop_32Uto64;
    } else {
        return false;
    }
    return bits(instruction, 3, 2) != FOR_INSTRUCTIONS;
}

/* The core computes all 128 bits, also for a scalar and for a vector of 64. */
static UInt lanes_in_use(const struct instruction *instruction, UInt lanes)
{
    if (lanes == 1 || bits(instruction, 28, 1))
        return 1;
    return bits(instruction, 30, 1) ? lanes : lanes / 2;
}

#endif

enum arithmetic { NONE, ADD, SUBTRACT, MULTIPLY, DIVIDE, SQUARE_ROOT, MULTIPLY_ADD, KINDS };

struct operation {
    UChar kind, lanes;
    bool is_double;
};

#define AT(operation) [(operation)-Iop_INVALID]
#define EVERY_WIDTH(name, kind)                                                                    \
    AT(Iop_##name##F32) = {kind, 1, false}, AT(Iop_##name##32F0x4) = {kind, 1, false},             \
    AT(Iop_##name##32Fx4) = {kind, 4, false}, AT(Iop_##name##32Fx8) = {kind, 8, false},            \
    AT(Iop_##name##F64) = {kind, 1, true}, AT(Iop_##name##64F0x2) = {kind, 1, true},               \
    AT(Iop_##name##64Fx2) = {kind, 2, true}, AT(Iop_##name##64Fx4) = {kind, 4, true}

static const struct operation operations[Iop_LAST - Iop_INVALID] = {
    EVERY_WIDTH(Add, ADD),
    EVERY_WIDTH(Sub, SUBTRACT),
    EVERY_WIDTH(Mul, MULTIPLY),
    EVERY_WIDTH(Div, DIVIDE),
    EVERY_WIDTH(Sqrt, SQUARE_ROOT),
    AT(Iop_MAddF32) = {MULTIPLY_ADD, 1, false},
    AT(Iop_MSubF32) = {MULTIPLY_ADD, 1, false},
    AT(Iop_MAddF64) = {MULTIPLY_ADD, 1, true},
    AT(Iop_MSubF64) = {MULTIPLY_ADD, 1, true},
};

static IROp operation_of(const IRStmt *statement)
{
    if (statement->tag != Ist_WrTmp)
        return Iop_INVALID;

    const IRExpr *value = statement->Ist.WrTmp.data;
    switch (value->tag) {
    case Iex_Unop:
        return value->Iex.Unop.op;
    case Iex_Binop:
        return value->Iex.Binop.op;
    case Iex_Triop:
        return value->Iex.Triop.details->op;
    case Iex_Qop:
        return value->Iex.Qop.details->op;
    default:
        return Iop_INVALID;
    }
}

void count_arithmetic(const struct instruction *instruction, UChar counts[ANP_SIM_FIXED_COUNTS])
{
    UInt lanes[KINDS] = {0};
    bool is_double = false;

    for (Int i = 0; i < instruction->statement_count; i++) {
        const struct operation *operation =
            &operations[operation_of(instruction->statements[i]) - Iop_INVALID];

        if (operation->kind != NONE) {
            lanes[operation->kind] += lanes_in_use(instruction, operation->lanes);
            is_double = operation->is_double;
        }
    }

    /* For "addsub", the core computes both in every lane and keeps half of each. */
    const UInt adds = VG_MAX(lanes[ADD], lanes[SUBTRACT]);
    const UInt total =
        adds + lanes[MULTIPLY] + lanes[DIVIDE] + lanes[SQUARE_ROOT] + 2 * lanes[MULTIPLY_ADD];
    if (total == 0)
        return;

    /* On arm64 the core may turn a fused instruction into its two halves. */
    const bool is_fused = lanes[MULTIPLY_ADD] || (adds && lanes[MULTIPLY]);
    counts[is_double ? ANP_DOUBLE_OPERATIONS : ANP_SINGLE_OPERATIONS] = (UChar)total;
    counts[is_double ? ANP_DOUBLE_VECTORS : ANP_SINGLE_VECTORS] = total > (is_fused ? 2 : 1);
    counts[is_fused          ? ANP_MULTIPLY_ADDS
           : adds            ? ANP_ADDS
           : lanes[MULTIPLY] ? ANP_MULTIPLIES
           : lanes[DIVIDE]   ? ANP_DIVIDES
                             : ANP_SQUARE_ROOTS] = 1;
}
