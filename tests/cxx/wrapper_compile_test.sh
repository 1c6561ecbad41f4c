#!/bin/bash
# What the compiler makes of the C++ wrapper. CI runs this with g++ and with clang++.
# shellcheck source=tests/command/checks.bash
. "$SOURCE_DIR/tests/command/checks.bash"
needs cxx
cd "$scratch" || exit

# shellcheck disable=SC2086 # it may hold several words
compile() { LC_ALL=C $CXX -std=c++11 -pedantic -I"$SOURCE_DIR/include" "$@"; }

# A guard without a name ends at once. No option is needed to be told so.
cat >unnamed.cpp <<'END'
#include <anypapi.hpp>
void unnamed(anypapi::set &set, anypapi::counts &counts, const std::string &name) {
    anypapi::region("x");
    anypapi::region{name};
    anypapi::scope(set, counts);
    const anypapi::region named("x");
    const anypapi::scope counting(set, counts);
}
END
for flag in -UANYPAPI_NO_REGIONS -DANYPAPI_NO_REGIONS; do
    run 0 compile -fsyntax-only "$flag" unnamed.cpp
    equal "$(sed -nE 's/^[^ ]*:([0-9]+):[0-9]+: warning: .*/\1/p' <<<"$err" | xargs)" "3 4 5"
done

# A program may use counts as integers, and may have written the operators for itself.
cat >earlier.cpp <<'END'
#include <anypapi.hpp>
#include <cinttypes>
#include <cstdio>
#include <iostream>
int operator-(const anypapi::counts &, const anypapi::counts &);
std::ostream &operator<<(std::ostream &, const anypapi::counts &);
int earlier(const anypapi::counts &counts, int64_t most) {
    auto first = counts[0];
    first = std::max(most, counts["x"]);
    std::printf("%" PRId64 " %d\n", counts[0], first == ANYPAPI_NO_COUNT);
    std::cout << counts;
    return counts - counts;
}
END
run 0 compile -fsyntax-only -Wall -Wextra -Wconversion -Wshadow -Werror earlier.cpp

# A literal costs the two plain marks, and without regions nothing is called.
cat >marks.cpp <<'END'
#include <anypapi/regions.hpp>
void literal() { const anypapi::region guard("x"); }
#ifdef ANYPAPI_NO_REGIONS
void others(const char *a, const std::string &b) { const anypapi::region first(a), second(b); }
#endif
END
calls() { nm -u marks.o | grep -oE 'anypapi\w+|strlen' | xargs; }
run 0 compile -O2 -c marks.cpp
equal "$(calls)" "anypapi_region_begin anypapi_region_end"
run 0 compile -O2 -c -DANYPAPI_NO_REGIONS marks.cpp
equal "$(calls)" ""

finish
