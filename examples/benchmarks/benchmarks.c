/* Runs the benchmark that its argument names, as a region with that name. */
#include <anypapi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 2000 };

static int numbers[COUNT];

static int compare(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

/* Each returns how many items it has handled. */

static int sort(void)
{
    for (int i = 0; i < COUNT; i++)
        numbers[i] = i * 7919 % COUNT;
    qsort(numbers, COUNT, sizeof *numbers, compare);
    return COUNT;
}

static int search(void)
{
    int found = 0;

    for (int i = 0; i < COUNT; i++)
        numbers[i] = i;
    for (int i = 0; i < COUNT; i++)
        found += bsearch(&i, numbers, COUNT, sizeof *numbers, compare) != NULL;
    return found;
}

static int format(void)
{
    char text[32];
    int bytes = 0;

    for (int i = 0; i < COUNT; i++)
        bytes += snprintf(text, sizeof text, "%d", i);
    return bytes;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(void);
    } all[] = {{"sort", sort}, {"search", search}, {"format", format}};

    for (size_t i = 0; argc == 2 && i < sizeof all / sizeof *all; i++) {
        if (strcmp(argv[1], all[i].name) != 0)
            continue;
        anypapi_region_begin(all[i].name);
        anypapi_region_items(all[i].run());
        return anypapi_region_end(all[i].name) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    return EXIT_FAILURE;
}
