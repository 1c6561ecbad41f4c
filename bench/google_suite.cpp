// A Google Benchmark suite of 56 cases, each a region with its iterations as items.
// With -DSLOWER, one case does 2% more work. google_suite.sh runs it.
#include <algorithm>
#include <anypapi.hpp>
#include <benchmark/benchmark.h>
#include <numeric>
#include <string>
#include <vector>

using numbers = std::vector<int>;

template <typename Work> static void add(const std::string &kind, size_t size, Work work)
{
    const std::string name = kind + "/" + std::to_string(size);

#ifdef SLOWER
    size += name == "Accumulate/1000" ? size / 50 : 0;
#endif
    const auto run = [=](benchmark::State &state) {
        numbers input(size), output(size);

        for (size_t i = 0; i < size; i++)
            input[i] = static_cast<int>(i * 7919 % size);

        const anypapi::region region(name);
        for (auto _ : state) {
            benchmark::DoNotOptimize(work(input, output));
            benchmark::ClobberMemory();
        }
        region.items(state.iterations());
    };
// The analyser does not see that Google Benchmark keeps what this allocates.
#ifdef __clang_analyzer__
    (void)run;
#else
    benchmark::RegisterBenchmark(name.c_str(), run);
#endif
}

int main(int argc, char **argv)
{
    for (const size_t size : {10, 30, 100, 300, 1000, 3000, 10000}) {
        add("Accumulate", size,
            [](numbers &in, numbers &) { return std::accumulate(in.begin(), in.end(), 0L); });
        add("Count", size,
            [](numbers &in, numbers &) { return std::count(in.begin(), in.end(), 7); });
        add("Find", size,
            [](numbers &in, numbers &) { return std::find(in.begin(), in.end(), -1); });
        add("Max", size,
            [](numbers &in, numbers &) { return std::max_element(in.begin(), in.end()); });
        add("Reverse", size, [](numbers &in, numbers &out) {
            return std::reverse_copy(in.begin(), in.end(), out.begin());
        });
        add("Sums", size, [](numbers &in, numbers &out) {
            return std::partial_sum(in.begin(), in.end(), out.begin());
        });
        add("Heap", size, [](numbers &in, numbers &out) {
            out = in;
            std::make_heap(out.begin(), out.end());
            return out[0];
        });
        add("Sort", size, [](numbers &in, numbers &out) {
            out = in;
            std::sort(out.begin(), out.end());
            return out[0];
        });
    }
    benchmark::Initialize(&argc, argv);
    benchmark::RunSpecifiedBenchmarks();
}
