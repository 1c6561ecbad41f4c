/* Initialising and shutting down. Everything that costs time waits until it is asked for. */
#include "library.h"
#include "components.h"
#include "options.h"
#include "sets.h"
#include "threads.h"
#include <pthread.h>
#include <stdlib.h>

/* By this the PAPI backend tells us from a real PAPI. */
__attribute__((visibility("default"))) const char anypapi_dropin[] = ANYPAPI_VERSION;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_int level;
static atomic_int caller_version;

void anpd_copy(char *destination, size_t size, const char *text)
{
    const size_t length = strnlen(text, size - 1);

    memcpy(destination, text, length);
    destination[length] = '\0';
}

static void take_mutex(void)
{
    pthread_mutex_lock(&mutex);
}

void anpd_unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

static void continue_in_child(void)
{
    anpd_threads_keep_only_caller();
    anpd_unlock();
}

static void watch_forks(void)
{
    (void)pthread_atfork(take_mutex, anpd_unlock, continue_in_child);
}

void anpd_lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, watch_forks);
    take_mutex();
}

int anpd_caller_version(void)
{
    return atomic_load(&caller_version);
}

bool anpd_caller_is_before(int major, int minor)
{
    const int version = anpd_caller_version();

    return version && version < ANPD_VERSION(major, minor);
}

void anpd_raise_level(int bit)
{
    atomic_fetch_or(&level, bit);
}

int anpd_require_init(void)
{
    return PAPI_is_initialized() ? PAPI_OK
                                 : anpd_fail(PAPI_ENOINIT, "call PAPI_library_init first.");
}

int anpd_init_implicitly(void)
{
    if (!anpd_thread_self())
        return PAPI_ENOMEM;
    anpd_raise_level(PAPI_LOW_LEVEL_INITED);
    return PAPI_OK;
}

static bool is_served(int version)
{
    return version == ANPD_VERSION(5, 7) || version == ANPD_VERSION(6, 0) ||
           version == ANPD_VERSION(7, 0) || version == ANPD_VERSION(7, 1) ||
           version == ANPD_VERSION(7, 2);
}

int PAPI_library_init(int version)
{
    int fixed = 0;

    if (!is_served(version))
        return anpd_fail(PAPI_EINVAL,
                         "version %#x is not that of PAPI 5.7, 6.0, 7.0, 7.1 or 7.2. Pass "
                         "PAPI_VER_CURRENT, and rebuild against the drop-in's papi.h.",
                         (unsigned)version);
    if (!atomic_compare_exchange_strong(&caller_version, &fixed, version) && fixed != version)
        return anpd_fail(PAPI_EINVAL,
                         "this process already uses the layouts of PAPI %d.%d. Build all its parts "
                         "against one papi.h.",
                         PAPI_VERSION_MAJOR(fixed), PAPI_VERSION_MINOR(fixed));

    const int result = anpd_init_implicitly();
    if (result < 0)
        return result;
    if (!fixed)
        anpd_components_refresh();
    return version;
}

int PAPI_is_initialized(void)
{
    return atomic_load(&level);
}

void PAPI_shutdown(void)
{
    if (!atomic_exchange(&level, PAPI_NOT_INITED))
        return;
    anpd_sets_destroy_all();
    anpd_threads_forget_all();
    anpd_defaults_reset();
    atomic_store(&caller_version, 0);
}

int anpd_with_papi(int (*work)(const anypapi_papi_info *papi, void *data), void *data)
{
    const char *backend = secure_getenv("ANYPAPI_BACKEND");

    if (backend && strcasecmp(backend, anypapi_backend_name(ANYPAPI_BACKEND_PERF)) == 0)
        return ANYPAPI_EBACKEND;
    return anypapi_with_papi(work, data);
}
