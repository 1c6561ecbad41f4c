// anypapi for C++11: sets that close themselves, counts by name, and failures as exceptions.
// Everything is inline; link with -lanypapi. <anypapi.h> describes what each call does.
#ifndef ANYPAPI_HPP
#define ANYPAPI_HPP

#include "anypapi.h"
#include "anypapi/regions.hpp"
#include <algorithm>
#include <cmath>
#include <cstring>
#include <iterator>
#include <memory>
#include <ostream>
#include <stdexcept>
#include <string>
#include <strings.h>
#include <utility>
#include <vector>

namespace anypapi
{

// what() gives the event, the cause and the remedy.
class error : public std::runtime_error
{
public:
    error(int code, const std::string &message) : std::runtime_error(message), code_(code) {}

    // A negative ANYPAPI_E* code.
    int code() const noexcept { return code_; }

private:
    int code_;
};

// Passes on the result of a C call, or throws if it is a failure.
inline int check(int result)
{
    if (result < 0)
        throw error(result, anypapi_last_error());
    return result;
}

// anypapi_options, with its size set and every other field at its default.
struct options : anypapi_options {
    options() noexcept : anypapi_options() { size = sizeof(anypapi_options); }
};

// A set's counts at one moment. They stay valid after the set changes or closes.
class counts
{
public:
    size_t size() const noexcept { return values_.size(); }
    const std::vector<int64_t> &values() const noexcept { return values_; }
    const std::string &name(size_t index) const { return (*names_)[checked(index)]; }

    // For arithmetic: NaN if the event was not measured, so that whatever is computed from it is
    // NaN too. An event that is not in the set throws.
    double as_double(const std::string &event) const { return as_double(index_of(event)); }
    double as_double(size_t index) const
    {
        return measured(checked(index)) ? static_cast<double>(values_[index]) : NAN;
    }

    // The exact count, or ANYPAPI_NO_COUNT if the event was not measured. That is a plain -1, so
    // ask has() before computing with it. An event that is not in the set throws.
    int64_t operator[](size_t index) const { return values_[checked(index)]; }
    int64_t operator[](const std::string &event) const { return values_[index_of(event)]; }

    // Whether the event is in the set and was measured.
    bool has(const std::string &event) const noexcept
    {
        const size_t index = find(event);

        return index < size() && measured(index);
    }

    // Gives each event as a pair of its name and as_double().
    class const_iterator
    {
    public:
        using iterator_category = std::input_iterator_tag;
        using value_type = std::pair<const std::string &, double>;
        using difference_type = std::ptrdiff_t;
        using pointer = void;
        using reference = value_type;

        const_iterator() = default;

        value_type operator*() const { return {all_->name(index_), all_->as_double(index_)}; }
        bool operator==(const const_iterator &other) const { return index_ == other.index_; }
        bool operator!=(const const_iterator &other) const { return index_ != other.index_; }
        const_iterator &operator++() { return *this = {all_, index_ + 1}; }
        const_iterator operator++(int) { return {all_, index_++}; } // NOLINT(cert-dcl21-cpp)

    private:
        friend class counts;

        const_iterator(const counts *all, size_t index) : all_(all), index_(index) {}

        const counts *all_ = nullptr;
        size_t index_ = 0;
    };

    const_iterator begin() const noexcept { return {this, 0}; }
    const_iterator end() const noexcept { return {this, size()}; }

    // The two operators are templates so that a program's own, if it has them, are preferred.

    // A count that is missing on either side is missing in the result. Throws unless both sides
    // have the same events in the same order.
    template <typename = void> counts operator-(const counts &earlier) const
    {
        if (size() != earlier.size() || (size() && *names_ != *earlier.names_))
            throw error(ANYPAPI_EINVAL, "these counts are of different events. Subtract counts of "
                                        "one set, taken while its events stayed the same.");

        counts change = *this;
        change.clear();
        for (size_t i = 0; i < size(); i++) {
            if (!measured(i) || !earlier.measured(i))
                continue;
            change.values_[i] = static_cast<int64_t>(static_cast<uint64_t>(values_[i]) -
                                                     static_cast<uint64_t>(earlier.values_[i]));
            change.reals_[i] = static_cast<double>(change.values_[i]);
        }
        return change;
    }

    // A line for each event: its name, a space, and its count or "n/a".
    template <typename Traits>
    friend std::basic_ostream<char, Traits> &operator<<(std::basic_ostream<char, Traits> &out,
                                                        const counts &all)
    {
        for (size_t i = 0; i < all.size(); i++) {
            out << all.name(i).c_str() << ' ';
            if (all.measured(i))
                out << all[i] << '\n';
            else
                out << "n/a\n";
        }
        return out;
    }

private:
    friend class set;
    friend class scope;

    // By its bits, because -ffast-math makes std::isnan() always false.
    static bool is_nan(double real) noexcept
    {
        uint64_t bits;

        std::memcpy(&bits, &real, sizeof bits);
        return bits << 1 > UINT64_C(0x7ff) << 53;
    }

    // A difference can truly count -1.
    bool measured(size_t index) const noexcept
    {
        return values_[index] != ANYPAPI_NO_COUNT || !is_nan(reals_[index]);
    }

    size_t index_of(const std::string &event) const
    {
        const size_t index = find(event);

        if (index == size())
            throw error(ANYPAPI_ENAME,
                        "\"" + event + "\" is not in the set. Spell it as it was added.");
        return index;
    }

    size_t checked(size_t index) const
    {
        if (index >= size())
            throw error(ANYPAPI_EINVAL, "there is no count " + std::to_string(index) + " among " +
                                            std::to_string(size()) + ". Indexes start at 0.");
        return index;
    }

    // As in anypapi_find(), the exact spelling wins over one in other letter case.
    size_t find(const std::string &event) const noexcept
    {
        size_t found = size();

        for (size_t i = 0; i < size(); i++) {
            if ((*names_)[i] == event)
                return i;
            if (found == size() && strcasecmp((*names_)[i].c_str(), event.c_str()) == 0)
                found = i;
        }
        return found;
    }

    // Takes the counts with `call`. Only a count of -1 needs the dearer read that has statuses.
    int take(anypapi_set *handle, int (*call)(anypapi_set *, int64_t *)) noexcept
    {
        const int result = call(handle, values_.data());

        if (result < 0 || std::count(values_.begin(), values_.end(), ANYPAPI_NO_COUNT) == 0)
            return result;
        return anypapi_read_values(handle, values_.data(), nullptr, reals_.data());
    }

    void clear() noexcept
    {
        std::fill(values_.begin(), values_.end(), ANYPAPI_NO_COUNT);
        std::fill(reals_.begin(), reals_.end(), NAN);
    }

    std::shared_ptr<const std::vector<std::string>> names_;
    std::vector<int64_t> values_;
    std::vector<double> reals_; // where a count is -1, NaN unless that is its true value
};

// Owns an anypapi_set. One that has been moved from throws ANYPAPI_EINVAL when used.
class set
{
public:
    explicit set(const anypapi_options &how = options()) : handle_(anypapi_create(&how))
    {
        if (!handle_)
            check(anypapi_last_code());
    }

    explicit set(const std::string &events, const anypapi_options &how = options()) : set(how)
    {
        add(events);
    }

    void add(const std::string &events)
    {
        check(anypapi_add(get(), events.c_str()));
        learn_names();
    }

    void remove(const std::string &event)
    {
        check(anypapi_remove(get(), index_of(event)));
        learn_names();
    }

    void set_options(const anypapi_options &how) { check(anypapi_set_options(get(), &how)); }

    void start() { check(anypapi_start(get())); }
    void resume() { check(anypapi_resume(get())); }
    void reset() { check(anypapi_reset(get())); }

    // These allocate their result, after taking the counts.
    counts read() { return take(anypapi_read); }
    counts stop() { return take(anypapi_stop); }

    // These allocate nothing once `into` has held this set's counts.
    void read(counts &into) { into = take(anypapi_read); }
    void stop(counts &into) { into = take(anypapi_stop); }

    size_t size() const noexcept { return anypapi_size(get()); }
    bool running() const noexcept { return anypapi_is_running(get()) != 0; }
    int backend() const { return check(anypapi_backend_of(get())); }

    size_t index_of(const std::string &event) const
    {
        return static_cast<size_t>(check(anypapi_find(get(), event.c_str())));
    }

    anypapi_count_info describe(const std::string &event) { return describe(index_of(event)); }
    anypapi_count_info describe(size_t index)
    {
        anypapi_count_info info = anypapi_count_info();

        info.size = sizeof info;
        check(anypapi_describe(get(), index, &info));
        return info;
    }

    // For the rest of the C API. Events may be appended through it; remove them with remove().
    anypapi_set *get() const noexcept { return handle_.get(); }

private:
    friend class scope;

    struct closer {
        void operator()(anypapi_set *handle) const noexcept { anypapi_close(handle); }
    };

    void learn_names()
    {
        std::vector<std::string> names;

        for (size_t i = 0; i < size(); i++)
            names.emplace_back(describe(i).name);

        counts blank;
        blank.values_.assign(names.size(), ANYPAPI_NO_COUNT);
        blank.reals_.assign(names.size(), NAN);
        blank.names_ = std::make_shared<const std::vector<std::string>>(std::move(names));
        latest_ = std::move(blank);
    }

    counts &buffer()
    {
        if (latest_.size() != size())
            learn_names();
        return latest_;
    }

    const counts &take(int (*call)(anypapi_set *, int64_t *))
    {
        check(buffer().take(get(), call));
        return latest_;
    }

    std::unique_ptr<anypapi_set, closer> handle_;
    counts latest_;
};

// Counts from its construction to its destruction, however the block is left, and then stores the
// counts in `result`. The set must outlive it.
class scope
{
public:
    ANYPAPI_NEEDS_A_NAME scope(set &counted, counts &result)
        : handle_(counted.get()), result_(result), taken_(counted.buffer())
    {
        taken_.clear();
        counted.start();
    }

    scope(const scope &) = delete;
    scope &operator=(const scope &) = delete;

    // If stopping fails, every count is ANYPAPI_NO_COUNT and anypapi_last_error() says why.
    ~scope() { finish(); }

    // Ends the scope early, and throws if stopping fails.
    void stop() { check(finish()); }

private:
    int finish() noexcept
    {
        if (!handle_)
            return 0;

        // The block may have stopped the set, added events and started it again.
        const bool fits = anypapi_size(handle_) == taken_.size();
        const int result =
            fits ? taken_.take(handle_, anypapi_stop) : anypapi_stop(handle_, nullptr);
        handle_ = nullptr;
        result_ = std::move(taken_);
        return result;
    }

    anypapi_set *handle_;
    counts &result_;
    counts taken_;
};

} // namespace anypapi

#endif
