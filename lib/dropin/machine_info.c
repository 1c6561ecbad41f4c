/* PAPI's calls that describe the machine and the process. machine/ finds the facts. */
#include "machine/machine.h"
#include "state.h"

const PAPI_hw_info_t *anpd_hardware_info(void)
{
    static PAPI_hw_info_t before_7_0; /* when all of Arm's licensees had one vendor code */
    const PAPI_hw_info_t *current = anpd_hardware();

    if (current->vendor < PAPI_VENDOR_ARM_ARM || !anpd_caller_is_before(7, 0))
        return current;
    anp_lock();
    if (!before_7_0.vendor) {
        before_7_0 = *current;
        before_7_0.vendor = PAPI_VENDOR_ARM;
    }
    anp_unlock();
    return &before_7_0;
}

const PAPI_hw_info_t *PAPI_get_hardware_info(void)
{
    return anpd_require_init() < 0 ? NULL : anpd_hardware_info();
}

const PAPI_exe_info_t *PAPI_get_executable_info(void)
{
    return anpd_require_init() < 0 ? NULL : anpd_executable();
}

const PAPI_shlib_info_t *PAPI_get_shared_lib_info(void)
{
    if (anpd_require_init() < 0)
        return NULL;

    const PAPI_shlib_info_t *libraries = anpd_shared_libraries();
    if (!libraries)
        (void)anpd_fail_memory();
    return libraries;
}

int PAPI_get_dmem_info(PAPI_dmem_info_t *info)
{
    if (!info)
        return anpd_fail_null("the memory info");
    *info = anpd_memory_use();
    return info->size ? PAPI_OK
                      : anpd_fail(PAPI_ESYS, "cannot read /proc/self/status. Mount /proc.");
}
