// A region that lasts as long as a scope. Include <anypapi.hpp>.
#ifndef ANYPAPI_REGIONS_HPP
#define ANYPAPI_REGIONS_HPP

#include "regions.h"
#include <string>

// For the constructors of guards: one without a name would end at its semicolon. Before C++17,
// clang calls the attribute an extension, and its other spellings do nothing on a constructor.
#if defined(__clang__) && __clang_major__ >= 10
#define ANYPAPI_NEEDS_A_NAME                                                                       \
    _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wc++17-extensions\"")    \
        [[nodiscard]] _Pragma("clang diagnostic pop")
#elif defined(__GNUC__) && __GNUC__ >= 10
#define ANYPAPI_NEEDS_A_NAME [[nodiscard]]
#else
#define ANYPAPI_NEEDS_A_NAME
#endif

namespace anypapi
{
// A class of its own, as other files of the program may be compiled with their regions.
#ifdef ANYPAPI_NO_REGIONS
inline namespace without_regions
{
#endif

// Never throws. The name is a C string or a std::string, and may change or vanish once the guard
// exists. Only a const array that the name fills, as a literal does, is taken to last.
class region
{
public:
    // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): a guard is never copied
    template <typename Text> ANYPAPI_NEEDS_A_NAME explicit region(Text &&name) noexcept
    {
        begin(text_of(name), is_literal(name));
    }

    ~region() { anypapi_region_end(name_); }

    region(const region &) = delete;
    region &operator=(const region &) = delete;

    // As anypapi_region_begin() returns it.
    int status() const noexcept { return status_; }

    // As anypapi_region_items(), so call it while no region is open inside this one.
    // NOLINTNEXTLINE(readability-convert-member-functions-to-static): it needs the guard to be open
    int items(int64_t count) const noexcept { return anypapi_region_items(count); }

private:
    static const char *text_of(const char *name) noexcept { return name; }
    static const char *text_of(const std::string &name) noexcept { return name.c_str(); }

    template <typename Text> static bool is_literal(Text &) noexcept { return false; }
    template <size_t Size> static bool is_literal(const char (&name)[Size]) noexcept
    {
        return std::char_traits<char>::length(name) == Size - 1;
    }

    void begin(const char *name, bool lasts) noexcept
    {
        if (lasts || !name) {
            name_ = name;
            status_ = anypapi_region_begin(name);
        } else {
            begin_with_copy(name);
        }
    }

    // The library copies every name anyway, so the guard borrows that copy and allocates nothing.
    void begin_with_copy(const char *name) noexcept
    {
        anypapi_call call = anypapi_call();

        call.size = sizeof call;
#ifdef ANYPAPI_NO_REGIONS
        status_ = anypapi_region_begin(name);
#else
        status_ = anypapi_profile_begin(nullptr, name, &call);
#endif
        // A begin that failed still needs its end, under any name that is not open.
        name_ = call.name ? call.name : "(a region that did not begin)";
    }

    const char *name_;
    int status_;
};

#ifdef ANYPAPI_NO_REGIONS
} // namespace without_regions
#endif
} // namespace anypapi

#endif
