// Errors that concern no device. For those that do, see Operation in runtime/device/operation.hpp.
#pragma once

#include <polygpu/error.hpp>

#include <exception>

#include "common/text.hpp"

namespace polygpu::detail {

/// Throws an Error of kind `invalid_argument` whose message is the parts, joined.
template <class... Parts>
[[noreturn]] void reject(const Parts&... message) {
  throw Error(ErrorKind::invalid_argument, text::concat(message...));
}

/// Calls `work` for every item, even if it throws for some, and then rethrows the first exception.
template <class Items, class Work>
void try_each(const Items& items, Work work) {
  std::exception_ptr first_failure;
  for (const auto& item : items) {
    try {
      work(item);
    } catch (...) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  if (first_failure) std::rethrow_exception(first_failure);
}

}  // namespace polygpu::detail
