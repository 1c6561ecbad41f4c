/* Initialising and shutting down. Everything that costs time waits until it is asked for. */
#include "components.h"
#include "defaults.h"
#include "sets.h"
#include "threads.h"

int anpd_init_implicitly(void)
{
    if (!anpd_thread_self())
        return PAPI_ENOMEM;
    atomic_fetch_or(&anpd_init_level, PAPI_LOW_LEVEL_INITED);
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
    int earlier = 0;

    if (!is_served(version))
        return anpd_fail(PAPI_EINVAL,
                         "version %#x is not that of PAPI 5.7, 6.0, 7.0, 7.1 or 7.2. Pass "
                         "PAPI_VER_CURRENT, and rebuild against the drop-in's papi.h.",
                         (unsigned)version);
    if (!atomic_compare_exchange_strong(&anpd_caller_version, &earlier, version) &&
        earlier != version)
        return anpd_fail(PAPI_EINVAL,
                         "this process already uses the layouts of PAPI %d.%d. Build all its parts "
                         "against one papi.h.",
                         PAPI_VERSION_MAJOR(earlier), PAPI_VERSION_MINOR(earlier));

    const int result = anpd_init_implicitly();
    if (result < 0)
        return result;
    if (!earlier)
        anpd_components_refresh();
    return version;
}

void PAPI_shutdown(void)
{
    if (!atomic_exchange(&anpd_init_level, PAPI_NOT_INITED))
        return;
    anpd_sets_destroy_all();
    anpd_threads_forget_all();
    anpd_defaults_reset();
    atomic_store(&anpd_caller_version, 0);
}
