// The C++ wrapper.
#include "tests/support/support.h"
#include <anypapi.hpp>
#include <sstream>
#include <type_traits>

static_assert(std::is_nothrow_move_constructible<anypapi::set>::value, "sets move");
static_assert(std::is_nothrow_move_assignable<anypapi::set>::value, "sets move");
static_assert(!std::is_copy_constructible<anypapi::set>::value, "a set has one owner");
static_assert(std::is_same<decltype(anypapi::counts()[0]), int64_t>::value, "printf takes one");
static_assert(std::is_same<decltype(anypapi::counts()["x"]), int64_t>::value, "printf takes one");

enum { PAGES = 1000, MARGIN = 40 };

template <typename Work> static int code_thrown_by(Work work)
{
    try {
        work();
    } catch (const anypapi::error &failure) {
        return failure.code();
    }
    return 0;
}

static void counts_are_found_by_name_and_index()
{
    anypapi::set set("major-faults, Page-Faults");

    set.start();
    touch_pages(PAGES);

    const anypapi::counts counts = set.stop();
    CHECK_NEAR(counts["page-faults"], PAGES, MARGIN);
    CHECK_EQUAL(counts[1], counts["Page-Faults"]);
    CHECK_NEAR(counts[0], 0, MARGIN);
    CHECK_TEXT(counts.name(0).c_str(), "major-faults");
    CHECK(!counts.has("cycles"));
    CHECK_EQUAL(code_thrown_by([&] { counts["cycles"]; }), ANYPAPI_ENAME);
    CHECK_EQUAL(code_thrown_by([&] { counts[2]; }), ANYPAPI_EINVAL);
}

static void errors_carry_the_code_and_the_explanation()
{
    anypapi::set set("page-faults");
    std::string message;

    try {
        set.add("minor-faults, page-fualts");
    } catch (const std::exception &failure) {
        message = failure.what();
    }
    CHECK_CONTAINS(message.c_str(), "Did you mean \"page-faults\"");
    CHECK_EQUAL(set.size(), 1);
    CHECK_EQUAL(code_thrown_by([&] { set.stop(); }), ANYPAPI_ESTOPPED);
    CHECK_EQUAL(code_thrown_by([] { const anypapi::set none("nonesuch"); }), ANYPAPI_ENAME);

    anypapi::options bad;
    bad.backend = 99;
    CHECK_EQUAL(code_thrown_by([&] { const anypapi::set none(bad); }), ANYPAPI_EINVAL);
}

static void a_running_set_moves_and_closes_once()
{
    const int descriptors = count_perf_descriptors();
    {
        std::vector<anypapi::set> sets;
        anypapi::set replaced("task-clock");

        sets.emplace_back("page-faults");
        sets[0].start();
        sets.emplace_back("task-clock");
        replaced = std::move(sets[0]);
        replaced.reset();
        touch_pages(PAGES);
        CHECK_NEAR(replaced.read()["page-faults"], PAGES, MARGIN);
        CHECK_EQUAL(count_perf_descriptors(), descriptors + 2);
        CHECK_EQUAL(code_thrown_by([&] { sets[0].read(); }), ANYPAPI_EINVAL);
    }
    CHECK_EQUAL(count_perf_descriptors(), descriptors);
}

static void a_scope_counts_until_an_exception_leaves_it()
{
    anypapi::set set("page-faults");
    anypapi::counts counts;

    /* The first throw faults in the unwinder's tables. */
    for (int round = 0; round < 2; round++) {
        try {
            const anypapi::scope counting(set, counts);

            touch_pages(PAGES);
            throw std::runtime_error("leaving");
        } catch (const std::runtime_error &) {
            touch_pages(PAGES);
        }
    }
    CHECK(!set.running());
    CHECK_NEAR(counts["page-faults"], PAGES, MARGIN);
}

static void a_scope_that_cannot_stop_gives_no_count()
{
    anypapi::set set("page-faults");
    anypapi::counts counts;
    anypapi::scope counting(set, counts);

    touch_pages(PAGES);
    set.stop();
    CHECK_EQUAL(code_thrown_by([&] { counting.stop(); }), ANYPAPI_ESTOPPED);
    CHECK_EQUAL(counts["page-faults"], ANYPAPI_NO_COUNT);
}

static void an_unavailable_event_has_no_count()
{
    anypapi::options options;
    options.flags = ANYPAPI_SKIP_UNAVAILABLE;

    anypapi::set set("software/config=99/, page-faults", options);
    set.start();

    const anypapi::counts counts = set.stop();
    CHECK(!counts.has("software/config=99/"));
    CHECK(counts.has("page-faults"));
    CHECK_EQUAL(set.describe("software/config=99/").status, ANYPAPI_UNAVAILABLE);
}

static void counts_keep_their_names_when_the_set_changes()
{
    anypapi::set set("major-faults, page-faults");
    anypapi::counts later;

    set.start();
    touch_pages(PAGES);

    const anypapi::counts earlier = set.stop();
    set.remove("major-faults");
    CHECK_OK(anypapi_add(set.get(), "task-clock, minor-faults"));
    set.read(later);
    CHECK_TEXT(earlier.name(0).c_str(), "major-faults");
    CHECK_TEXT(later.name(2).c_str(), "minor-faults");
    CHECK_EQUAL(later["page-faults"], earlier["page-faults"]);

    const int64_t *storage = later.values().data();
    set.read(later);
    CHECK(later.values().data() == storage);
}

static void minus_one_is_told_from_no_count()
{
    anypapi::options skipping;
    const int64_t written[] = {-1, -1};

    skipping.flags = ANYPAPI_SKIP_UNAVAILABLE;

    anypapi::set set("major-faults, absent/event=1/", skipping);
    set.start();
    set.stop();
    CHECK_OK(anypapi_write(set.get(), written));

    const anypapi::counts counts = set.read();
    CHECK_EQUAL(counts[0], -1);
    CHECK(counts.has("major-faults"));
    CHECK(!counts.has("absent/event=1/"));
}

// Two events with these counts, and between them two that are missing.
static anypapi::counts counts_of(int64_t major, int64_t minor)
{
    anypapi::options skipping;
    const int64_t written[] = {major, 0, 0, minor};

    skipping.flags = ANYPAPI_SKIP_UNAVAILABLE;

    anypapi::set set("major-faults, absent/event=1/, absent/event=2/, minor-faults", skipping);
    set.start();
    set.stop();
    CHECK_OK(anypapi_write(set.get(), written));
    return set.read();
}

static std::string printed(const anypapi::counts &counts)
{
    std::ostringstream text;

    text << counts;
    return text.str();
}

static void a_ratio_with_a_missing_count_is_no_number()
{
    const anypapi::counts counts = counts_of(-1, 4);

    CHECK(counts.as_double("major-faults") / counts.as_double("minor-faults") == -0.25);
    CHECK(std::isnan(counts.as_double(1) / counts.as_double(2)));
    CHECK(std::isnan(counts.as_double("absent/event=1/") / counts.as_double(3)));
    CHECK_EQUAL(code_thrown_by([&] { counts.as_double("cycles"); }), ANYPAPI_ENAME);
    CHECK_EQUAL(code_thrown_by([&] { counts.as_double(4); }), ANYPAPI_EINVAL);
}

static void counts_subtract_and_print()
{
    const anypapi::counts change = counts_of(6, INT64_MAX) - counts_of(7, 2);
    const std::string text = printed(change);

    CHECK_TEXT(text.c_str(), "major-faults -1\nabsent/event=1/ n/a\nabsent/event=2/ n/a\n"
                             "minor-faults 9223372036854775805\n");
    CHECK_EQUAL(change[1], ANYPAPI_NO_COUNT);
    CHECK(printed(anypapi::counts() - anypapi::counts()).empty());
    CHECK_EQUAL(code_thrown_by([&] { change - anypapi::counts(); }), ANYPAPI_EINVAL);

    anypapi::set major("major-faults");
    anypapi::set minor("minor-faults");
    CHECK_EQUAL(code_thrown_by([&] { major.read() - minor.read(); }), ANYPAPI_EINVAL);
}

static void a_count_that_one_side_lacks_has_no_difference()
{
    anypapi::set set("page-faults");
    anypapi::counts missing;
    {
        const anypapi::scope counting(set, missing);

        set.stop();
    }
    CHECK(set.read().has("page-faults"));
    CHECK(!(set.read() - missing).has("page-faults"));
    CHECK(!(missing - set.read()).has("page-faults"));
}

static void counts_iterate_in_the_order_of_the_set()
{
    std::string seen;

    for (const auto &count : counts_of(3, 5))
        seen += count.first + '=' + std::to_string(count.second).substr(0, 3) + ' ';
    CHECK_TEXT(seen.c_str(),
               "major-faults=3.0 absent/event=1/=nan absent/event=2/=nan minor-faults=5.0 ");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(counts_are_found_by_name_and_index),
        TEST(errors_carry_the_code_and_the_explanation),
        TEST(a_running_set_moves_and_closes_once),
        TEST(a_scope_counts_until_an_exception_leaves_it),
        TEST(a_scope_that_cannot_stop_gives_no_count),
        TEST(an_unavailable_event_has_no_count),
        TEST(minus_one_is_told_from_no_count),
        TEST(counts_keep_their_names_when_the_set_changes),
        TEST(a_ratio_with_a_missing_count_is_no_number),
        TEST(counts_subtract_and_print),
        TEST(a_count_that_one_side_lacks_has_no_difference),
        TEST(counts_iterate_in_the_order_of_the_set),
    };

    return run_counting_tests(argc, argv, tests, LENGTH(tests));
}
