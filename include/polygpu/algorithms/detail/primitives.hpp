// How the algorithms call CUB, rocPRIM or the simulator's stand-ins for them.
#pragma once

#include <polygpu/algorithms/detail/run_primitive.hpp>
#include <polygpu/backend/primitives.hpp>
#include <polygpu/kernel/detail/reduce.hpp>

#include <functional>
#include <type_traits>

namespace polygpu::detail {

/// The vendors have kernels that are tuned for sums of numbers, so they must be able to recognize one.
template <class T, class Combine>
auto as_primitive_operation(const Combine& combine) {
  constexpr bool is_plus = std::is_same_v<Combine, std::plus<>> || std::is_same_v<Combine, std::plus<T>>;
  if constexpr (is_plus && std::is_arithmetic_v<T>) {
    return primitives::Plus<T>{};
  } else {
    return Returning<T, Combine>{combine};
  }
}

/// Owns scratch memory for keys and their values.
template <class Key, class Value>
struct SpareRecords {
  SpareRecords(const StreamAt& stream, std::size_t size)
      : keys(stream, size), values(stream, has_values<Value> ? size : 0) {}

  Records<Key, Value> records() { return {keys.data(), values.data()}; }

  DeviceBuffer<Key> keys;
  DeviceBuffer<Value> values;
};

template <class Work>
struct Once {
  POLYGPU_DEVICE void operator()(std::size_t /*index*/) const { work(); }

  Work work;
};

/// Queues work() for a single thread, to look at the seams between pieces without a wait on the host.
template <class Work>
void run_once(const StreamAt& stream, const Work& work) {
  parallel_for(stream, 1, Once<Work>{work});
}

}  // namespace polygpu::detail
