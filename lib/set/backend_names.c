#include "lib/set/backend_names.h"
#include "lib/base/text.h"
#include <stdlib.h>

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

const struct anp_backend *anp_surrounding_backend(void)
{
    const struct anp_backend *backend;

    for (size_t rank = 0; (backend = anp_backend_at(rank)); rank++)
        if (backend->surrounds_process && backend->surrounds_process())
            break;
    return backend;
}

int anp_require_unsurrounded(const struct anp_backend *backend)
{
    const struct anp_backend *around = anp_surrounding_backend();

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
        return (backend = anp_surrounding_backend()) ? backend->id : ANYPAPI_BACKEND_AUTO;
    if (anp_same_letters(text, "auto"))
        return ANYPAPI_BACKEND_AUTO;
    for (size_t rank = 0; (backend = anp_backend_at(rank)); rank++)
        if (anp_same_letters(text, backend->name))
            return backend->id;
    return fail_unknown(name ? "the backend" : "ANYPAPI_BACKEND", text);
}
