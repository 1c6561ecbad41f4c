/*
 * Two ways to walk a matrix, compared with regions. Run it, then "anypapi report anypapi_output".
 *
 * Both ways fill and sum the same number of elements. Walking by columns takes a new cache line
 * and a new page at each step. With the argument "small", the matrix has 4 MB and not 64.
 */
#include <anypapi.h>
#include <stdlib.h>
#include <string.h>

enum { LARGE_SIDE = 4096, SMALL_SIDE = 1024, PASSES = 3 };

/* `volatile` keeps the compiler from swapping the loops. */
static void fill(uint32_t side, volatile uint32_t cells[side][side], int by_rows)
{
    anypapi_region_begin("fill");
    for (uint32_t outer = 0; outer < side; outer++)
        for (uint32_t inner = 0; inner < side; inner++)
            *(by_rows ? &cells[outer][inner] : &cells[inner][outer]) = outer ^ inner;
    anypapi_region_end("fill");
}

static uint64_t sum(uint32_t side, volatile uint32_t cells[side][side], int by_rows)
{
    uint64_t total = 0;

    anypapi_region_begin("sum");
    for (uint32_t outer = 0; outer < side; outer++)
        for (uint32_t inner = 0; inner < side; inner++)
            total += by_rows ? cells[outer][inner] : cells[inner][outer];
    anypapi_region_end("sum");
    return total;
}

static uint64_t walk(const char *name, uint32_t side, int by_rows)
{
    void *cells = malloc(sizeof(uint32_t) * side * side);
    uint64_t total = 0;

    if (!cells) {
        perror("walk_memory");
        exit(EXIT_FAILURE);
    }
    anypapi_region_begin(name);
    fill(side, cells, by_rows);
    for (int pass = 0; pass < PASSES; pass++)
        total += sum(side, cells, by_rows);
    anypapi_region_end(name);
    free(cells);
    return total;
}

int main(int argc, char **argv)
{
    const uint32_t side = argc > 1 ? SMALL_SIDE : LARGE_SIDE;

    if (argc > 2 || (argc == 2 && strcmp(argv[1], "small") != 0)) {
        (void)fprintf(stderr, "Usage: walk_memory [small]\n");
        return EXIT_FAILURE;
    }
    /* Optional: it turns a mistake in ANYPAPI_EVENTS or ANYPAPI_METRICS into an error now. */
    if (anypapi_regions_configure(NULL) < 0) {
        (void)fprintf(stderr, "walk_memory: %s\n", anypapi_last_error());
        return EXIT_FAILURE;
    }

    const uint64_t by_rows = walk("by rows", side, 1);
    const uint64_t by_columns = walk("by columns", side, 0);

    printf("The sums are %llu by rows and %llu by columns.\n", (unsigned long long)by_rows,
           (unsigned long long)by_columns);
    return by_rows == by_columns ? EXIT_SUCCESS : EXIT_FAILURE;
}
