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

/// For clearing up while an earlier error is on its way to the caller.
template <class Work>
void ignoring_errors(Work work) {
  try {
    work();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
  }
}

/// Calls `work`, and then `join` even if `work` throws. `work` queues on one stream and `join` makes others
/// wait for it: what had been queued before an exception still runs, and must stay in order.
template <class Work, class Join>
void join_in_any_case(Work work, Join join) {
  try {
    work();
  } catch (...) {
    ignoring_errors(join);
    throw;
  }
  join();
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
