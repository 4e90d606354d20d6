#pragma once

#include <cstdint>

namespace polygpu::detail {

/// A member that counts the assignments to its owner. A replay repeats only a step's work on the devices, so
/// a Recording refuses a step that swaps or assigns arrays or scalars on the host.
struct AssignmentWatch {
  AssignmentWatch() = default;
  AssignmentWatch(AssignmentWatch&&) = default;
  AssignmentWatch& operator=(AssignmentWatch&& /*other*/) noexcept {
    ++count_of_this_thread();
    return *this;
  }
  ~AssignmentWatch() = default;

  static std::uint64_t& count_of_this_thread() noexcept;
};

}  // namespace polygpu::detail
