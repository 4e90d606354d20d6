// What all of NVML's calls share.
#pragma once

#include <polygpu/port/nvml.h>

#include <algorithm>
#include <new>
#include <optional>
#include <string>
#include <vector>

namespace polygpu::port::nvml {

/// Ends a call. Only run() and its kin catch it.
struct Failure {
  nvmlReturn_t result;
  std::string cause{};  ///< If there is one, it goes to stderr.
};

/// Programs poll, so each function gives its cause only the first time.
void report_once(const char* function, const std::string& cause) noexcept;
bool is_initialized() noexcept;

inline void require(bool condition, nvmlReturn_t otherwise = NVML_ERROR_INVALID_ARGUMENT) {
  if (!condition) throw Failure{otherwise};
}

[[noreturn]] inline void refuse(std::string cause) {
  throw Failure{NVML_ERROR_NOT_SUPPORTED, std::move(cause)};
}

/// The value, if there is one. `what` names it for the refusal.
template <class T>
T reported(const std::optional<T>& value, const char* what) {
  if (!value) refuse(std::string("polygpu's monitor does not report this card's ") + what);
  return *value;
}

/// Runs the body of a call that may come before nvmlInit.
template <class Body>
nvmlReturn_t run_at_any_time(const char* function, Body body) noexcept {
  try {
    body();
    return NVML_SUCCESS;
  } catch (const Failure& failure) {
    if (!failure.cause.empty()) report_once(function, failure.cause);
    return failure.result;
  } catch (const std::bad_alloc&) {
    return NVML_ERROR_MEMORY;
  }
}

template <class Body>
nvmlReturn_t run(const char* function, Body body) noexcept {
  return is_initialized() ? run_at_any_time(function, body) : NVML_ERROR_UNINITIALIZED;
}

inline void write_text(const std::string& text, char* buffer, unsigned length) {
  require(buffer != nullptr);
  require(text.size() < length, NVML_ERROR_INSUFFICIENT_SIZE);
  std::copy_n(text.c_str(), text.size() + 1, buffer);
}

/// `count` comes in as the room in `buffer`, and goes out as the list's length, even if that does not fit.
template <class T>
void write_list(const std::vector<T>& list, unsigned& count, T* buffer) {
  const bool fits = list.size() <= count;
  count = static_cast<unsigned>(list.size());
  require(fits, NVML_ERROR_INSUFFICIENT_SIZE);
  require(buffer != nullptr || list.empty());
  std::ranges::copy(list, buffer);
}

}  // namespace polygpu::port::nvml
