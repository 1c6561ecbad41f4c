/* What Fortran's calls need of the machine, beyond PAPI's C API. */
#ifndef ANPD_MACHINE_INFO_H
#define ANPD_MACHINE_INFO_H

#include "state.h"

/* As PAPI_get_hardware_info(), but it needs no initialisation. */
const PAPI_hw_info_t *anpd_hardware_info(void);

/* The handle of a PAPI_DEV_TYPE_ID__*, or NULL. */
void *anpd_device_handle(int id);

#endif
