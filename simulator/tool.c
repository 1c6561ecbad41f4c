#include "simulator/tool.h"

#include "pub_tool_clientstate.h"
#include "pub_tool_options.h"
#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

#define STACK_OPTION "--main-stacksize"

/* The core has these, but its headers for tools do not. */
extern struct vki_rlimit VG_(client_rlimit_stack);
extern Int VG_(safe_fd)(Int file);
extern SysRes VG_(am_shared_mmap_file_float_valgrind)(SizeT bytes, UInt protection, Int file,
                                                      Off64T offset);

struct anp_sim_shared *shared;
Int functions_file = -1;

static const HChar *directory = "";
static bool is_forking, has_translated;

/*
 * The linker sends the core's calls of a few of its own functions here. Each __wrap_ function
 * stands in for the __real_ one.
 */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
typedef IRSB *optimiser(IRSB *block, void *simplify, void *is_precise, VexRegisterUpdates updates,
                        Addr address, VexArch architecture);
typedef ULong symbol_reader(Addr address, Bool is_valgrinds, Int file);
optimiser __real_do_iropt_BB, __wrap_do_iropt_BB;
symbol_reader __real_vgPlain_di_notify_mmap, __wrap_vgPlain_di_notify_mmap;
void __wrap_vgModuleLocal_read_debuginfo_dwarf3(void);

/* The usual place for a tool's work is after the optimiser, which has dropped too much by then. */
IRSB *__wrap_do_iropt_BB(IRSB *block, void *simplify, void *is_precise, VexRegisterUpdates updates,
                         Addr address, VexArch architecture)
{
    has_translated = true;
    return __real_do_iropt_BB(translate(block), simplify, is_precise, updates, address,
                              architecture);
}

/* Reading symbols takes most of the time in which a program starts, and only names need them. */
ULong __wrap_vgPlain_di_notify_mmap(Addr address, Bool is_valgrinds, Int file)
{
    return shared && shared->counts_functions
               ? __real_vgPlain_di_notify_mmap(address, is_valgrinds, file)
               : 0;
}

/* Nothing needs line numbers, and Valgrind 3.19 gives up on those that Clang writes. */
void __wrap_vgModuleLocal_read_debuginfo_dwarf3(void) {}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

__attribute__((noreturn)) static void give_up(const HChar *reason)
{
    VG_(fmsg)("the simulator %s.\n", reason);
    VG_(exit)(1);
}

static IRSB *keep_block(VgCallbackClosure *closure, IRSB *block, const VexGuestLayout *layout,
                        const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                        IRType host_word)
{
    (void)layout;
    (void)extents;
    (void)host;
    (void)guest_word;
    (void)host_word;
    if (!has_translated)
        give_up("cannot work with a Valgrind that was built with link-time optimisation");
    trace_keep_block(closure->nraddr);
    return block;
}

static Int open_in_directory(const HChar *name, Int flags)
{
    HChar path[VKI_PATH_MAX];

    (void)VG_(snprintf)(path, sizeof path, "%s/%s", directory, name);

    const Int file = VG_(fd_open)(path, flags, 0);
    if (file < 0)
        give_up("cannot open its files. Start it with \"anypapi run\" or \"anypapi stat\"");
    return file;
}

static void map_shared_file(void)
{
    const Int file = open_in_directory(ANP_SIM_SHARED_FILE, VKI_O_RDWR);
    const SysRes mapped = VG_(am_shared_mmap_file_float_valgrind)(
        VG_PGROUNDUP(sizeof *shared), VKI_PROT_READ | VKI_PROT_WRITE, file, 0);

    VG_(close)(file);
    if (sr_isError(mapped))
        give_up("cannot map its file. Set TMPDIR to another directory");
    shared = (struct anp_sim_shared *)sr_Res(mapped);
    if (shared->model != ANP_SIM_MODEL)
        give_up("belongs to another release of anypapi. Install anypapi again");
}

static const HChar *option_at(Word index)
{
    return *(const HChar **)VG_(indexXA)(VG_(args_for_valgrind), index);
}

static bool is_option(const HChar *text, const HChar *name)
{
    return VG_(strncmp)(text, name, VG_(strlen)(name)) == 0 && text[VG_(strlen)(name)] == '=';
}

static void drop_options(const HChar *name)
{
    for (Word i = VG_(sizeXA)(VG_(args_for_valgrind)); i-- > 0;)
        if (is_option(option_at(i), name))
            VG_(removeIndexXA)(VG_(args_for_valgrind), i);
}

void pass_on_option(const HChar *name, ULong value)
{
    HChar text[64];

    (void)VG_(snprintf)(text, sizeof text, "%s=%llu", name, value);

    const HChar *copy = VG_(strdup)("option", text);
    (void)VG_(addToXA)(VG_(args_for_valgrind), &copy);
}

/* The exec may yet fail, and then this process goes on. */
static void before_exec(ThreadId thread)
{
    functions_hand_in();
    drop_options(JOIN_OPTION);
    accounts_before_exec(thread);
    /* The core keeps a script's "ulimit -s" to itself. */
    (void)VG_(setrlimit)(VKI_RLIMIT_STACK, &VG_(client_rlimit_stack));
    drop_options(STACK_OPTION);
    pass_on_option(STACK_OPTION, anp_sim_stack_bytes(VG_(client_rlimit_stack).rlim_cur));
}

/* A child is unfinished from before it exists, as its parent may end before it first runs. */
static void before_fork(ThreadId thread)
{
    is_forking = true;
    accounts_add_children(thread, 1);
}

static void in_child(ThreadId thread)
{
    is_forking = false;
    accounts_after_fork(thread);
    functions_clear();
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the core fixes the type */
static void before_call(ThreadId thread, UInt number, UWord *arguments, UInt argument_count)
{
    (void)arguments;
    (void)argument_count;
    if (number == __NR_execve || number == __NR_execveat)
        before_exec(thread);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the core fixes the type */
static void after_call(ThreadId thread, UInt number, UWord *arguments, UInt argument_count,
                       SysRes result)
{
    (void)arguments;
    (void)argument_count;
    if (is_forking && sr_isError(result))
        accounts_add_children(thread, -1);
    else if (!is_forking && number == __NR_clone && !sr_isError(result))
        accounts_name_new_thread((Int)sr_Res(result));
    is_forking = false;
}

static Bool take_option(const HChar *text)
{
    if (is_option(text, ANP_SIM_DIRECTORY_OPTION))
        directory = text + sizeof ANP_SIM_DIRECTORY_OPTION;
    return is_option(text, ANP_SIM_DIRECTORY_OPTION) || is_option(text, JOIN_OPTION);
}

static void print_usage(void)
{
    VG_(printf)("    Start this tool with \"anypapi run -b sim\" or \"anypapi stat -b sim\".\n");
}

static void begin(void)
{
    map_shared_file();
    if (shared->counts_functions)
        functions_file =
            VG_(safe_fd)(open_in_directory(ANP_SIM_FUNCTIONS_FILE, VKI_O_WRONLY | VKI_O_APPEND));
    trace_init();
    accounts_init();
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); i++)
        if (is_option(option_at(i), JOIN_OPTION))
            accounts_join(VG_(strtoull10)(option_at(i) + sizeof JOIN_OPTION, NULL));
    /* Those of the program that this one has replaced. */
    accounts_release();
    VG_(atfork)(before_fork, NULL, in_child);
}

static void end(Int status)
{
    (void)status;
    functions_hand_in();
    accounts_release();
    accounts_finish();
}

static void set_up(void)
{
    VG_(details_name)("anypapi");
    VG_(details_description)("a simulated CPU");
    VG_(details_copyright_author)("Linked with Valgrind's core, and so under the GNU GPL.");
    VG_(details_bug_reports_to)("the maintainers of anypapi");
    VG_(details_avg_translation_sizeB)(256);
    VG_(basic_tool_funcs)(begin, keep_block, end);
    VG_(needs_command_line_options)(take_option, print_usage, print_usage);
    VG_(needs_client_requests)(accounts_answer);
    VG_(needs_superblock_discards)(trace_discard_block);
    VG_(needs_syscall_wrapper)(before_call, after_call);
    VG_(track_start_client_code)(trace_begin);
    VG_(track_stop_client_code)(trace_end);
    /* Following a conditional branch would run, and count, instructions that the program skips. */
    VG_(clo_vex_control).guest_chase = False;
    /* A program that goes on after a fault, as some garbage collectors do, needs its registers. */
    VG_(clo_vex_control).iropt_register_updates_default = VexRegUpdAllregsAtMemAccess;
}

VG_DETERMINE_INTERFACE_VERSION(set_up)
