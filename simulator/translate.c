/*
 * A block arrives here before the core has optimised it. So a load whose value goes unused still
 * counts, as does arithmetic that is done twice, and the added code is optimised with the rest.
 */
#include "simulator/tool.h"

#include "pub_tool_aspacemgr.h"

/* An address as a temporary and a distance from it. */
struct place {
    IRTemp base; /* IRTemp_INVALID for a constant */
    Long offset;
};

struct access {
    enum anp_sim_access kind;
    struct place place;
    Long bytes;
    Int store; /* the index of the statement that records it */
};

struct translation {
    IRSB *in, *out;
    struct place *places; /* by temporary */
    UInt line_shift;
    uint32_t function;
    Int stretch_count;

    struct stretch stretch;
    bool is_open;
    IRExpr *addresses; /* the cursor as the stretch began, once it is needed */
    struct access latest[2]; /* of the stretch's recorded accesses; the last one first */
    struct access piece; /* the latest access of this instruction; of 0 bytes if there is none */
    struct instruction instruction;
};

static IRExpr *constant(ULong value)
{
    return IRExpr_Const(IRConst_U64(value));
}

static IRExpr *computed(struct translation *t, IRType type, IRExpr *value)
{
    const IRTemp temporary = newIRTemp(t->out->tyenv, type);

    addStmtToIRSB(t->out, IRStmt_WrTmp(temporary, value));
    return IRExpr_RdTmp(temporary);
}

static IRExpr *combined(struct translation *t, IROp operation, IRExpr *left, IRExpr *right)
{
    return computed(t, Ity_I64, IRExpr_Binop(operation, left, right));
}

static IRExpr *plus(struct translation *t, IRExpr *value, ULong amount)
{
    return amount ? combined(t, Iop_Add64, value, constant(amount)) : value;
}

static IRExpr *get(struct translation *t, Int place)
{
    return computed(t, Ity_I64, IRExpr_Get(place, Ity_I64));
}

static void store(struct translation *t, IRExpr *address, IRExpr *value)
{
    addStmtToIRSB(t->out, IRStmt_Store(Iend_LE, address, value));
}

/* With a guard, the cursor moves only if that holds. */
static void advance(struct translation *t, Int cursor, IRExpr *from, ULong amount, IRExpr *guard)
{
    IRExpr *to = plus(t, from, amount);

    if (guard)
        to = computed(t, Ity_I64, IRExpr_ITE(guard, to, from));
    addStmtToIRSB(t->out, IRStmt_Put(cursor, to));
}

struct record {
    IRExpr *place; /* NULL if nothing was recorded */
    uint64_t value;
};

static struct record close_stretch(struct translation *t, uint64_t taken, IRExpr *guard)
{
    struct record record = {NULL, 0};

    if (t->is_open && trace_is_needed()) {
        record = (struct record){get(t, CURSOR(stretches)), trace_add_stretch(&t->stretch) | taken};
        store(t, record.place, constant(record.value));
        advance(t, CURSOR(stretches), record.place, sizeof(uint64_t), guard);
        if (t->addresses)
            advance(t, CURSOR(addresses), t->addresses, t->stretch.access_count * sizeof(uint64_t),
                    guard);
        t->stretch_count++;
    } else if (t->is_open) {
        advance(t, CURSOR(instructions), get(t, CURSOR(instructions)),
                t->stretch.counts[ANP_INSTRUCTIONS], guard);
    }
    t->is_open = false;
    return record;
}

/* A stretch that begins within an instruction fetches nothing new. */
static void open_stretch(struct translation *t, Addr address)
{
    (void)close_stretch(t, 0, NULL);
    t->stretch = (struct stretch){.first_line = address >> t->line_shift, .function = t->function};
    t->is_open = true;
    t->addresses = NULL;
    t->latest[0] = t->latest[1] = (struct access){0};
}

static void continue_in_new_stretch(struct translation *t)
{
    open_stretch(t, t->instruction.address + t->instruction.length - 1);
}

static void count(struct translation *t, enum anp_sim_count which, UInt amount)
{
    if (!t->is_open || t->stretch.counts[which] + amount > STRETCH_MOST_OF_A_COUNT)
        continue_in_new_stretch(t);
    t->stretch.counts[which] = (uint16_t)(t->stretch.counts[which] + amount);
}

static struct place place_of(const struct translation *t, const IRExpr *value)
{
    if (value->tag == Iex_Const)
        return (struct place){IRTemp_INVALID, (Long)value->Iex.Const.con->Ico.U64};
    if (value->Iex.RdTmp.tmp >= (IRTemp)t->in->tyenv->types_used)
        return (struct place){value->Iex.RdTmp.tmp, 0};
    return t->places[value->Iex.RdTmp.tmp];
}

static void note_place(struct translation *t, IRTemp temporary, const IRExpr *value)
{
    if (value->tag != Iex_Binop || value->Iex.Binop.arg2->tag != Iex_Const ||
        (value->Iex.Binop.op != Iop_Add64 && value->Iex.Binop.op != Iop_Sub64))
        return;

    const ULong amount = value->Iex.Binop.arg2->Iex.Const.con->Ico.U64;
    struct place place = place_of(t, value->Iex.Binop.arg1);
    place.offset =
        (Long)((ULong)place.offset + (value->Iex.Binop.op == Iop_Add64 ? amount : -amount));
    t->places[temporary] = place;
}

static bool are_related(const struct access *a, const struct access *b)
{
    return a->bytes && b->bytes && a->place.base == b->place.base;
}

static Long distance(const struct access *from, const struct access *to)
{
    return (Long)((ULong)to->place.offset - (ULong)from->place.offset);
}

static bool covers(const struct access *outer, const struct access *inner)
{
    return are_related(outer, inner) && distance(outer, inner) >= 0 &&
           distance(outer, inner) <= outer->bytes - inner->bytes;
}

/* In a run of pushes, say, the first and the last touch every line that those between them do. */
static bool lies_between(const struct access *first, const struct access *middle,
                         const struct access *last)
{
    if (!are_related(first, middle) || !are_related(middle, last) || middle->kind != last->kind)
        return false;

    const struct access *low = distance(first, last) < 0 ? last : first;
    const struct access *high = low == first ? last : first;
    const struct access span = {.place = low->place, .bytes = distance(low, high) + high->bytes};
    return span.bytes <= shared->geometry.caches[ANP_SIM_D1].line_bytes &&
           span.bytes <= shared->geometry.caches[ANP_SIM_DTLB].line_bytes && covers(&span, middle);
}

/* Leaves out the accesses that can make no difference to the caches. */
static void record_access(struct translation *t, struct access access, IRExpr *address)
{
    if (!(shared->parts & (ANP_SIM_CACHES | ANP_SIM_TLBS)) || covers(&t->latest[0], &access))
        return;
    if (lies_between(&t->latest[1], &t->latest[0], &access)) {
        t->out->stmts[t->latest[0].store] = IRStmt_NoOp();
        t->stretch.access_count--;
    } else {
        if (t->stretch.access_count == STRETCH_MOST_ACCESSES)
            continue_in_new_stretch(t);
        t->latest[1] = t->latest[0];
    }
    if (!t->addresses)
        t->addresses = get(t, CURSOR(addresses));
    store(t, plus(t, t->addresses, t->stretch.access_count * sizeof(uint64_t)), address);
    access.store = t->out->stmts_used - 1;
    t->stretch.accesses[t->stretch.access_count++] = model_access(access.kind, (UInt)access.bytes);
    t->latest[0] = access;
}

/* The core divides some accesses, such as that of a pair of registers, into pieces. */
static bool continues_piece(const struct translation *t, const struct access *access)
{
    return are_related(&t->piece, access) && t->piece.kind == access->kind &&
           distance(&t->piece, access) >= 0 && distance(&t->piece, access) <= t->piece.bytes &&
           distance(&t->piece, access) + access->bytes <= ANP_SIM_SHORTEST_LINE;
}

static void join_piece(struct translation *t, const struct access *access, IRExpr *address)
{
    const Long back = distance(&t->piece, access);

    if (back + access->bytes <= t->piece.bytes)
        return;
    t->piece.bytes = back + access->bytes;
    if (t->latest[0].kind == access->kind && are_related(&t->latest[0], access) &&
        distance(&t->latest[0], &t->piece) == 0) {
        t->latest[0].bytes = VG_MAX(t->latest[0].bytes, t->piece.bytes);
        t->stretch.accesses[t->stretch.access_count - 1] =
            model_access(access->kind, (UInt)t->latest[0].bytes);
    } else {
        record_access(t, t->piece, plus(t, address, (ULong)-back));
    }
}

static bool is_always(const IRExpr *guard)
{
    return !guard || (guard->tag == Iex_Const && guard->Iex.Const.con->Ico.U1);
}

static void add_access(struct translation *t, enum anp_sim_access kind, IRExpr *address, Int bytes,
                       IRExpr *guard)
{
    const struct access access = {kind, place_of(t, address), VG_MIN(bytes, ANP_SIM_SHORTEST_LINE),
                                  0};
    const enum anp_sim_count which = ANP_LOADS + (kind - ANP_SIM_LOAD);

    if (!shared->parts || has_false_accesses(&t->instruction))
        return;
    if (!is_always(guard)) {
        continue_in_new_stretch(t);
        count(t, which, 1);
        record_access(t, access, address);
        (void)close_stretch(t, 0, guard);
        t->piece.bytes = 0;
    } else if (t->is_open && continues_piece(t, &access)) {
        join_piece(t, &access, address);
    } else {
        count(t, which, 1);
        record_access(t, access, address);
        t->piece = access;
    }
}

static Int bytes_of(const struct translation *t, const IRExpr *value)
{
    return sizeofIRType(typeOfIRExpr(t->out->tyenv, value));
}

static void add_helpers_accesses(struct translation *t, const IRDirty *call)
{
    if (call->mFx == Ifx_Read || call->mFx == Ifx_Modify)
        add_access(t, ANP_SIM_LOAD, call->mAddr, call->mSize, call->guard);
    if (call->mFx == Ifx_Write || call->mFx == Ifx_Modify)
        add_access(t, ANP_SIM_STORE, call->mAddr, call->mSize, call->guard);
}

static void add_accesses(struct translation *t, const IRStmt *statement)
{
    switch (statement->tag) {
    case Ist_WrTmp: {
        const IRExpr *value = statement->Ist.WrTmp.data;

        note_place(t, statement->Ist.WrTmp.tmp, value);
        if (value->tag == Iex_Load)
            add_access(t, ANP_SIM_LOAD, value->Iex.Load.addr, bytes_of(t, value), NULL);
        break;
    }
    case Ist_Store:
        add_access(t, ANP_SIM_STORE, statement->Ist.Store.addr,
                   bytes_of(t, statement->Ist.Store.data), NULL);
        break;
    case Ist_LoadG: {
        const IRLoadG *load = statement->Ist.LoadG.details;

        add_access(t, ANP_SIM_LOAD, load->addr, bytes_of(t, load->alt), load->guard);
        break;
    }
    case Ist_StoreG: {
        const IRStoreG *guarded = statement->Ist.StoreG.details;

        add_access(t, ANP_SIM_STORE, guarded->addr, bytes_of(t, guarded->data), guarded->guard);
        break;
    }
    case Ist_CAS: {
        const IRCAS *swap = statement->Ist.CAS.details;
        const Int bytes = bytes_of(t, swap->dataLo) * (swap->dataHi ? 2 : 1);

        add_access(t, ANP_SIM_LOAD, swap->addr, bytes, NULL);
        add_access(t, ANP_SIM_STORE, swap->addr, bytes, NULL);
        break;
    }
    case Ist_Dirty:
        add_helpers_accesses(t, statement->Ist.Dirty.details);
        break;
    default: /* The command has the core turn arm64's exclusive accesses into the kinds above. */
        break;
    }
}

/* The core drops these instructions, so their addresses are worked out here. */
static void add_prefetch(struct translation *t, const struct prefetch *prefetch)
{
    IRExpr *address = constant((ULong)prefetch->offset);

    if (prefetch->base != NO_REGISTER)
        address = combined(t, Iop_Add64, get(t, prefetch->base), address);
    if (prefetch->index != NO_REGISTER) {
        IRExpr *index = get(t, prefetch->index);

        if (prefetch->widen_index != Iop_INVALID)
            index = computed(t, Ity_I64,
                             IRExpr_Unop(prefetch->widen_index,
                                         computed(t, Ity_I32, IRExpr_Unop(Iop_64to32, index))));
        index = combined(t, Iop_Shl64, index, IRExpr_Const(IRConst_U8(prefetch->shift)));
        address = combined(t, Iop_Add64, address, index);
    }
    add_access(t, ANP_SIM_PREFETCH, address, 1, NULL);
}

static void begin_instruction(struct translation *t)
{
    const struct instruction *instruction = &t->instruction;
    const uint64_t last_line = (instruction->address + instruction->length - 1) >> t->line_shift;
    UChar arithmetic[ANP_SIM_FIXED_COUNTS] = {0};
    struct prefetch prefetch;

    if (!t->is_open || (trace_is_needed() && last_line > t->stretch.first_line + 1)) {
        open_stretch(t, instruction->address);
        t->stretch.starts_across_lines = last_line != t->stretch.first_line;
    }
    t->stretch.more_lines = last_line != t->stretch.first_line;
    t->piece.bytes = 0;
    count(t, ANP_INSTRUCTIONS, 1);
    if (!shared->parts)
        return;
    count_arithmetic(instruction, arithmetic);
    for (UInt i = 0; i < ANP_SIM_FIXED_COUNTS; i++)
        if (arithmetic[i])
            count(t, i, arithmetic[i]);
    if (is_prefetch(instruction, &prefetch))
        add_prefetch(t, &prefetch);
}

/* Repeated string instructions and atomic ones also have exits, but they are no branches. */
static bool touches_memory(const struct instruction *instruction)
{
    for (Int i = 0; i < instruction->statement_count; i++) {
        const IRStmt *statement = instruction->statements[i];

        if (statement->tag == Ist_Store || statement->tag == Ist_CAS ||
            (statement->tag == Ist_WrTmp && statement->Ist.WrTmp.data->tag == Iex_Load))
            return true;
    }
    return false;
}

static bool raises_signal(IRJumpKind kind)
{
    return kind == Ijk_SigSEGV || kind == Ijk_SigBUS;
}

static void add_exit(struct translation *t, IRStmt *exit)
{
    const Addr next = t->instruction.address + t->instruction.length;
    const bool is_branch = exit->Ist.Exit.jk == Ijk_Boring && !touches_memory(&t->instruction);
    struct record record = {NULL, 0};

    if (is_branch) {
        count(t, ANP_CONDITIONAL_BRANCHES, 1);
        t->stretch.branch_site = model_site(t->instruction.address);
        /* The core may have turned the condition round. */
        record = close_stretch(t, exit->Ist.Exit.dst->Ico.U64 == next ? 0 : MODEL_TAKEN, NULL);
    } else if (!raises_signal(exit->Ist.Exit.jk)) {
        (void)close_stretch(t, 0, NULL);
    }
    addStmtToIRSB(t->out, exit);
    /* Writing the record again is quicker than turning the condition into a number. */
    if (record.place && (shared->parts & ANP_SIM_PREDICTOR))
        store(t, record.place, constant(record.value ^ MODEL_TAKEN));
}

static void add_instruction(struct translation *t)
{
    addStmtToIRSB(t->out, t->instruction.statements[0]);
    /* An instruction that the core does not know has no length, and does not run. */
    if (t->instruction.length)
        begin_instruction(t);
    for (Int i = 1; i < t->instruction.statement_count; i++) {
        IRStmt *statement = t->instruction.statements[i];

        if (statement->tag == Ist_Exit) {
            add_exit(t, statement);
        } else {
            addStmtToIRSB(t->out, statement);
            add_accesses(t, statement);
        }
    }
}

static void add_final_branch(struct translation *t)
{
    const IRJumpKind kind = t->in->jumpkind;

    if (!shared->parts || (kind != Ijk_Boring && kind != Ijk_Call && kind != Ijk_Ret))
        return;
    if (kind == Ijk_Ret ||
        (t->in->next->tag == Iex_Const && !branches_by_register(&t->instruction))) {
        if (kind != Ijk_Boring || is_direct_jump(&t->instruction))
            count(t, ANP_DIRECT_BRANCHES, 1);
        return;
    }
    count(t, ANP_INDIRECT_BRANCHES, 1);
    if (shared->parts & ANP_SIM_PREDICTOR) {
        IRExpr *cursor = get(t, CURSOR(targets));
        const ULong site = model_site(t->instruction.address);

        store(t, cursor, combined(t, Iop_Xor64, t->in->next, constant(site << MODEL_SITE_SHIFT)));
        advance(t, CURSOR(targets), cursor, sizeof(uint64_t), NULL);
    }
}

/* At the start of a block no register is in use, so a call that is skipped costs least there. */
static Int add_replay(struct translation *t)
{
    IRDirty *call =
        unsafeIRDirty_0_N(0, "trace_replay", VG_(fnptr_to_fnentry)(trace_replay), mkIRExprVec_0());
    IRExpr *is_short = computed(
        t, Ity_I1,
        IRExpr_Binop(Iop_CmpLE64U, get(t, CURSOR(stretches)), constant((Addr)trace_limit())));

    call->guard = computed(t, Ity_I1, IRExpr_Unop(Iop_Not1, is_short));
    call->nFxState = 1;
    VG_(memset)(&call->fxState, 0, sizeof call->fxState);
    call->fxState[0].fx = Ifx_Modify;
    call->fxState[0].offset = CURSOR(stretches);
    call->fxState[0].size = sizeof(struct cursors);
    addStmtToIRSB(t->out, IRStmt_Dirty(call));
    return t->out->stmts_used - 1;
}

/* Every loop has a block for which this is false. */
static bool only_goes_forward(const IRSB *block, Addr start)
{
    for (Int i = 0; i < block->stmts_used; i++)
        if (block->stmts[i]->tag == Ist_Exit && block->stmts[i]->Ist.Exit.dst->Ico.U64 <= start)
            return false;
    return block->next->tag == Iex_Const && block->next->Iex.Const.con->Ico.U64 > start;
}

static bool is_anypapi(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    const HChar *path = segment ? VG_(am_get_filename)(segment) : NULL;

    return path && (VG_(strstr)(path, "/libanypapi.so") || VG_(strstr)(path, "/libpapi.so"));
}

static Int next_mark(const IRSB *block, Int index)
{
    while (index < block->stmts_used && block->stmts[index]->tag != Ist_IMark)
        index++;
    return index;
}

static void add_instructions(struct translation *t, Int first)
{
    for (Int mark = first, next; mark < t->in->stmts_used; mark = next) {
        IRStmt **statements = &t->in->stmts[mark];

        next = next_mark(t->in, mark + 1);
        t->instruction = (struct instruction){
            statements[0]->Ist.IMark.addr, statements[0]->Ist.IMark.len, statements, next - mark};
        add_instruction(t);
    }
    add_final_branch(t);
    (void)close_stretch(t, 0, NULL);
}

IRSB *translate(IRSB *in)
{
    const Int first = next_mark(in, 0);

    if (first == in->stmts_used)
        return in;

    const Addr start = in->stmts[first]->Ist.IMark.addr;
    if (!shared->counts_command && is_anypapi(start))
        return in;

    struct translation t = {in, deepCopyIRSBExceptStmts(in),
                            LibVEX_Alloc((SizeT)(in->tyenv->types_used + 1) * sizeof(struct place)),
                            .line_shift =
                                (UInt)__builtin_ctz(shared->geometry.caches[ANP_SIM_I1].line_bytes),
                            .function = shared->counts_functions ? function_at(start) : 0};
    for (IRTemp i = 0; i < (IRTemp)in->tyenv->types_used; i++)
        t.places[i] = (struct place){i, 0};
    /* What precedes the first instruction is the core's own. */
    for (Int i = 0; i < first; i++)
        addStmtToIRSB(t.out, in->stmts[i]);

    const Int replay = trace_is_needed() ? add_replay(&t) : -1;
    add_instructions(&t, first);
    if (replay >= 0 && t.stretch_count == 1 && only_goes_forward(in, start))
        t.out->stmts[replay] = IRStmt_NoOp();
    return t.out;
}
