/* Random calls on two sets, against a model of what their page-fault counts must be. */
#include "tests/support/support.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { MOST_EVENTS = 5, CALLS = 1500, SEEDS = 4 };

/* Pages are touched in hundreds, so a lost or doubled run stands out from the library's own few
 * faults. Under a sanitizer, whose allocations all fault, only lost runs do. */
enum { UNIT = 100, STRAY_FAULTS = SANITIZED ? 1000000 : 20 };

struct model {
    anypapi_set *set;
    anypapi_options options;
    bool running;
    size_t size;
    int64_t rates[MOST_EVENTS], counts[MOST_EVENTS];
    int64_t others_faults; /* of a call on the other set since the last check, such as PAPI's own */
};

static const struct {
    const char *name;
    int64_t rate;
} events[] = {
    {"page-faults", 1}, {"minor-faults", 1}, {"perf::PAGE-FAULTS", 1}, {"major-faults", 0}};

static uint64_t state;

static size_t pick(size_t bound)
{
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (size_t)((state >> 33) % bound);
}

/* Stray faults join the model once they are seen. They would pile up without end where malloc
 * unmaps what is freed, as musl's does. */
static void check_counts(struct model *model, const int64_t *counts)
{
    for (size_t i = 0; i < model->size; i++) {
        CHECK_RANGE(counts[i], model->counts[i],
                    model->counts[i] + model->others_faults + STRAY_FAULTS);
        model->counts[i] = counts[i];
    }
    model->others_faults = 0;
}

static int64_t faults_by_kernel(void)
{
    struct rusage usage = {0};

    CHECK_OK(getrusage(RUSAGE_SELF, &usage));
    return usage.ru_minflt + usage.ru_majflt;
}

static void change_events(struct model *model)
{
    const size_t event = pick(LENGTH(events));

    if (model->size < MOST_EVENTS && (model->size == 0 || pick(2))) {
        CHECK_EQUAL(anypapi_add(model->set, events[event].name),
                    model->running ? ANYPAPI_ERUNNING : 0);
        if (!model->running) {
            model->rates[model->size] = events[event].rate;
            model->counts[model->size++] = 0;
        }
        return;
    }

    const size_t index = pick(model->size);
    CHECK_EQUAL(anypapi_remove(model->set, index), model->running ? ANYPAPI_ERUNNING : 0);
    if (model->running)
        return;
    model->size--;
    for (size_t i = index; i < model->size; i++) {
        model->rates[i] = model->rates[i + 1];
        model->counts[i] = model->counts[i + 1];
    }
}

static void begin(struct model *model, bool from_zero)
{
    const int expected = model->running ? ANYPAPI_ERUNNING : model->size ? 0 : ANYPAPI_EINVAL;

    CHECK_EQUAL(from_zero ? anypapi_start(model->set) : anypapi_resume(model->set), expected);
    if (expected == 0 && from_zero)
        memset(model->counts, 0, sizeof model->counts);
    model->running |= expected == 0;
}

static void call_something(struct model *model)
{
    int64_t counts[MOST_EVENTS] = {0};
    const size_t call = pick(12);

    if (call < 2) {
        change_events(model);
    } else if (call < 4) {
        begin(model, call == 2);
    } else if (call < 7) {
        CHECK_EQUAL(anypapi_stop(model->set, counts), model->running ? 0 : ANYPAPI_ESTOPPED);
        if (model->running)
            check_counts(model, counts);
        model->running = false;
    } else if (call == 7) {
        CHECK_OK(anypapi_reset(model->set));
        memset(model->counts, 0, sizeof model->counts);
    } else if (call == 8) {
        CHECK_OK(anypapi_accumulate(model->set, counts));
        check_counts(model, counts);
        memset(model->counts, 0, sizeof model->counts);
    } else if (call == 9) {
        for (size_t i = 0; i < model->size; i++)
            model->counts[i] = UNIT * (int64_t)pick(1000);
        CHECK_OK(anypapi_write(model->set, model->counts));
    } else if (call == 10) {
        CHECK_EQUAL(anypapi_set_options(model->set, &model->options),
                    model->running ? ANYPAPI_ERUNNING : 0);
    } else {
        CHECK(anypapi_add(model->set, "minor-faults,cycles:zz") < 0);
    }
    CHECK_EQUAL(anypapi_size(model->set), model->size);
    CHECK_OK(anypapi_read(model->set, counts));
    check_counts(model, counts);
}

static void play(uint32_t backend, uint32_t flags, uint64_t seed)
{
    /* PAPI runs one set at a time, so the second is always direct. */
    struct model models[] = {
        {.options = *OPTIONS(.backend = backend, .flags = flags)},
        {.options = *OPTIONS(.backend = ANYPAPI_BACKEND_PERF, .flags = flags)}};

    state = seed;
    for (size_t i = 0; i < LENGTH(models); i++)
        REQUIRE(models[i].set = anypapi_create(&models[i].options));
    for (int call = 0; call < CALLS && CU_get_number_of_failures() == 0; call++) {
        struct model *model = &models[pick(LENGTH(models))];
        struct model *other = model == models ? model + 1 : models;
        const size_t pages = UNIT * pick(3);
        int64_t before[MOST_EVENTS];

        CHECK_OK(anypapi_read(other->set, before));
        check_counts(other, before);
        other->others_faults = -faults_by_kernel();
        call_something(model);
        other->others_faults += faults_by_kernel();
        touch_pages(pages);
        for (size_t i = 0; i < LENGTH(models); i++)
            for (size_t k = 0; models[i].running && k < models[i].size; k++)
                models[i].counts[k] += models[i].rates[k] * (int64_t)pages;
        if (CU_get_number_of_failures() > 0)
            printf("seed %d, call %d\n", (int)seed, call);
    }
    for (size_t i = 0; i < LENGTH(models); i++)
        anypapi_close(models[i].set);
}

static void play_all(uint32_t backend)
{
    /* Takes the faults of loading PAPI and libpfm4's tables beforehand. */
    anypapi_close(anypapi_open("faults:u=1", OPTIONS(.backend = backend)));
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        play(backend, seed % 2 ? ANYPAPI_PARK : ANYPAPI_NO_PARK, seed);
}

static void on_the_direct_backend(void)
{
    play_all(ANYPAPI_BACKEND_PERF);
}

static void through_papi(void)
{
    SKIP_UNLESS(have_papi(), "papi");
    play_all(ANYPAPI_BACKEND_PAPI);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {TEST(on_the_direct_backend), TEST(through_papi)};

    return run_counting_tests(argc, argv, tests, LENGTH(tests));
}
