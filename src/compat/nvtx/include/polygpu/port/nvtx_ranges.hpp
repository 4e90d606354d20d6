// The marks and ranges of NVTX's C++ API. Each takes an event_attributes, or what one is made from.
//
// Its guard is NVIDIA's, which CUB tests, and which keeps a project's own copy from defining the same again.
#ifndef NVTX3_CPP_DEFINITIONS_V1_0
#define NVTX3_CPP_DEFINITIONS_V1_0

#include <polygpu/port/nvtx_attributes.hpp>

#include <cstddef>
#include <memory>  // Programs count on getting it from NVIDIA's header.
#include <utility>

namespace nvtx3 {
inline namespace v1 {
inline namespace on_polygpu {

template <class Domain = domain::global, class... Attributes>
void mark_in(const Attributes&... attributes) noexcept {
  nvtxDomainMarkEx(domain::get<Domain>(), event_attributes(attributes...).get());
}

template <class... Attributes>
void mark(const Attributes&... attributes) noexcept {
  mark_in(attributes...);
}

/// A range of the calling thread, until the end of the scope.
template <class Domain = domain::global>
class scoped_range_in {
 public:
  scoped_range_in() noexcept : scoped_range_in(event_attributes()) {}
  explicit scoped_range_in(const event_attributes& event) noexcept {
    nvtxDomainRangePushEx(domain::get<Domain>(), event.get());
  }
  template <class... Attributes>
  explicit scoped_range_in(const Attributes&... attributes) noexcept
      : scoped_range_in(event_attributes(attributes...)) {}
  scoped_range_in(const scoped_range_in&) = delete;
  scoped_range_in& operator=(const scoped_range_in&) = delete;
  ~scoped_range_in() { nvtxDomainRangePop(domain::get<Domain>()); }

  void* operator new(std::size_t) = delete;
};
using scoped_range = scoped_range_in<>;

class range_handle {
 public:
  using value_type = nvtxRangeId_t;
  constexpr range_handle(std::nullptr_t = nullptr) noexcept {}
  constexpr explicit range_handle(nvtxRangeId_t range) noexcept : range_(range) {}

  constexpr nvtxRangeId_t get_value() const noexcept { return range_; }
  constexpr explicit operator bool() const noexcept { return range_ != 0; }
  friend constexpr bool operator==(range_handle a, range_handle b) noexcept { return a.range_ == b.range_; }
  friend constexpr bool operator!=(range_handle a, range_handle b) noexcept { return a.range_ != b.range_; }

 private:
  nvtxRangeId_t range_ = 0;
};

template <class Domain = domain::global, class... Attributes>
range_handle start_range_in(const Attributes&... attributes) noexcept {
  return range_handle(nvtxDomainRangeStartEx(domain::get<Domain>(), event_attributes(attributes...).get()));
}

template <class... Attributes>
range_handle start_range(const Attributes&... attributes) noexcept {
  return start_range_in(attributes...);
}

template <class Domain = domain::global>
void end_range_in(range_handle range) noexcept {
  nvtxDomainRangeEnd(domain::get<Domain>(), range.get_value());
}

inline void end_range(range_handle range) noexcept { end_range_in(range); }

/// A range that lasts as long as its owner, which may move to another thread.
template <class Domain = domain::global>
class unique_range_in {
 public:
  unique_range_in() noexcept : unique_range_in(event_attributes()) {}
  explicit unique_range_in(const event_attributes& event) noexcept : range_(start_range_in<Domain>(event)) {}
  template <class... Attributes>
  explicit unique_range_in(const Attributes&... attributes) noexcept
      : range_(start_range_in<Domain>(attributes...)) {}
  unique_range_in(unique_range_in&& other) noexcept : range_(other.release()) {}
  unique_range_in& operator=(unique_range_in&& other) noexcept {
    reset(other.release());
    return *this;
  }
  ~unique_range_in() { reset(nullptr); }

 private:
  range_handle release() noexcept { return std::exchange(range_, nullptr); }
  void reset(range_handle next) noexcept {
    if (range_) end_range_in<Domain>(range_);
    range_ = next;
  }

  range_handle range_;
};
using unique_range = unique_range_in<>;

/// What the macros below declare: a scoped range with the function's name, if a condition holds.
template <class Domain>
class function_range_in {
 public:
  function_range_in(bool is_wanted, const char* function) noexcept : is_pushed_(is_wanted) {
    if (is_pushed_) nvtxDomainRangePushEx(domain::get<Domain>(), event_attributes(function).get());
  }
  function_range_in(const function_range_in&) = delete;
  function_range_in& operator=(const function_range_in&) = delete;
  ~function_range_in() {
    if (is_pushed_) nvtxDomainRangePop(domain::get<Domain>());
  }

 private:
  bool is_pushed_;
};

}  // namespace on_polygpu
}  // namespace v1
}  // namespace nvtx3

#ifdef NVTX_DISABLE
#define NVTX3_V1_FUNC_RANGE_IF_IN(Domain, condition) static_cast<void>(condition)
#else
#define NVTX3_V1_FUNC_RANGE_IF_IN(Domain, condition) \
  const ::nvtx3::v1::function_range_in<Domain> polygpu_function_range(static_cast<bool>(condition), __func__)
#endif
#define NVTX3_V1_FUNC_RANGE_IN(Domain) NVTX3_V1_FUNC_RANGE_IF_IN(Domain, true)
#define NVTX3_V1_FUNC_RANGE_IF(condition) NVTX3_V1_FUNC_RANGE_IF_IN(::nvtx3::v1::domain::global, condition)
#define NVTX3_V1_FUNC_RANGE() NVTX3_V1_FUNC_RANGE_IF(true)
#define NVTX3_FUNC_RANGE_IF_IN NVTX3_V1_FUNC_RANGE_IF_IN
#define NVTX3_FUNC_RANGE_IN NVTX3_V1_FUNC_RANGE_IN
#define NVTX3_FUNC_RANGE_IF NVTX3_V1_FUNC_RANGE_IF
#define NVTX3_FUNC_RANGE NVTX3_V1_FUNC_RANGE

#endif
