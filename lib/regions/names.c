#include "lib/base/thread.h"
#include "lib/regions/recorder.h"
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

enum { BUCKETS = 1024 };

/* Callers may keep a name for good, once an anypapi_call has handed it out. */
struct name {
    struct name *next;
    char text[];
};

static _Atomic(struct name *) names[BUCKETS];
static struct dl_phdr_info program;

/* FNV-1a. */
uint32_t anp_hash_name(const char *name)
{
    uint32_t hash = 2166136261U;

    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 16777619U;
    return hash;
}

/* Two threads may add the same name at once, which does no harm. */
const char *anp_keep_name(const char *text)
{
    _Atomic(struct name *) *bucket = &names[anp_hash_name(text) % BUCKETS];
    const size_t size = strlen(text) + 1;

    for (const struct name *known = atomic_load(bucket); known; known = known->next)
        if (strcmp(known->text, text) == 0)
            return known->text;

    struct name *name = malloc(sizeof *name + size);
    if (!name)
        return NULL;
    memcpy(name->text, text, size);
    name->next = atomic_load(bucket);
    while (!atomic_compare_exchange_weak(bucket, &name->next, name))
        continue;
    return name->text;
}

/* The program comes first, unless dlmopen has loaded us. */
static int note_program(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    if ((uintptr_t)object->dlpi_phdr == getauxval(AT_PHDR))
        program = (struct dl_phdr_info){.dlpi_addr = object->dlpi_addr,
                                        .dlpi_phdr = object->dlpi_phdr,
                                        .dlpi_phnum = object->dlpi_phnum};
    return 1;
}

/* At load, as a mark must not wait for the dynamic loader. */
ANP_AT_LOAD(2) static void find_program(void)
{
    (void)dl_iterate_phdr(note_program, NULL);
}

/* Only the program's own: a library may be unloaded, and another take its addresses. */
bool anp_is_literal(const char *name)
{
    for (size_t i = 0; i < program.dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program.dlpi_phdr[i];

        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) &&
            (uintptr_t)name - program.dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}
