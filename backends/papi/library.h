/* The installed PAPI: loading it, initialising it, and registering threads with it. */
#ifndef ANP_PAPI_LIBRARY_H
#define ANP_PAPI_LIBRARY_H

#include "backends/papi/abi.h"
#include <stdbool.h>

struct anp_papi {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): these are declarators. */
#define RP_POINTER(result, name, parameters) result(*name) parameters;
    RP_FUNCTIONS(RP_POINTER)
#undef RP_POINTER
    void *handle;
    char *path;
    char *own_libpfm; /* the libpfm4 that it ships, if the process has another; or NULL */
    int version;
    bool intercepts_io; /* the program's read() and its kin are those of its appio component */
    bool has_closed_sets; /* whose descriptors the program closed: PAPI must never destroy them */
    bool shared_with_program; /* the program loaded it before we did */
};

/* Valid once anp_papi_prepare() has succeeded. */
extern struct anp_papi anp_papi;

/* Makes PAPI ready for calls from this thread. Needs the lock. */
int anp_papi_prepare(void);

/* The same for a thread that uses a set which another made. Usually takes no lock. */
int anp_papi_register_caller(void);

/* How many times we have seen PAPI initialised, or 0 if the program has shut it down since. A
 * handle from an earlier initialisation may now be one of the program's own. */
unsigned anp_papi_init_count(void);

/* Unregistering a thread destroys the PAPI sets that it created. So a set that counts another
 * target, and may outlive its creator, keeps that thread registered. Each needs the lock. */
struct anp_papi_creator *anp_papi_hold_creator(void);
void anp_papi_release_creator(struct anp_papi_creator *creator);
void anp_papi_thread_exit(void);

/* Whether PAPI reads its own thread's counters by instruction: 1, 0, or -1 if it cannot be told. */
int anp_papi_reads_in_user_space(void);

/* Records "PAPI cannot ACTION: ...", and returns our code for PAPI's. */
int anp_papi_fail(int code, const char *action);

/* Finding the installed PAPI, and never the drop-in in its place. */

/* The drop-in exports this name, and PAPI does not. */
#define ANP_DROPIN_MARKER "anypapi_dropin"

/* A handle from dlopen. *loaded_before tells that the program had already loaded it. */
int anp_find_papi(void **handle, bool *loaded_before);

/* Whether the process has PAPI's functions from elsewhere, which come first. */
bool anp_papi_is_shadowed(void *handle);

/* Redirects the library's calls of syscall() and close() and, if it is shadowed, points its calls
 * to its own PAPI_* functions at those. */
int anp_rebind_papi(void *handle, bool is_shadowed, bool exports_close);

/* Checks the descriptors that PAPI has opened for the caller, or for all threads. Returns how many
 * the program has been found to have closed, in all. Async-signal-safe. */
unsigned anp_papi_count_losses(bool of_every_thread);

#endif
