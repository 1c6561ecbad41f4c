/* Fortran's forms of PAPI_hl_*. */
#include "fortran.h"

ANPD_FORTRAN(hl_region_begin, HL_REGION_BEGIN, const char *region, int *result,
             anpd_fortran_length length)
{
    anpd_fortran_text name;

    *result = PAPI_hl_region_begin(anpd_from_fortran(name, region, length));
}

ANPD_FORTRAN(hl_read, HL_READ, const char *region, int *result, anpd_fortran_length length)
{
    anpd_fortran_text name;

    *result = PAPI_hl_read(anpd_from_fortran(name, region, length));
}

ANPD_FORTRAN(hl_region_end, HL_REGION_END, const char *region, int *result,
             anpd_fortran_length length)
{
    anpd_fortran_text name;

    *result = PAPI_hl_region_end(anpd_from_fortran(name, region, length));
}

ANPD_FORTRAN(hl_stop, HL_STOP, int *result)
{
    *result = PAPI_hl_stop();
}
