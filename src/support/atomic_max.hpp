#pragma once

#include <atomic>

namespace polygpu::detail {

/// Sets `mark` to `value`, unless it is higher already.
template <class T>
void raise_to(std::atomic<T>& mark, T value) noexcept {
  // A failed exchange reloads `known`.
  T known = mark;
  while (known < value && !mark.compare_exchange_weak(known, value)) {
  }
}

}  // namespace polygpu::detail
