/* Changes one value of a JSON input, since few changes to its bytes leave it JSON. */
#include "lib/base/text.h"
#include "tests/fuzz/fuzz.h"
#include <jansson.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

static size_t below(size_t bound, unsigned *seed)
{
    return (size_t)rand_r(seed) % bound;
}

static json_t *awkward_value(unsigned *seed)
{
    static const char *const values[] = {"0",
                                         "1",
                                         "-1",
                                         "2147483648",
                                         "9223372036854775807",
                                         "-9223372036854775807",
                                         "-9223372036854775808",
                                         "1e308",
                                         "-1e-308",
                                         "null",
                                         "true",
                                         "[]",
                                         "{}",
                                         "\"\"",
                                         "\"1\"",
                                         "\"9223372036854775807\"",
                                         "\"-9223372036854775807\"",
                                         "\"\\u001b[2J\\n,;\\\"\\u00e9\""};

    return json_loads(values[below(ANP_LENGTH(values), seed)], JSON_DECODE_ANY, NULL);
}

/* Returns a new reference. */
static json_t *mutate(json_t *value, unsigned *seed)
{
    const size_t count = json_array_size(value) + json_object_size(value);

    if (count == 0 || below(16, seed) == 0)
        return awkward_value(seed);

    size_t index = below(count, seed);
    if (json_is_object(value)) {
        void *member = json_object_iter(value);

        while (index-- > 0)
            member = json_object_iter_next(value, member);
        json_object_iter_set_new(value, member, mutate(json_object_iter_value(member), seed));
    } else if (below(4, seed) == 0) {
        json_array_append_new(value, json_deep_copy(json_array_get(value, index)));
    } else {
        json_array_set_new(value, index, mutate(json_array_get(value, index), seed));
    }
    return json_incref(value);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    json_t *root = below(2, &seed) ? json_loadb((const char *)data, size, 0, NULL) : NULL;

    if (!root)
        return LLVMFuzzerMutate(data, size, capacity);

    json_t *changed = mutate(root, &seed);
    size = json_dumpb(changed, (char *)data, capacity, JSON_COMPACT | JSON_ENCODE_ANY);
    json_decref(changed);
    json_decref(root);
    return size < capacity ? size : capacity;
}
