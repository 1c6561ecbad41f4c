// A scope that pins the thread and counts its read misses, with whichever counters there are.
#include <anypapi.hpp>
#include <iostream>
#include <numeric>
#include <sched.h>

static int allowed_cpus()
{
    cpu_set_t cpus;

    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : -1;
}

int main()
try {
    anypapi::options options;
    options.flags = ANYPAPI_PIN | ANYPAPI_SKIP_UNAVAILABLE;

    anypapi::set set("L1-dcache-load-misses, LLC-load-misses, page-faults", options);
    anypapi::counts counts;
    const int cpus_before = allowed_cpus();
    int cpus_inside;
    long sum;
    {
        const anypapi::scope counting(set, counts);
        const std::vector<long> ones(1 << 20, 1);

        sum = std::accumulate(ones.begin(), ones.end(), 0L);
        cpus_inside = allowed_cpus();
    }

    std::cout << "sum " << sum << "\nallowed CPUs: " << cpus_before << " before, " << cpus_inside
              << " inside, " << allowed_cpus() << " after\n";
    std::cout << counts;

    // NaN unless both events were counted.
    std::cout << "share of level 1 misses that miss the last level: "
              << counts.as_double("LLC-load-misses") / counts.as_double("L1-dcache-load-misses")
              << '\n';
    for (const auto &count : counts)
        if (!counts.has(count.first))
            std::cout << count.first << " unavailable: " << set.describe(count.first).reason
                      << '\n';
    return 0;
} catch (const std::exception &failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
