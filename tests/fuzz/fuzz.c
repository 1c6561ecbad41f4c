#include "tests/fuzz/fuzz.h"
#include "lib/base/text.h"
#include "lib/names/forms.h"
#include <getopt.h>
#include <linux/perf_event.h>
#include <math.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

int __real_anp_fail_unknown_name(const char *name, const struct anp_lookup *lookup);
int __wrap_anp_fail_unknown_name(const char *name, const struct anp_lookup *lookup);

/* Most fuzzed names are unknown, and the search for what was meant would take all of the time. */
int __wrap_anp_fail_unknown_name(const char *name, const struct anp_lookup *lookup)
{
    unsigned hash = 0;

    for (const char *at = name; *at; at++)
        hash = 31 * hash + (unsigned char)*at;
    if (hash % 61 == 1)
        return __real_anp_fail_unknown_name(name, lookup);
    return anp_fail(ANYPAPI_ENAME, "no event has this name.");
}

void fuzz_broken(const char *property, const char *file, int line)
{
    (void)fprintf(stderr, "%s:%d: broken property: %s\nlatest error: %s\n", file, line, property,
                  anypapi_last_error());
    abort();
}

char *fuzz_text(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);

    REQUIRE(text);
    return text;
}

const char *fuzz_file(const uint8_t *data, size_t size)
{
    static char path[32];
    static int fd = -1;

    if (fd < 0) {
        fd = memfd_create("input", MFD_CLOEXEC);
        (void)snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    }
    REQUIRE(ftruncate(fd, 0) == 0 && pwrite(fd, data, size, 0) == (ssize_t)size);
    return path;
}

void fuzz_require_refusal(int code)
{
    REQUIRE(code < 0 && code == anypapi_last_code());
    REQUIRE(code == ANYPAPI_EINVAL || code == ANYPAPI_ENAME || code == ANYPAPI_EUNAVAILABLE ||
            code == ANYPAPI_ELIMIT || code == ANYPAPI_ENOTSUP || code == ANYPAPI_EPERM);
    REQUIRE(anypapi_last_error()[0]);
    REQUIRE(code != ANYPAPI_ELIMIT || strstr(anypapi_last_error(), "limit"));
}

anypapi_event_info fuzz_describe(const anypapi_event *event)
{
    anypapi_event_info info = {.size = sizeof info};

    REQUIRE(anypapi_event_describe(event, &info) == 0);
    return info;
}

anypapi_term_info fuzz_term(const anypapi_event *event, size_t index)
{
    anypapi_term_info term = {.size = sizeof term};

    REQUIRE(anypapi_event_term(event, index, &term) == 0);
    return term;
}

anypapi_event *fuzz_resolve(const char *name)
{
    const anypapi_options options = {.size = sizeof options, .backend = ANYPAPI_BACKEND_PERF};
    anypapi_event *event = anypapi_resolve(name, &options);

    if (!event) {
        fuzz_require_refusal(anypapi_last_code());
        return NULL;
    }

    const anypapi_event_info info = fuzz_describe(event);
    REQUIRE(__builtin_popcount(info.kind) == 1 && info.backend == ANYPAPI_BACKEND_PERF);
    REQUIRE(info.name[0] && info.formula[0] && info.description && info.unit);
    REQUIRE(info.terms > 0 && isfinite(info.scale));
    REQUIRE(!info.approximate || info.note[0]);
    for (size_t i = 0; i < info.terms; i++) {
        const anypapi_term_info term = fuzz_term(event, i);

        REQUIRE(term.name[0] && term.perf[0] && term.cpus && term.attr);
        /* Such a counter would report a plain 0. */
        REQUIRE(!term.attr->exclude_user || !term.attr->exclude_kernel || !term.attr->exclude_hv);
    }
    return event;
}

struct fuzz_outcome fuzz_command(int (*command)(int argc, char **argv), const char **argv)
{
    FILE *const real_stdout = stdout;
    FILE *const real_stderr = stderr;
    struct fuzz_outcome outcome = {0};
    size_t sizes[2];
    int argc = 0;

    while (argv[argc])
        argc++;
    stdout = open_memstream(&outcome.output, &sizes[0]);
    stderr = open_memstream(&outcome.complaints, &sizes[1]);
    optind = 0;
    outcome.status = command(argc, (char **)argv);
    (void)fclose(stdout);
    (void)fclose(stderr);
    stdout = real_stdout;
    stderr = real_stderr;

    /* 3 is a limit that failed. */
    REQUIRE(outcome.status == 0 ||
            ((outcome.status == 1 || outcome.status == 3) && outcome.complaints[0]));
    REQUIRE(!strchr(outcome.complaints, '\033'));
    return outcome;
}

void fuzz_forget(struct fuzz_outcome outcome)
{
    free(outcome.output);
    free(outcome.complaints);
}
