#include "backends/papi/library.h"
#include "lib/base/descriptors.h"
#include "lib/base/text.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define WITHOUT_PAPI " Install PAPI, or name its libpapi.so in ANYPAPI_PAPI_LIBRARY."

/* Where "configure --with-papi" found the default PAPI. */
#ifndef PAPI_DIRECTORY
#define PAPI_DIRECTORY ""
#endif

static const char *const file_names[] = {"libpapi.so",     "libpapi.so.7.3", "libpapi.so.7.2",
                                         "libpapi.so.7.1", "libpapi.so.7.0", "libpapi.so.6.0",
                                         "libpapi.so.5.7", "libpapi.so.5"};

struct search {
    void *handle;
    char complaint[256]; /* of the loader, about a file that exists */
};

/* Under "anypapi run", dlopen() gives the drop-in for any PAPI, and this is the C library's. */
__attribute__((weak, visibility("default"))) void *anypapi_run_dlopen(const char *path, int flags);

static bool try_file(struct search *search, const char *path, int flags)
{
    void *handle =
        (anypapi_run_dlopen ? anypapi_run_dlopen : dlopen)(path, RTLD_NOW | RTLD_LOCAL | flags);

    if (!handle) {
        const char *complaint = anp_or_empty(dlerror());

        if (!(flags & RTLD_NOLOAD))
            (void)snprintf(search->complaint, sizeof search->complaint, "%s", complaint);
        return false;
    }
    if (dlsym(handle, ANP_DROPIN_MARKER)) {
        anp_log("%s is the drop-in: looking further", path);
        dlclose(handle);
        return false;
    }
    (void)dlerror();
    search->handle = handle;
    return true;
}

static bool try_directory(struct search *search, const char *directory)
{
    char path[PATH_MAX];

    for (size_t i = 0; i < ANP_LENGTH(file_names); i++) {
        if (snprintf(path, sizeof path, "%s/%s", directory, file_names[i]) < PATH_MAX &&
            access(path, F_OK) == 0 && try_file(search, path, 0))
            return true;
    }
    return false;
}

#ifdef __GLIBC__
/* dlopen by name stops at a drop-in, so the paths are picked out of the loader's cache. */
static bool try_loader_cache(struct search *search)
{
    const int fd = open("/etc/ld.so.cache", O_RDONLY | O_CLOEXEC);
    struct stat file;
    bool found = false;

    if (fd < 0)
        return false;

    const size_t size = fstat(fd, &file) == 0 ? (size_t)file.st_size : 0;
    char *cache = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (cache == MAP_FAILED)
        return false;
    for (const char *at = cache; !found && at;) {
        const char *name = memmem(at, size - (size_t)(at - cache), "/libpapi.so", 11);
        const char *path = name ? memrchr(cache, '\0', (size_t)(name - cache)) : NULL;

        at = path ? memchr(name, '\0', size - (size_t)(name - cache)) : NULL;
        found = at && path[1] == '/' && try_file(search, path + 1, 0);
    }
    munmap(cache, size);
    return found;
}

static bool is_system_directory(const char *directory)
{
    return anp_starts_with(directory, "/lib") || anp_starts_with(directory, "/usr/lib");
}

/* In the loader's order: the program's paths and LD_LIBRARY_PATH, the cache, the system's. */
static int try_search_path(struct search *search)
{
    void *program = dlopen(NULL, RTLD_LAZY);
    Dl_serinfo needed = {.dls_size = sizeof needed};

    if (program)
        (void)dlinfo(program, RTLD_DI_SERINFOSIZE, &needed);

    Dl_serinfo *paths = calloc(1, needed.dls_size + sizeof needed);
    if (paths && needed.dls_cnt) {
        *paths = needed;
        if (dlinfo(program, RTLD_DI_SERINFO, paths) < 0)
            paths->dls_cnt = 0;
    }
    if (program)
        dlclose(program);
    if (!paths)
        return anp_fail_memory();

    const Dl_serpath *entries = paths->dls_serpath;
    for (int system = 0; system < 2 && !search->handle; system++) {
        if (system)
            (void)try_loader_cache(search);
        for (unsigned i = 0; i < paths->dls_cnt && !search->handle; i++)
            if (is_system_directory(entries[i].dls_name) == system)
                (void)try_directory(search, entries[i].dls_name);
    }
    free(paths);
    return 0;
}
#else
static bool try_directories(struct search *search, const char *list)
{
    char directory[PATH_MAX];

    while (*(list += strspn(list, ":"))) {
        const size_t length = strcspn(list, ":");

        (void)snprintf(directory, sizeof directory, "%.*s", (int)length, list);
        if (try_directory(search, directory))
            return true;
        list += length;
    }
    return false;
}

/* musl has no cache, and does not tell its path. Its own search may stop at a drop-in. */
static int try_search_path(struct search *search)
{
    for (size_t i = 0; i < ANP_LENGTH(file_names); i++)
        if (try_file(search, file_names[i], 0))
            return 0;
    search->complaint[0] = '\0';
    if (!try_directories(search, anp_or_empty(secure_getenv("LD_LIBRARY_PATH"))))
        (void)try_directories(search, "/lib:/usr/local/lib:/usr/lib");
    return 0;
}
#endif

/* The first object is the program. */
static int has_interpreter(struct dl_phdr_info *program, size_t size, void *data)
{
    (void)size;
    (void)data;
    for (size_t i = 0; i < program->dlpi_phnum; i++)
        if (program->dlpi_phdr[i].p_type == PT_INTERP)
            return 1;
    return -1;
}

struct loaded_papis {
    char paths[4][512];
    size_t count;
};

/* Only notes them: dlopen must not be called from here. */
static int note_loaded_papi(struct dl_phdr_info *object, size_t size, void *data)
{
    struct loaded_papis *loaded = data;

    (void)size;
    /* Not snprintf: ThreadSanitizer, blind to the loader's lock, would take that for a race. */
    if (strstr(anp_or_empty(object->dlpi_name), "/libpapi.so") &&
        loaded->count < ANP_LENGTH(loaded->paths))
        (void)memccpy(loaded->paths[loaded->count++], object->dlpi_name, '\0',
                      sizeof loaded->paths[0] - 1);
    return 0;
}

/* Several threads may search at once, and one find what another has just loaded. */
static atomic_bool loading_began;

static int open_named(struct search *search, const char *path, bool *loaded_before)
{
    *loaded_before = try_file(search, path, RTLD_NOLOAD);
    if (!*loaded_before)
        loading_began = true;
    if (*loaded_before || try_file(search, path, 0))
        return 0;
    return anp_fail(ANYPAPI_EBACKEND,
                    "ANYPAPI_PAPI_LIBRARY does not name a PAPI: %s. Correct it, or unset it.",
                    search->complaint[0] ? search->complaint : "it is anypapi's drop-in");
}

static int open_installed(struct search *search, bool *loaded_before)
{
    static atomic_bool known_absent;
    struct loaded_papis loaded = {.count = 0};

    (void)dl_iterate_phdr(note_loaded_papi, &loaded);
    for (size_t i = 0; i < loaded.count && !*loaded_before; i++)
        *loaded_before = try_file(search, loaded.paths[i], RTLD_NOLOAD);

    if (!*loaded_before)
        loading_began = true;

    int result = 0;
    if (!*loaded_before && PAPI_DIRECTORY[0])
        (void)try_directory(search, PAPI_DIRECTORY);
    else if (!*loaded_before && !known_absent)
        result = try_search_path(search);
    if (result < 0 || search->handle)
        return result;
    if (search->complaint[0])
        return anp_fail(ANYPAPI_EBACKEND, "PAPI does not load: %s." WITHOUT_PAPI,
                        search->complaint);
    known_absent = true;
    return anp_fail(ANYPAPI_EBACKEND, "PAPI is not installed%s." WITHOUT_PAPI,
                    PAPI_DIRECTORY[0] ? " in " PAPI_DIRECTORY : "");
}

int anp_find_papi(void **handle, bool *loaded_before)
{
    const char *named = secure_getenv("ANYPAPI_PAPI_LIBRARY");
    struct search search = {0};

    *loaded_before = false;
    /* dlopen would succeed, and PAPI then crash. */
    if (dl_iterate_phdr(has_interpreter, NULL) < 0)
        return anp_fail(ANYPAPI_EBACKEND, "a static program cannot load PAPI. Link dynamically.");

    int result = anp_require_descriptors("PAPI");
    if (result == 0)
        result = named && named[0] ? open_named(&search, named, loaded_before)
                                   : open_installed(&search, loaded_before);
    *handle = search.handle;
    *loaded_before &= !loading_began;
    return result;
}
