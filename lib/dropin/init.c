/* Initialising and shutting down. Nearly all that costs time waits until it is asked for. */
#include "components.h"
#include "defaults.h"
#include "lib/base/text.h"
#include "sets.h"
#include "threads.h"
#include <link.h>

/* The libpfm4 that the drop-in uses, and in libpapi.a the copy that the program calls, if it does.
 * The script add-libpfm gives the second its real name. */
__attribute__((weak, visibility("default"))) int pfm_initialize(void);
__attribute__((weak, visibility("default"))) int anpd_programs_pfm_initialize(void);

/* Whether an object of the program's own is linked with libpfm4 and names one of its functions. */
static int calls_libpfm(struct dl_phdr_info *object, size_t size, void *data)
{
    const char *file = anp_file_name(anp_or_empty(object->dlpi_name));
    const ElfW(Dyn) *entries = NULL;
    uintptr_t strings = 0;
    size_t length = 0;

    (void)size;
    (void)data;
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
            entries = (const void *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
    if (!entries || anp_starts_with(file, "libanypapi.so") || anp_starts_with(file, "libpapi.so"))
        return 0;
    for (const ElfW(Dyn) *entry = entries; entry->d_tag != DT_NULL; entry++) {
        strings = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : strings;
        length = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : length;
    }
    /* glibc has added the load address on most architectures, and musl on none. */
    strings += strings < object->dlpi_addr ? object->dlpi_addr : 0;
    for (const ElfW(Dyn) *entry = entries; strings && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED &&
            strstr((const char *)(strings + entry->d_un.d_val), "libpfm.so"))
            return memmem((const void *)strings, length, "\0pfm_", strlen(" pfm_")) != NULL;
    return 0;
}

/* Programs that call libpfm4 count on PAPI to initialise it. The others are spared the time. */
static void start_programs_libpfm(void)
{
    int (*start)(void) = anpd_programs_pfm_initialize;

    if (!start && dl_iterate_phdr(calls_libpfm, NULL))
        start = pfm_initialize;
    if (start) {
        anp_lock();
        (void)start();
        anp_unlock();
    }
}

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
    if (!earlier) {
        anpd_components_refresh();
        start_programs_libpfm();
    }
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
