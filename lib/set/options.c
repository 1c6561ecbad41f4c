/* Checking a caller's options, and finding the backend that they name. */
#include "lib/set/options.h"
#include "lib/base/sized.h"
#include "lib/base/text.h"
#include <stdlib.h>

enum { ALL_FLAGS = 2 * ANYPAPI_STRICT_DOMAIN - 1 };

static int check_ranges(const anypapi_options *options)
{
    if (options->backend > ANYPAPI_BACKEND_AUTO && !anp_backend_with_id((int)options->backend))
        return anp_fail(ANYPAPI_EINVAL, "option backend is %u. Use an ANYPAPI_BACKEND_* value.",
                        options->backend);
    if (options->domain & ~(uint32_t)ANYPAPI_ALL_DOMAINS || options->domain == ANYPAPI_IDLE)
        return anp_fail(ANYPAPI_EINVAL,
                        "option domain is %#x. Use ANYPAPI_USER, ANYPAPI_KERNEL or "
                        "ANYPAPI_HYPERVISOR, with or without ANYPAPI_IDLE.",
                        options->domain);
    if (options->flags & ~(uint32_t)ALL_FLAGS)
        return anp_fail(ANYPAPI_EINVAL, "option flags has the unknown bits %#x.",
                        options->flags & ~(uint32_t)ALL_FLAGS);
    if (options->target > ANYPAPI_TARGET_CPU)
        return anp_fail(ANYPAPI_EINVAL, "option target is %u. Use an ANYPAPI_TARGET_* value.",
                        options->target);
    if (options->target == ANYPAPI_TARGET_SELF && options->target_id != 0)
        return anp_fail(ANYPAPI_EINVAL,
                        "option target_id is %d, but target does not say what it is. Set it to "
                        "ANYPAPI_TARGET_THREAD, _PROCESS or _CPU.",
                        options->target_id);
    if (options->target != ANYPAPI_TARGET_SELF &&
        options->target_id < (options->target == ANYPAPI_TARGET_CPU ? 0 : 1))
        return anp_fail(ANYPAPI_EINVAL, "option target_id is %d, which no %s has.",
                        options->target_id,
                        options->target == ANYPAPI_TARGET_CPU ? "CPU" : "thread or process");
    if ((options->flags & ANYPAPI_PIN_TO_CPU) && options->pin_cpu < 0)
        return anp_fail(ANYPAPI_EINVAL,
                        "option pin_cpu is %d. Use ANYPAPI_PIN to stay on the current CPU.",
                        options->pin_cpu);
    return 0;
}

static int check_combination(const anypapi_options *options)
{
    if ((options->flags & ANP_PIN_FLAGS) && options->target > ANYPAPI_TARGET_THREAD)
        return anp_fail(ANYPAPI_ENOTSUP, "only a set that counts one thread can pin it.");
    if ((options->flags & (ANYPAPI_INHERIT | ANYPAPI_START_ON_EXEC)) &&
        options->target == ANYPAPI_TARGET_CPU)
        return anp_fail(ANYPAPI_ENOTSUP, "a CPU has no children and no exec: leave out "
                                         "ANYPAPI_INHERIT and ANYPAPI_START_ON_EXEC.");
    if ((options->flags & ANYPAPI_PARK) && (options->flags & ANYPAPI_NO_PARK))
        return anp_fail(ANYPAPI_EINVAL, "choose one of ANYPAPI_PARK and ANYPAPI_NO_PARK.");
    return 0;
}

int anp_options_import(const anypapi_options *given, anypapi_options *options)
{
    int result = 0;

    *options = (anypapi_options){0};
    if (given)
        result = anp_sized_import(options, sizeof *options, given, "anypapi_options");
    if (result == 0)
        result = check_ranges(options);
    if (result == 0)
        result = check_combination(options);
    options->size = sizeof *options;
    if (!options->domain)
        options->domain = ANYPAPI_USER;
    return result;
}

struct anp_lookup anp_lookup_for(const anypapi_options *options)
{
    return (struct anp_lookup){
        .domain = (uint8_t)options->domain,
        .strict_domain = options->flags & ANYPAPI_STRICT_DOMAIN,
        .multiplexed = options->flags & ANYPAPI_MULTIPLEX,
        .cpu = options->target_id,
        .on_cpu = options->target == ANYPAPI_TARGET_CPU,
    };
}

const struct anp_backend *anp_backend_with_id(int id)
{
    size_t rank = 0;

    while (anp_backend_at(rank) && anp_backend_at(rank)->id != id)
        rank++;
    return anp_backend_at(rank);
}

const char *anypapi_backend_name(int backend)
{
    return anp_backend_with_id(backend) ? anp_backend_with_id(backend)->name : "auto";
}

const struct anp_backend *anp_simulating_backend(void)
{
    const struct anp_backend *backend;

    for (size_t rank = 0; (backend = anp_backend_at(rank)); rank++)
        if (backend->simulates_process && backend->simulates_process())
            break;
    return backend;
}

int anp_require_not_simulated(const struct anp_backend *backend)
{
    const struct anp_backend *around = anp_simulating_backend();

    if (!around || around == backend)
        return 0;
    return anp_fail(ANYPAPI_EUNAVAILABLE,
                    "this program runs inside %s, whose work the %s backend would count. Use the "
                    "%s backend, or run the program by itself.",
                    around->title, backend->name, around->name);
}

static int fail_unknown(const char *source, const char *name)
{
    struct anp_text others = {0};

    for (int id = ANYPAPI_BACKEND_AUTO + 1; anp_backend_with_id(id); id++)
        anp_text_add(&others, "%s%s", anp_backend_with_id(id + 1) ? ", " : " or ",
                     anypapi_backend_name(id));
    anp_record_failure(ANYPAPI_EINVAL, "%s is \"%.64s\". Set it to auto%s.", source, name,
                       anp_or_empty(others.data));
    free(others.data);
    return ANYPAPI_EINVAL;
}

int anypapi_backend_named(const char *name)
{
    const char *text = name ? name : anp_or_empty(secure_getenv("ANYPAPI_BACKEND"));
    const struct anp_backend *backend;

    if (!name && !text[0])
        return (backend = anp_simulating_backend()) ? backend->id : ANYPAPI_BACKEND_AUTO;
    if (anp_same_letters(text, "auto"))
        return ANYPAPI_BACKEND_AUTO;
    for (size_t rank = 0; (backend = anp_backend_at(rank)); rank++)
        if (anp_same_letters(text, backend->name))
            return backend->id;
    return fail_unknown(name ? "the backend" : "ANYPAPI_BACKEND", text);
}
