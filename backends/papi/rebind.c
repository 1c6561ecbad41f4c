/*
 * PAPI calls its own exported functions through its relocations, which the loader points at the
 * first definition in the process: the drop-in's, if there is one. RTLD_DEEPBIND would cure that
 * but break sanitizers and replaced allocators, and dlmopen loads a second libc. So the relocations
 * are changed, and with them those of syscall() and close().
 */
#include "backends/papi/library.h"
#include "lib/base/descriptors.h"
#include "lib/base/lock.h"
#include "lib/base/text.h"
#include "lib/base/thread.h"
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/*
 * What PAPI calls in the place of syscall() and close(), so that its counters get high numbers as
 * ours do. A read after the program has closed them then fails, where it would read the program's
 * next file.
 */

enum { MOST_ARGUMENTS = 6, MOST_DESCRIPTORS = 1 << 16 };

/* For the leader of each of PAPI's groups, by descriptor: the thread that opened it; else 0. */
static _Atomic pid_t openers[MOST_DESCRIPTORS];
static atomic_int lowest_leader = MOST_DESCRIPTORS, highest_leader;
static atomic_uint losses;

/* Under the lock. */
static void note_leader(int fd, pid_t opener)
{
    if (fd < 0 || fd >= MOST_DESCRIPTORS)
        return;
    openers[fd] = opener;
    if (opener && fd < lowest_leader)
        lowest_leader = fd;
    if (opener && fd > highest_leader)
        highest_leader = fd;
}

unsigned anp_papi_count_losses(bool of_every_thread)
{
    const pid_t caller = anp_local.thread ? anp_local.thread->id : 0;

    for (int fd = lowest_leader; fd <= highest_leader; fd++) {
        const pid_t opener = openers[fd];

        if (opener && (of_every_thread || opener == caller) &&
            syscall(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &(uint64_t){0}) < 0 &&
            atomic_exchange(&openers[fd], 0))
            losses++;
    }
    return losses;
}

/* Like libc's, it passes on all that a system call can have, whether or not they were given. */
__attribute__((no_sanitize("address"))) static long syscall_for_papi(long number, ...)
{
    long given[MOST_ARGUMENTS];
    va_list arguments;

    va_start(arguments, number);
    for (size_t i = 0; i < MOST_ARGUMENTS; i++)
        given[i] = va_arg(arguments, long);
    va_end(arguments);

    const long result = syscall(number, given[0], given[1], given[2], given[3], given[4], given[5]);
    if (number != SYS_perf_event_open || result < 0)
        return result;
    anp_lock();

    const int moved = anp_move_descriptor_up((int)result);
    if ((int)given[3] < 0 && anp_local.thread)
        note_leader(moved, anp_local.thread->id);
    anp_unlock();
    if (moved < 0)
        errno = -moved;
    return moved < 0 ? -1 : moved;
}

static int close_for_papi(int fd)
{
    uint64_t id = 0;

    anp_lock();
    note_leader(fd, 0);

    /* The program may have closed the counter, and have a file of its own under that number. */
    const bool is_gone =
        anp_forget_descriptor(fd) && syscall(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &id) < 0;
    const int result = is_gone ? 0 : close(fd);
    const int error = errno;

    anp_unlock();
    errno = error;
    return result;
}

#if __SIZEOF_POINTER__ == 8
#define SYMBOL_INDEX ELF64_R_SYM
#else
#define SYMBOL_INDEX ELF32_R_SYM
#endif

struct library {
    const struct link_map *map;
    const ElfW(Sym) * symbols;
    const char *strings;
    uintptr_t sealed_begin, sealed_end; /* read-only since it was relocated */
    bool is_shadowed, exports_close;
};

static uintptr_t dynamic_value(const struct library *library, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = library->map->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* glibc has added the load address to these on most architectures, and musl on none. */
static const char *dynamic_address(const struct library *library, ElfW(Sxword) tag)
{
    const uintptr_t value = dynamic_value(library, tag);

    return (const char *)(value && value < library->map->l_addr ? value + library->map->l_addr
                                                                : value);
}

static int find_sealed_range(struct dl_phdr_info *object, size_t size, void *data)
{
    struct library *library = data;
    const uintptr_t page_mask = ~((uintptr_t)getpagesize() - 1);

    (void)size;
    if (object->dlpi_addr != library->map->l_addr)
        return 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        const uintptr_t begin = object->dlpi_addr + segment->p_vaddr;

        if (segment->p_type == PT_GNU_RELRO) {
            library->sealed_begin = begin & page_mask;
            library->sealed_end = (begin + segment->p_memsz) & page_mask;
        }
    }
    return 1;
}

static int protect(const struct library *library, int protection)
{
    if (mprotect((void *)library->sealed_begin, library->sealed_end - library->sealed_begin,
                 protection) < 0)
        return anp_fail_system(errno, "redirect the calls of", "PAPI");
    return 0;
}

/* 0 to leave it as it is. */
static uintptr_t new_target(const struct library *library, const ElfW(Sym) * symbol)
{
    const char *name = library->strings + symbol->st_name;

    if (symbol->st_shndx == SHN_UNDEF && strcmp(name, "syscall") == 0)
        return (uintptr_t)syscall_for_papi;
    /* The appio component defines a close(), which calls __close(). It is hidden before 7.3. */
    if (strcmp(name, "close") == 0 || (!library->exports_close && strcmp(name, "__close") == 0))
        return (uintptr_t)close_for_papi;
    if (symbol->st_shndx == SHN_UNDEF)
        return 0;
    return library->is_shadowed && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
                   anp_starts_with_letters(name, "PAPI")
               ? library->map->l_addr + symbol->st_value
               : 0;
}

/* Both forms of relocation begin with the same two fields. */
static void rebind_table(const struct library *library, ElfW(Sxword) address_tag,
                         ElfW(Sxword) size_tag, bool has_addends)
{
    const char *table = dynamic_address(library, address_tag);
    const size_t size = table ? dynamic_value(library, size_tag) : 0;
    const size_t step = has_addends ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel));

    for (size_t at = 0; at + step <= size; at += step) {
        const ElfW(Rel) *relocation = (const void *)(table + at);
        const size_t symbol = SYMBOL_INDEX(relocation->r_info);
        const uintptr_t target = symbol ? new_target(library, &library->symbols[symbol]) : 0;

        if (target)
            *(uintptr_t *)(library->map->l_addr + relocation->r_offset) = target;
    }
}

bool anp_papi_is_shadowed(void *handle)
{
    const void *first = dlsym(RTLD_DEFAULT, "PAPI_library_init");

    (void)dlerror();
    return first && first != dlsym(handle, "PAPI_library_init");
}

int anp_rebind_papi(void *handle, bool is_shadowed, bool exports_close)
{
    struct library library = {.is_shadowed = is_shadowed, .exports_close = exports_close};

    if (dlinfo(handle, RTLD_DI_LINKMAP, &library.map) < 0)
        return 0;
    library.symbols = (const void *)dynamic_address(&library, DT_SYMTAB);
    library.strings = dynamic_address(&library, DT_STRTAB);
    if (!library.symbols || !library.strings)
        return 0;
    (void)dl_iterate_phdr(find_sealed_range, &library);

    const int result = protect(&library, PROT_READ | PROT_WRITE);
    if (result < 0)
        return result;
    rebind_table(&library, DT_JMPREL, DT_PLTRELSZ, dynamic_value(&library, DT_PLTREL) == DT_RELA);
    rebind_table(&library, DT_RELA, DT_RELASZ, true);
    rebind_table(&library, DT_REL, DT_RELSZ, false);
    return protect(&library, PROT_READ);
}
