#include "backends/papi/library.h"
#include "lib/base/descriptors.h"
#include "lib/base/lock.h"
#include "lib/base/text.h"
#include "lib/base/thread.h"
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct anp_papi anp_papi;

struct anp_papi_creator {
    int sets;
    bool exited;
};

static pid_t initialised_in;
static ANP_THREAD_LOCAL pid_t registered_as;
static ANP_THREAD_LOCAL struct anp_papi_creator *this_creator;

static int code_for(int papi_code)
{
    switch (papi_code) {
    case RP_ENOMEM:
        return ANYPAPI_ENOMEM;
    case RP_ESYS:
        return errno == ESRCH ? ANYPAPI_ETARGET : ANYPAPI_EUNAVAILABLE;
    case RP_ECNFLCT:
    case RP_EISRUN:
    case RP_ECOUNT:
        return ANYPAPI_ECONFLICT;
    case RP_EPERM:
        return ANYPAPI_EPERM;
    default:
        return ANYPAPI_EUNAVAILABLE;
    }
}

int anp_papi_fail(int code, const char *action)
{
    const int ours = code_for(code);

    /* PAPI has several codes for this, and a name for none. */
    if (anp_require_descriptors("a PAPI counter") < 0)
        return ANYPAPI_ESYS;
    return anp_fail(ours, "PAPI %d.%d cannot %s: %s (%d). %s", anp_papi.version >> 24,
                    anp_papi.version >> 16 & 0xff, action, anp_or_empty(anp_papi.strerror(code)),
                    code,
                    ours == ANYPAPI_ECONFLICT
                        ? "Count fewer events at once, or turn on multiplexing."
                        : "\"anypapi doctor\" shows what this machine and this user can count.");
}

static int find_functions(struct anp_papi *papi)
{
#define RP_ENTRY(result, name, parameters) {"PAPI_" #name, offsetof(struct anp_papi, name)},
    static const struct {
        const char *name;
        size_t offset;
    } functions[] = {RP_FUNCTIONS(RP_ENTRY)};
#undef RP_ENTRY

    for (size_t i = 0; i < ANP_LENGTH(functions); i++) {
        const void *address = dlsym(papi->handle, functions[i].name);

        if (!address)
            return anp_fail(ANYPAPI_EBACKEND,
                            "the library found as PAPI has no %s. Install PAPI 5.6 or later, or "
                            "correct ANYPAPI_PAPI_LIBRARY.",
                            functions[i].name);
        memcpy((char *)papi + functions[i].offset, &address, sizeof address);
    }
    return 0;
}

static const char *file_of(const void *address)
{
    Dl_info object;

    return address && dladdr(address, &object) ? anp_or_empty(object.dli_fname) : "";
}

/* A process has one libpfm4, and the first one loaded wins. */
static int find_own_libpfm(struct anp_papi *papi)
{
    const char *slash = strrchr(papi->path, '/');
    char beside[PATH_MAX];
    struct stat shipped;
    struct stat loaded;

    (void)snprintf(beside, sizeof beside, "%.*s/libpfm.so.4", slash ? (int)(slash - papi->path) : 0,
                   papi->path);
    if (stat(beside, &shipped) < 0 ||
        stat(file_of(dlsym(papi->handle, "pfm_initialize")), &loaded) < 0 ||
        (shipped.st_dev == loaded.st_dev && shipped.st_ino == loaded.st_ino))
        return 0;
    return anp_copy_string(&papi->own_libpfm, beside);
}

/* All that takes the loader's lock. */
static int open_library(struct anp_papi *papi, bool *shadowed, bool *exports_close)
{
    int result = anp_find_papi(&papi->handle, &papi->shared_with_program);

    if (result == 0)
        result = find_functions(papi);
    if (result == 0)
        result = anp_copy_string(&papi->path, file_of(dlsym(papi->handle, "PAPI_library_init")));
    if (result == 0)
        result = find_own_libpfm(papi);
    if (result == 0) {
        *shadowed = anp_papi_is_shadowed(papi->handle);
        *exports_close = strcmp(file_of(dlsym(papi->handle, "close")), papi->path) == 0;
        papi->intercepts_io = strcmp(file_of(dlsym(RTLD_DEFAULT, "read")), papi->path) == 0;
    } else if (papi->handle) {
        dlclose(papi->handle);
    }
    return result;
}

static int load(void)
{
    struct anp_papi papi = {0};
    bool shadowed = false;
    bool exports_close = false;
    const struct anp_hold hold = anp_unlock_for_loader();
    int result = open_library(&papi, &shadowed, &exports_close);

    anp_lock_after_loader(hold);

    const bool is_first = !anp_papi.handle;
    if (result == 0 && is_first)
        result = anp_rebind_papi(papi.handle, shadowed, exports_close);
    if (result == 0 && is_first) {
        anp_papi = papi;
        anp_log("loaded PAPI from %s", papi.path);
        return 0;
    }
    free(papi.path);
    free(papi.own_libpfm);
    return result;
}

static unsigned long thread_id(void)
{
    return (unsigned long)pthread_self();
}

/* It accepts only its own version, and tells it beforehand only from 7.0 on. */
static int initialise_as_its_version(void)
{
    const int told = anp_papi.get_opt(RP_OPT_LIB_VERSION, NULL);
    const int versions[] = {told > 0 ? told & RP_VERSION(0x7f, 0xff) : RP_VERSION(7, 0),
                            RP_VERSION(6, 0), RP_VERSION(5, 7), RP_VERSION(5, 6)};
    int result = RP_EINVAL;

    for (size_t i = 0; result == RP_EINVAL && i < ANP_LENGTH(versions); i++)
        result = anp_papi.library_init(versions[i]);
    return result;
}

/* An initialisation leaves the CPU component with counters, or with the reason that it has none.
 * A shutdown clears neither. */
static bool was_shut_down(void)
{
    const struct rp_component *cpu = anp_papi.get_component_info(0);

    return !anp_papi.is_initialized() &&
           (initialised_in || anp_papi.num_cmp_hwctrs(0) > 0 || (cpu && cpu->disabled_reason[0]));
}

/* A further PAPI_library_init in one process does nothing, unless this variable is set. Then it
 * shuts PAPI down, with the program's sets, and initialises it again. */
static bool would_be_stolen(void)
{
    return anp_papi.is_initialized() && getenv("PAPI_ALLOW_STOLEN") &&
           (anp_papi.shared_with_program || initialised_in == getpid());
}

static int initialise(void)
{
    if (was_shut_down())
        return anp_fail(ANYPAPI_EBACKEND,
                        "the program has shut PAPI down, and initialising it again crashes it on "
                        "some CPUs. Call PAPI_shutdown later, or use the perf backend.");

    int result = anp_require_descriptors("PAPI");
    if (result < 0)
        return result;
    result = would_be_stolen() ? anp_papi.get_opt(RP_OPT_LIB_VERSION, NULL) & RP_VERSION(0x7f, 0xff)
                               : initialise_as_its_version();
    if (result <= 0)
        return anp_fail(ANYPAPI_EBACKEND,
                        "%s does not initialise (%d). Use PAPI 5.6 or later, or the perf backend.",
                        anp_papi.path, result);
    anp_papi.version = result;
    /* In a forked child the flag is inherited, but the ids of the threads are not. */
    if (!(anp_papi.is_initialized() & RP_THREAD_LEVEL_INITED) || !anp_papi.shared_with_program)
        result = anp_papi.thread_init(thread_id);
    if (result < 0)
        return anp_papi_fail(result, "be set up for threads");
    initialised_in = getpid();
    return 0;
}

/* PAPI gives each spelling a code, and forgets them all at a shutdown. No program uses this one, so
 * its code tells whether there has been a shutdown. */
#define MARK "perf::PERF_COUNT_SW_PAGE_FAULTS:u=1:k=0:period=1634629897"

static atomic_uint init_count;
static atomic_int mark_code;

unsigned anp_papi_init_count(void)
{
    char name[RP_NAME_BYTES];

    if (!anp_papi.is_initialized() || anp_papi.register_thread() < 0)
        return 0;
    if (mark_code && (anp_papi.event_code_to_name(mark_code, name) < 0 || strcmp(name, MARK) != 0))
        return 0;
    return init_count;
}

static void note_initialisation(void)
{
    int code = 0;

    mark_code = anp_papi.event_name_to_code(MARK, &code) == 0 ? code : 0;
    init_count++;
}

int anp_papi_prepare(void)
{
    const struct anp_thread *self = anp_thread_self();
    int result = anp_papi.handle ? 0 : load();

    if (result == 0 && !self)
        result = anp_fail_memory();
    /* A fork gives the thread another id, so one that is registered need not ask for the process.
     */
    if (result == 0 && ((registered_as != self->id && initialised_in != getpid()) ||
                        !(anp_papi.is_initialized() & RP_THREAD_LEVEL_INITED)))
        result = initialise();
    if (result < 0)
        return result;
    /* Each time, because the program may have unregistered the thread. */
    result = anp_papi.register_thread();
    if (result < 0)
        return anp_papi_fail(result, "register this thread");
    registered_as = self->id;
    if (anp_papi.shared_with_program && anp_papi_init_count() == 0)
        note_initialisation();
    return 0;
}

int anp_papi_register_caller(void)
{
    if (anp_local.thread && registered_as == anp_local.thread->id)
        return 0;
    anp_lock();

    const int result = anp_papi_prepare();
    anp_unlock();
    return result;
}

struct anp_papi_creator *anp_papi_hold_creator(void)
{
    if (!this_creator)
        this_creator = calloc(1, sizeof *this_creator);
    if (this_creator)
        this_creator->sets++;
    return this_creator;
}

void anp_papi_release_creator(struct anp_papi_creator *creator)
{
    if (creator && --creator->sets == 0 && creator->exited)
        free(creator);
}

void anp_papi_thread_exit(void)
{
    const bool has_sets = this_creator && this_creator->sets > 0;

    /* A program that uses PAPI itself may have sets here that it still needs. */
    if (registered_as == anp_local.thread->id && !has_sets && !anp_papi.shared_with_program &&
        !anp_papi.has_closed_sets && anp_papi.is_initialized())
        (void)anp_papi.unregister_thread();
    if (has_sets)
        this_creator->exited = true;
    else
        free(this_creator);
    this_creator = NULL;
    registered_as = 0;
}

int anp_papi_reads_in_user_space(void)
{
    enum { FAST_READ_BIT = 5 };
    const unsigned char *component = (const void *)anp_papi.get_component_info(0);
    const size_t flags_offset = anp_papi.version < RP_VERSION(7, 0)   ? 1040
                                : anp_papi.version < RP_VERSION(7, 2) ? 2264
                                                                      : 3288;

    if (!component || anp_papi.version > RP_VERSION(7, 3) || sizeof(void *) != 8 ||
        __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
        return -1;
    return component[flags_offset] >> FAST_READ_BIT & 1;
}

static void *find_symbol(const char *name)
{
    anp_lock();

    const struct anp_hold hold = anp_unlock_for_loader();
    void *address = name ? dlsym(anp_papi.handle, name) : NULL;
    anp_lock_after_loader(hold);
    anp_unlock();
    return address;
}

int anypapi_with_papi(int (*work)(const anypapi_papi_info *papi, void *data), void *data)
{
    if (!work)
        return anp_fail_null("the function to call");

    const struct anp_failure earlier = anp_enter();
    int result = anp_papi_prepare();
    if (result == 0) {
        const anypapi_papi_info info = {sizeof info, anp_papi.version, anp_papi.path,
                                        anp_or_empty(anp_papi.own_libpfm), find_symbol};

        result = work(&info, data);
    }
    return anp_leave(earlier, result);
}
