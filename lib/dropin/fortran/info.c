/* Fortran's forms of the calls that describe events, the machine and the process. */
#include "fortran.h"
#include "lib/dropin/state.h"

ANPD_FORWARD(enum_event, ENUM_EVENT, (code, *modifier), int *code, const int *modifier, int *result)
ANPD_FORWARD_NAME(query_named_event, QUERY_NAMED_EVENT, (text), const char *name)
ANPD_FORWARD_NAME(event_name_to_code, EVENT_NAME_TO_CODE, (text, code), const char *name, int *code)

ANPD_FORTRAN(event_code_to_name, EVENT_CODE_TO_NAME, const int *code, char *name, int *result,
             anpd_fortran_length length)
{
    char text[PAPI_MAX_STR_LEN] = "";

    *result = PAPI_event_code_to_name(*code, text);
    anpd_to_fortran(name, length, text);
}

ANPD_FORTRAN(get_event_info, GET_EVENT_INFO, const int *code, char *symbol, char *description,
             char *label, int *count, char *note, int *flags, int *result,
             anpd_fortran_length symbol_length, anpd_fortran_length description_length,
             anpd_fortran_length label_length, anpd_fortran_length note_length)
{
    PAPI_event_info_t info;

    *result = PAPI_get_event_info(*code, &info);
    if (*result < 0)
        return;
    anpd_to_fortran(symbol, symbol_length, info.symbol);
    anpd_to_fortran(description, description_length, info.long_descr);
    anpd_to_fortran(label, label_length, info.short_descr);
    anpd_to_fortran(note, note_length, info.note);
    *count = (int)info.count;
    *flags = strncmp(info.derived, "DERIVED", 7) == 0 ? PAPI_DERIVED : 0;
}

/* These two have no way to fail, so they need no initialisation. */
ANPD_FORTRAN(get_hardware_info, GET_HARDWARE_INFO, int *cpus_in_node, int *nodes, int *cpus,
             int *vendor, char *vendor_name, int *model, char *model_name, float *revision,
             float *mhz, anpd_fortran_length vendor_length, anpd_fortran_length model_length)
{
    const PAPI_hw_info_t *info = anpd_hardware_info();

    *cpus_in_node = info->ncpu;
    *nodes = info->nnodes;
    *cpus = info->totalcpus;
    *vendor = info->vendor;
    *model = info->model;
    *revision = info->revision;
    *mhz = info->mhz;
    anpd_to_fortran(vendor_name, vendor_length, info->vendor_string);
    anpd_to_fortran(model_name, model_length, info->model_string);
}

ANPD_FORTRAN(get_clockrate, GET_CLOCKRATE, int *mhz)
{
    *mhz = anpd_hardware_info()->cpu_max_mhz;
}

ANPD_FORTRAN(get_exe_info, GET_EXE_INFO, char *path, char *name, long long *text_start,
             long long *text_end, long long *data_start, long long *data_end, long long *bss_start,
             long long *bss_end, int *result, anpd_fortran_length path_length,
             anpd_fortran_length name_length)
{
    const PAPI_exe_info_t *info = PAPI_get_executable_info();

    *result = info ? PAPI_OK : PAPI_ENOINIT;
    if (!info)
        return;
    anpd_to_fortran(path, path_length, info->fullname);
    anpd_to_fortran(name, name_length, info->address_info.name);
    *text_start = (intptr_t)info->address_info.text_start;
    *text_end = (intptr_t)info->address_info.text_end;
    *data_start = (intptr_t)info->address_info.data_start;
    *data_end = (intptr_t)info->address_info.data_end;
    *bss_start = (intptr_t)info->address_info.bss_start;
    *bss_end = (intptr_t)info->address_info.bss_end;
}

/* The array has PAPIF_DMEM_MAXVAL elements, in the order of the struct's. */
ANPD_FORWARD(get_dmem_info, GET_DMEM_INFO, (info), PAPI_dmem_info_t *info, int *result)

ANPD_FORTRAN(get_preload, GET_PRELOAD, char *variable, int *result, anpd_fortran_length length)
{
    PAPI_option_t value;

    *result = PAPI_get_opt(PAPI_PRELOAD, &value);
    if (*result == PAPI_OK)
        anpd_to_fortran(variable, length, value.preload.lib_preload_env);
}

/* In Fortran a kind of device is known by its PAPI_DEV_TYPE_ID__*. */
ANPD_FORTRAN(enum_dev_type, ENUM_DEV_TYPE, const int *kinds, int *kind, int *result)
{
    void *handle = NULL;

    *result = PAPI_enum_dev_type(*kinds, &handle);
    if (*result == PAPI_OK)
        *result = PAPI_get_dev_type_attr(handle, PAPI_DEV_TYPE_ATTR__INT_PAPI_ID, kind);
}

union attribute {
    int number;
    unsigned long uid;
    const char *text;
};

static void give_attribute(union attribute value, bool is_text, int *number, char *string,
                           anpd_fortran_length length)
{
    if (is_text)
        anpd_to_fortran(string, length, value.text ? value.text : "");
    else
        *number = value.number;
}

ANPD_FORTRAN(get_dev_type_attr, GET_DEV_TYPE_ATTR, const int *kind, const int *attribute,
             int *number, char *string, int *result, anpd_fortran_length length)
{
    const bool is_text = *attribute == PAPI_DEV_TYPE_ATTR__CHAR_NAME ||
                         *attribute == PAPI_DEV_TYPE_ATTR__CHAR_STATUS;
    union attribute value = {.uid = 0};

    *result =
        PAPI_get_dev_type_attr(anpd_device_handle(*kind), (PAPI_dev_type_attr_e)*attribute, &value);
    if (*result == PAPI_OK)
        give_attribute(value, is_text, number, string, length);
}

ANPD_FORTRAN(get_dev_attr, GET_DEV_ATTR, const int *kind, const int *id, const int *attribute,
             int *number, char *string, int *result, anpd_fortran_length length)
{
    const bool is_text = *attribute == PAPI_DEV_ATTR__CPU_CHAR_NAME ||
                         *attribute == PAPI_DEV_ATTR__CUDA_CHAR_DEVICE_NAME ||
                         *attribute == PAPI_DEV_ATTR__ROCM_CHAR_DEVICE_NAME;
    union attribute value = {.uid = 0};

    *result =
        PAPI_get_dev_attr(anpd_device_handle(*kind), *id, (PAPI_dev_attr_e)*attribute, &value);
    if (*result == PAPI_OK)
        give_attribute(value, is_text, number, string, length);
}
