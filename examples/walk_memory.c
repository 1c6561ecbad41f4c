/*
 * Two ways to walk a matrix, compared with regions. Run it, then "anypapi report anypapi_output".
 *
 * Both ways fill and sum the same number of elements. Walking by columns takes a new cache line
 * and a new page at each step.
 */
#include <anypapi.h>
#include <stdlib.h>

enum { SIDE = 4096, PASSES = 3 };

typedef uint32_t matrix[SIDE][SIDE];

/* `volatile` keeps the compiler from swapping the loops. */
static void fill(volatile matrix cells, int by_rows)
{
    anypapi_region_begin("fill");
    for (uint32_t outer = 0; outer < SIDE; outer++)
        for (uint32_t inner = 0; inner < SIDE; inner++)
            *(by_rows ? &cells[outer][inner] : &cells[inner][outer]) = outer ^ inner;
    anypapi_region_end("fill");
}

static uint64_t sum(volatile matrix cells, int by_rows)
{
    uint64_t total = 0;

    anypapi_region_begin("sum");
    for (uint32_t outer = 0; outer < SIDE; outer++)
        for (uint32_t inner = 0; inner < SIDE; inner++)
            total += by_rows ? cells[outer][inner] : cells[inner][outer];
    anypapi_region_end("sum");
    return total;
}

static uint64_t walk(const char *name, int by_rows)
{
    void *cells = malloc(sizeof(matrix));
    uint64_t total = 0;

    if (!cells) {
        perror("walk_memory");
        exit(EXIT_FAILURE);
    }
    anypapi_region_begin(name);
    fill(cells, by_rows);
    for (int pass = 0; pass < PASSES; pass++)
        total += sum(cells, by_rows);
    anypapi_region_end(name);
    free(cells);
    return total;
}

int main(void)
{
    /* Optional: it turns a mistake in ANYPAPI_EVENTS or ANYPAPI_METRICS into an error now. */
    if (anypapi_regions_configure(NULL) < 0) {
        (void)fprintf(stderr, "walk_memory: %s\n", anypapi_last_error());
        return EXIT_FAILURE;
    }

    const uint64_t by_rows = walk("by rows", 1);
    const uint64_t by_columns = walk("by columns", 0);

    printf("The sums are %llu by rows and %llu by columns.\n", (unsigned long long)by_rows,
           (unsigned long long)by_columns);
    return by_rows == by_columns ? EXIT_SUCCESS : EXIT_FAILURE;
}
