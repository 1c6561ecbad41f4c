// A region that lasts as long as a scope. Include <anypapi.hpp>.
#ifndef ANYPAPI_REGIONS_HPP
#define ANYPAPI_REGIONS_HPP

#include "regions.h"

namespace anypapi
{
// A class of its own, as other files of the program may be compiled with their regions.
#ifdef ANYPAPI_NO_REGIONS
inline namespace without_regions
{
#endif

// Never throws. The name must outlive the guard, as a literal does.
class region
{
public:
    explicit region(const char *name) noexcept : name_(name), status_(anypapi_region_begin(name)) {}
    ~region() { anypapi_region_end(name_); }

    region(const region &) = delete;
    region &operator=(const region &) = delete;

    // What anypapi_region_begin() returned.
    int status() const noexcept { return status_; }

private:
    const char *name_;
    int status_;
};

#ifdef ANYPAPI_NO_REGIONS
} // namespace without_regions
#endif
} // namespace anypapi

#endif
