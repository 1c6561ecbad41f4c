/* The device queries. We describe the CPU, and the installed PAPI describes GPUs. */
#include "machine/machine.h"
#include "state.h"

/* A handle is the address of one of these, which holds PAPI's own handle for a GPU. */
static _Atomic(void *) kinds_of_device[PAPI_DEV_TYPE_ID__MAX_NUM];

static int find_gpus(const anypapi_papi_info *papi, void *data)
{
    __typeof__(&PAPI_enum_dev_type) next = ANPD_REAL(papi, PAPI_enum_dev_type);
    void *handle = NULL;

    (void)data;
    while (next && next(PAPI_DEV_TYPE_ENUM__ALL, &handle) == PAPI_OK) {
        int id = PAPI_DEV_TYPE_ID__CPU;

        (void)ANPD_REAL(papi, PAPI_get_dev_type_attr)(handle, PAPI_DEV_TYPE_ATTR__INT_PAPI_ID, &id);
        if (id > PAPI_DEV_TYPE_ID__CPU && id < PAPI_DEV_TYPE_ID__MAX_NUM)
            atomic_store(&kinds_of_device[id], handle);
    }
    return 0;
}

static bool is_known(int id)
{
    if (id != PAPI_DEV_TYPE_ID__CPU && !atomic_load(&kinds_of_device[id]))
        (void)anpd_with_papi(find_gpus, NULL);
    return id == PAPI_DEV_TYPE_ID__CPU || atomic_load(&kinds_of_device[id]);
}

int PAPI_enum_dev_type(int kinds, void **handle)
{
    static _Thread_local int next_id;
    const int result = handle ? anpd_require_init() : anpd_fail_null("the place for the handle");

    if (result < 0)
        return result;
    if (kinds == PAPI_DEV_TYPE_ENUM__FIRST) {
        next_id = 0;
        *handle = (void *)&kinds_of_device[PAPI_DEV_TYPE_ID__CPU];
        return PAPI_OK;
    }
    while (next_id < PAPI_DEV_TYPE_ID__MAX_NUM) {
        const int id = next_id++;

        if ((kinds >> id & 1) && is_known(id)) {
            *handle = (void *)&kinds_of_device[id];
            return PAPI_OK;
        }
    }
    next_id = 0;
    *handle = NULL;
    return PAPI_EINVAL;
}

void *anpd_device_handle(int id)
{
    return id >= 0 && id < PAPI_DEV_TYPE_ID__MAX_NUM && is_known(id) ? (void *)&kinds_of_device[id]
                                                                     : NULL;
}

static int id_of(const void *handle, const void *value)
{
    const int result = value ? anpd_require_init() : anpd_fail_null("the place for the value");

    if (result < 0)
        return result;
    for (int id = 0; id < PAPI_DEV_TYPE_ID__MAX_NUM; id++)
        if (handle == (void *)&kinds_of_device[id])
            return id;
    return anpd_fail(PAPI_EINVAL, "the handle is not from PAPI_enum_dev_type.");
}

struct gpu_query {
    int kind;
    bool of_one_device;
    int device;
    int attribute;
    void *value;
    int result;
};

static int ask_papi(const anypapi_papi_info *papi, void *data)
{
    struct gpu_query *query = data;
    void *handle = atomic_load(&kinds_of_device[query->kind]);

    query->result =
        query->of_one_device
            ? ANPD_REAL(papi, PAPI_get_dev_attr)(handle, query->device,
                                                 (PAPI_dev_attr_e)query->attribute, query->value)
            : ANPD_REAL(papi, PAPI_get_dev_type_attr)(
                  handle, (PAPI_dev_type_attr_e)query->attribute, query->value);
    return 0;
}

static int ask_about_gpu(struct gpu_query query)
{
    const int result = anpd_translate(anpd_with_papi(ask_papi, &query));

    if (result < 0 || query.result >= 0)
        return result;
    return anpd_fail(PAPI_strerror(query.result) ? query.result : PAPI_EMISC,
                     "PAPI cannot give the GPU's attribute %d.", query.attribute);
}

static int give_number(void *value, long long number)
{
    *(int *)value = (int)number;
    return PAPI_OK;
}

static int give_text(void *value, const char *text)
{
    *(const char **)value = text;
    return PAPI_OK;
}

static int fail_attribute(int attribute)
{
    return anpd_fail(PAPI_ENOSUPP, "a CPU has no attribute %d.", attribute);
}

int PAPI_get_dev_type_attr(void *handle, PAPI_dev_type_attr_e attribute, void *value)
{
    const int kind = id_of(handle, value);

    if (kind < 0)
        return kind;
    if (kind != PAPI_DEV_TYPE_ID__CPU)
        return ask_about_gpu((struct gpu_query){kind, false, 0, (int)attribute, value, 0});
    switch (attribute) {
    case PAPI_DEV_TYPE_ATTR__INT_PAPI_ID:
        return give_number(value, kind);
    case PAPI_DEV_TYPE_ATTR__INT_VENDOR_ID:
        return give_number(value, anpd_hardware_info()->vendor);
    case PAPI_DEV_TYPE_ATTR__CHAR_NAME:
        return give_text(value, anpd_hardware_info()->vendor_string);
    case PAPI_DEV_TYPE_ATTR__INT_COUNT:
        return give_number(value, 1);
    case PAPI_DEV_TYPE_ATTR__CHAR_STATUS:
        return give_text(value, "Device Initialized");
    default:
        return fail_attribute((int)attribute);
    }
}

/* PAPI's cache attributes are the size of four caches, then their line size, and so on. */
static int cache_property(int ordinal)
{
    static const struct {
        int level, type;
    } caches[] = {{0, PAPI_MH_TYPE_INST},
                  {0, PAPI_MH_TYPE_DATA},
                  {1, PAPI_MH_TYPE_DATA},
                  {2, PAPI_MH_TYPE_DATA}};
    const PAPI_mh_level_t *level =
        &anpd_hardware_info()->mem_hierarchy.level[caches[ordinal % 4].level];

    for (size_t i = 0; i < PAPI_MH_MAX_LEVELS; i++) {
        const PAPI_mh_cache_info_t *cache = &level->cache[i];

        if (cache->type & caches[ordinal % 4].type)
            return (int[]){cache->size, cache->line_size, cache->num_lines,
                           cache->associativity}[ordinal / 4];
    }
    return 0;
}

static int describe_cpu(int id, PAPI_dev_attr_e attribute, void *value)
{
    const PAPI_hw_info_t *cpu = anpd_hardware_info();

    switch (attribute) {
    case PAPI_DEV_ATTR__CPU_CHAR_NAME:
        return give_text(value, cpu->model_string);
    case PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_SIZE ... PAPI_DEV_ATTR__CPU_UINT_L3U_CACHE_ASSOC:
        return give_number(value,
                           cache_property((int)attribute - PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_SIZE));
    case PAPI_DEV_ATTR__CPU_UINT_SOCKET_COUNT:
        return give_number(value, cpu->sockets);
    case PAPI_DEV_ATTR__CPU_UINT_NUMA_COUNT:
        return give_number(value, cpu->nnodes);
    case PAPI_DEV_ATTR__CPU_UINT_CORE_COUNT:
        return give_number(value, cpu->cores);
    case PAPI_DEV_ATTR__CPU_UINT_THREAD_COUNT:
        return give_number(value, (long long)cpu->threads * cpu->cores * cpu->sockets);
    case PAPI_DEV_ATTR__CPU_UINT_FAMILY:
        return give_number(value, cpu->cpuid_family);
    case PAPI_DEV_ATTR__CPU_UINT_MODEL:
        return give_number(value, cpu->cpuid_model);
    case PAPI_DEV_ATTR__CPU_UINT_STEPPING:
        return give_number(value, cpu->cpuid_stepping);
    case PAPI_DEV_ATTR__CPU_UINT_NUMA_MEM_SIZE:
        return give_number(value, anpd_megabytes_in_node(id));
    case PAPI_DEV_ATTR__CPU_UINT_THR_NUMA_AFFINITY:
        return give_number(value, anpd_node_of_cpu(id));
    case PAPI_DEV_ATTR__CPU_UINT_THR_PER_NUMA:
        return give_number(value, anpd_cpus_in_node(id));
    default:
        return fail_attribute((int)attribute);
    }
}

int PAPI_get_dev_attr(void *handle, int id, PAPI_dev_attr_e attribute, void *value)
{
    const int kind = id_of(handle, value);

    if (kind < 0)
        return kind;
    if (kind == PAPI_DEV_TYPE_ID__CPU)
        return describe_cpu(id, attribute, value);
    return ask_about_gpu((struct gpu_query){kind, true, id, (int)attribute, value, 0});
}
