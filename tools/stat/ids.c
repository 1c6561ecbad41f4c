/* The lists of -p, -t and -C. */
#include "tools/stat/request.h"

enum { HIGHEST_CPU = 65535 };

static int compare(const void *left, const void *right)
{
    return *(const int32_t *)left - *(const int32_t *)right;
}

static void sort_without_repeats(struct stat_ids *ids)
{
    size_t kept = 0;

    qsort(ids->all, ids->count, sizeof *ids->all, compare);
    for (size_t i = 0; i < ids->count; i++)
        if (kept == 0 || ids->all[i] != ids->all[kept - 1])
            ids->all[kept++] = ids->all[i];
    ids->count = kept;
}

static bool add_item(struct stat_ids *ids, char *item, bool are_cpus)
{
    char *dash = are_cpus ? strchr(item, '-') : NULL;
    uint64_t first, last;

    if (dash)
        *dash = '\0';
    if (!anp_parse_unsigned(anp_trim(item), 10, &first) ||
        !anp_parse_unsigned(anp_trim(dash ? dash + 1 : item), 10, &last) || first > last ||
        (are_cpus ? last > HIGHEST_CPU : first < 1 || last > INT32_MAX))
        return false;
    for (uint64_t id = first; id <= last; id++)
        *(int32_t *)cli_need(anp_append(&ids->all, &ids->count, sizeof *ids->all)) = (int32_t)id;
    sort_without_repeats(ids);
    return true;
}

bool stat_add_ids(struct stat_ids *ids, const char *list, bool are_cpus)
{
    char *copy = cli_format("%s", list);
    bool is_valid = true;

    for (char *rest = copy; is_valid && rest;)
        is_valid = add_item(ids, strsep(&rest, ","), are_cpus);
    free(copy);
    return is_valid;
}

bool stat_has_id(const struct stat_ids *ids, int32_t id)
{
    return ids->count && bsearch(&id, ids->all, ids->count, sizeof id, compare);
}
