/* Initialising and shutting down. Nearly all that costs time waits until it is asked for. */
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
    static const int served[] = {ANPD_VERSION(5, 6), ANPD_VERSION(5, 7), ANPD_VERSION(6, 0),
                                 ANPD_VERSION(7, 0), ANPD_VERSION(7, 1), ANPD_VERSION(7, 2),
                                 ANPD_VERSION(7, 3)};

    for (size_t i = 0; i < ANP_LENGTH(served); i++)
        if (version == served[i])
            return true;
    return false;
}

int PAPI_library_init(int version)
{
    int earlier = 0;

    if (!is_served(version))
        return anpd_fail(PAPI_EINVAL,
                         "the program asks for PAPI %d.%d (%#x), and the drop-in serves 5.6, 5.7, "
                         "6.0, 7.0, 7.1, 7.2 and 7.3. Pass PAPI_VER_CURRENT, and rebuild against "
                         "the drop-in's papi.h.",
                         PAPI_VERSION_MAJOR(version), PAPI_VERSION_MINOR(version),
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
    /* This timer finds the clock rate at its first call, which must not fall into an interval. */
    (void)PAPI_get_virt_cyc();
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
