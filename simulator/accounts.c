/*
 * What a thread does is credited to its own account, to its process's, and to each inherited
 * account that it belongs to. Those lie in the shared file, so other processes credit them too.
 * The core runs one thread of a process at a time, so nothing else needs atomic operations.
 */
#include "simulator/tool.h"

enum { FIRST_THREAD = 1, PAUSE_BITS = 8, PAUSE_MASK = (1 << PAUSE_BITS) - 1 };

struct thread {
    Int id; /* the kernel's */
    struct anp_sim_account *account; /* NULL if there is no such thread */
    XArray *tickets; /* of the inherited accounts that it belongs to */
    /* The low bits say how many pauses are in force. Those of code that a signal handler has
     * interrupted are shifted up, so a handler that leaves by longjmp leaves none in force. */
    ULong pauses;
};

static struct thread *threads; /* by the core's number */
static ThreadId newest;
static struct anp_sim_account process = {.users = 1};
static bool may_own_accounts;
static XArray *joined; /* the tickets that this process was started with */

static struct anp_sim_account *account_of(ULong ticket)
{
    return &shared->inherited[ticket % ANP_SIM_INHERITED_ACCOUNTS];
}

static bool is_inherited(const struct anp_sim_account *account)
{
    return account->users == 0;
}

static ULong ticket_at(const XArray *tickets, Word index)
{
    return *(const ULong *)VG_(indexXA)(tickets, index);
}

static bool is_valid(ULong ticket)
{
    return __atomic_load_n(&account_of(ticket)->ticket, __ATOMIC_ACQUIRE) == ticket;
}

static void add_unfinished(const XArray *tickets, Int change)
{
    for (Word i = 0; i < VG_(sizeXA)(tickets); i++)
        if (is_valid(ticket_at(tickets, i)))
            (void)__atomic_add_fetch(&account_of(ticket_at(tickets, i))->unfinished,
                                     (uint32_t)change, __ATOMIC_SEQ_CST);
}

static void close_account(struct anp_sim_account *account)
{
    if (is_inherited(account)) {
        account->owner = 0;
        __atomic_store_n(&account->ticket, 0, __ATOMIC_RELEASE);
    } else if (--account->users == 0) {
        VG_(free)(account);
    }
}

static void end_thread(ThreadId number)
{
    struct thread *thread = &threads[number];

    if (thread->account) {
        close_account(thread->account);
        VG_(deleteXA)(thread->tickets);
    }
    *thread = (struct thread){0};
}

static void add_thread(ThreadId number, XArray *tickets)
{
    threads[number] = (struct thread){
        .account = VG_(calloc)("account", 1, sizeof(struct anp_sim_account)), .tickets = tickets};
    threads[number].account->users = 1;
}

static void create_thread(ThreadId parent, ThreadId child)
{
    if (parent == VG_INVALID_THREADID)
        return;
    end_thread(child);
    add_thread(child, VG_(cloneXA)("tickets", threads[parent].tickets));
    newest = child;
}

/* Either the new thread or its creator may be the first to run. */
static void begin_thread(ThreadId number)
{
    threads[number].id = VG_(gettid)();
}

void accounts_name_new_thread(Int id)
{
    if (newest && !threads[newest].id)
        threads[newest].id = id;
    newest = VG_INVALID_THREADID;
}

static void enter_handler(ThreadId number, Int signal, Bool on_alternate_stack)
{
    (void)signal;
    (void)on_alternate_stack;
    threads[number].pauses <<= PAUSE_BITS;
}

static void leave_handler(ThreadId number, Int signal)
{
    (void)signal;
    threads[number].pauses >>= PAUSE_BITS;
}

void accounts_init(void)
{
    threads = VG_(calloc)("threads", VG_N_THREADS, sizeof *threads);
    joined = VG_(newXA)(VG_(malloc), "tickets", VG_(free), sizeof(ULong));
    add_thread(FIRST_THREAD, VG_(cloneXA)("tickets", joined));
    VG_(track_pre_thread_ll_create)(create_thread);
    VG_(track_pre_thread_first_insn)(begin_thread);
    VG_(track_pre_thread_ll_exit)(end_thread);
    VG_(track_pre_deliver_signal)(enter_handler);
    VG_(track_post_deliver_signal)(leave_handler);
}

void accounts_join(ULong ticket)
{
    (void)VG_(addToXA)(threads[FIRST_THREAD].tickets, &ticket);
    (void)VG_(addToXA)(joined, &ticket);
    may_own_accounts = true;
}

bool accounts_is_paused(ThreadId thread)
{
    return threads[thread].pauses & PAUSE_MASK;
}

static void credit_shared(struct anp_sim_account *account, const uint64_t *counts)
{
    for (size_t i = 0; i < ANP_SIM_COUNTS; i++)
        if (counts[i])
            (void)__atomic_fetch_add(&account->counts[i], counts[i], __ATOMIC_RELAXED);
}

void accounts_credit(ThreadId number, const uint64_t counts[ANP_SIM_COUNTS])
{
    if (shared->counts_command) {
        credit_shared(&shared->total, counts);
        return;
    }

    const struct thread *thread = &threads[number];
    for (size_t i = 0; i < ANP_SIM_COUNTS; i++) {
        thread->account->counts[i] += counts[i];
        process.counts[i] += counts[i];
    }
    for (Word i = VG_(sizeXA)(thread->tickets); i-- > 0;) {
        const ULong ticket = ticket_at(thread->tickets, i);

        if (is_valid(ticket))
            credit_shared(account_of(ticket), counts);
        else
            VG_(removeIndexXA)(thread->tickets, i);
    }
}

void accounts_add_children(ThreadId parent, Int change)
{
    (void)__atomic_add_fetch(&shared->unfinished, (uint64_t)change, __ATOMIC_SEQ_CST);
    add_unfinished(threads[parent].tickets, change);
}

void accounts_finish(void)
{
    add_unfinished(joined, -1);
    (void)__atomic_sub_fetch(&shared->unfinished, 1, __ATOMIC_SEQ_CST);
}

void accounts_after_fork(ThreadId thread)
{
    VG_(deleteXA)(joined);
    joined = VG_(cloneXA)("tickets", threads[thread].tickets);
    for (ThreadId other = FIRST_THREAD; other < VG_N_THREADS; other++)
        if (other != thread)
            end_thread(other);
    begin_thread(thread);
}

void accounts_before_exec(ThreadId thread)
{
    for (Word i = 0; i < VG_(sizeXA)(threads[thread].tickets); i++)
        pass_on_option(JOIN_OPTION, ticket_at(threads[thread].tickets, i));
}

void accounts_release(void)
{
    const Int self = VG_(getpid)();

    for (size_t i = 0; may_own_accounts && i < ANP_SIM_INHERITED_ACCOUNTS; i++)
        if (shared->inherited[i].owner == self)
            close_account(&shared->inherited[i]);
}

/* 0 if no account is free. */
static ULong issue_ticket(void)
{
    const ULong serial = __atomic_add_fetch(&shared->tickets, 1, __ATOMIC_RELAXED);

    for (size_t i = 0; i < ANP_SIM_INHERITED_ACCOUNTS; i++) {
        const ULong ticket = serial * ANP_SIM_INHERITED_ACCOUNTS + i;

        if (__sync_bool_compare_and_swap(&account_of(ticket)->ticket, 0, ticket)) {
            account_of(ticket)->owner = VG_(getpid)();
            account_of(ticket)->unfinished = 0;
            may_own_accounts = true;
            return ticket;
        }
    }
    return 0;
}

static struct thread *find_thread(Int id)
{
    for (ThreadId number = FIRST_THREAD; number < VG_N_THREADS; number++)
        if (threads[number].account && threads[number].id == id)
            return &threads[number];
    return NULL;
}

static struct anp_sim_account *open_account(Int id, bool inherits)
{
    const struct thread *only = id ? find_thread(id) : NULL;

    if (id && !only)
        return NULL;
    if (!inherits) {
        struct anp_sim_account *account = only ? only->account : &process;

        account->users++;
        return account;
    }

    const ULong ticket = issue_ticket();
    for (ThreadId number = FIRST_THREAD; ticket && number < VG_N_THREADS; number++)
        if (only ? only == &threads[number] : threads[number].account != NULL)
            (void)VG_(addToXA)(threads[number].tickets, &ticket);
    return ticket ? account_of(ticket) : NULL;
}

/* The thread has left translated code to ask, so its accounts are up to date. */
Bool accounts_answer(ThreadId thread, UWord *request, UWord *answer)
{
    struct anp_sim_account *account = (struct anp_sim_account *)request[1];

    *answer = 1;
    switch (request[0]) {
    case ANP_SIM_IDENTIFY:
        *answer = (UWord)shared;
        return True;
    case ANP_SIM_OPEN:
        *answer = (UWord)open_account((Int)request[1], request[2]);
        return True;
    case ANP_SIM_CLOSE:
        close_account(account);
        return True;
    case ANP_SIM_READ:
        *answer = __atomic_load_n(&account->unfinished, __ATOMIC_SEQ_CST);
        VG_(memcpy)((void *)request[2], account->counts, sizeof account->counts);
        threads[thread].pauses++;
        return True;
    case ANP_SIM_PAUSE:
        threads[thread].pauses++;
        return True;
    case ANP_SIM_RESUME:
        threads[thread].pauses -= accounts_is_paused(thread);
        return True;
    default: /* such as the marks of Callgrind, which change nothing here */
        return False;
    }
}
