/* This process: its executable, its libraries and its memory. */
#include "lib/base/array.h"
#include "lib/base/platform.h"
#include "lib/base/text.h"
#include "machine.h"
#include <link.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

static void widen(vptr_t *start, vptr_t *end, uintptr_t from, uintptr_t to)
{
    if (!*start)
        *start = (vptr_t)from;
    *end = (vptr_t)to;
}

static void add_segments(const struct dl_phdr_info *object, PAPI_address_map_t *map)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        const uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        const uintptr_t loaded = start + segment->p_filesz;

        if (segment->p_type != PT_LOAD)
            continue;
        if (segment->p_flags & PF_X) {
            widen(&map->text_start, &map->text_end, start, loaded);
        } else if (segment->p_flags & PF_W) {
            widen(&map->data_start, &map->data_end, start, loaded);
            map->bss_start = (vptr_t)loaded;
            map->bss_end = (vptr_t)(start + segment->p_memsz);
        }
    }
}

/* The first object is the program. */
static int describe_program(struct dl_phdr_info *object, size_t size, void *map)
{
    (void)size;
    add_segments(object, map);
    return 1;
}

const PAPI_exe_info_t *anpd_executable(void)
{
    static PAPI_exe_info_t program;
    static atomic_bool known;

    if (!atomic_load(&known)) {
        PAPI_exe_info_t info = {0};

        if (readlink("/proc/self/exe", info.fullname, sizeof info.fullname - 1) < 0)
            info.fullname[0] = '\0';
        ANPD_COPY(info.address_info.name, anp_file_name(info.fullname));
        (void)dl_iterate_phdr(describe_program, &info.address_info);
        anp_lock();
        if (!atomic_load(&known))
            program = info;
        atomic_store(&known, true);
        anp_unlock();
    }
    return &program;
}

static int add_library(struct dl_phdr_info *object, size_t size, void *data)
{
    PAPI_shlib_info_t *libraries = data;

    (void)size;
    /* The vDSO has no path. The program has one with musl. */
    if (!object->dlpi_name || !strchr(object->dlpi_name, '/') ||
        (uintptr_t)object->dlpi_phdr == getauxval(AT_PHDR))
        return 0;
    if (anp_grow(&libraries->map, (size_t)libraries->count, sizeof *libraries->map) < 0)
        return -1;

    PAPI_address_map_t *map = memset(&libraries->map[libraries->count++], 0, sizeof *map);
    ANPD_COPY(map->name, object->dlpi_name);
    add_segments(object, map);
    return 0;
}

const PAPI_shlib_info_t *anpd_shared_libraries(void)
{
    static PAPI_shlib_info_t latest;
    PAPI_shlib_info_t found = {NULL, 0};

    if (dl_iterate_phdr(add_library, &found) < 0) {
        free(found.map);
        return NULL;
    }
    anp_lock();
    /* While nothing has changed, the array that another thread holds stays valid. */
    if (found.count != latest.count ||
        (found.count &&
         memcmp(found.map, latest.map, (size_t)found.count * sizeof *found.map) != 0)) {
        const PAPI_shlib_info_t outdated = latest;

        latest = found;
        found = outdated;
    }
    anp_unlock();
    free(found.map);
    return &latest;
}

PAPI_dmem_info_t anpd_memory_use(void)
{
    PAPI_dmem_info_t use = {.pagesize = sysconf(_SC_PAGESIZE)};
    const struct {
        const char *field;
        long long *sum;
    } parts[] = {
        {"VmPeak", &use.peak},    {"VmSize", &use.size},     {"VmRSS", &use.resident},
        {"RssFile", &use.shared}, {"RssShmem", &use.shared}, {"VmHWM", &use.high_water_mark},
        {"VmExe", &use.text},     {"VmLib", &use.library},   {"VmData", &use.heap},
        {"VmLck", &use.locked},   {"VmStk", &use.stack},     {"VmPTE", &use.pte},
    };
    struct anp_field fields[ANP_LENGTH(parts)];
    char values[ANP_LENGTH(parts)][32];

    for (size_t i = 0; i < ANP_LENGTH(parts); i++)
        fields[i] = (struct anp_field){parts[i].field, values[i], sizeof values[i]};
    anp_read_fields("/proc/self/status", fields, ANP_LENGTH(fields));
    for (size_t i = 0; i < ANP_LENGTH(parts); i++)
        *parts[i].sum += strtoll(values[i], NULL, 10);
    return use;
}
