// The algorithms' primitives on the simulator. See <polygpu/detail/primitive_call.hpp>. Each is a plain loop
// in a kernel of one thread, so that the checker sees all that it touches.
#pragma once

#include <polygpu/backend/kernel_language.hpp>
#include <polygpu/detail/primitive_call.hpp>

#include <cstddef>
#include <functional>

namespace polygpu::detail::primitives {

template <class T>
using Plus = std::plus<T>;

template <class Loop>
__global__ void run_loop(Loop loop) {
  loop();
}

template <class Loop>
int queue_loop(const PrimitiveCall& call, Loop loop) {
  if (call.scratch == nullptr) return POLYGPU_VENDOR(Success);
  {
    const sim::Launch pending(1, 1, 0, static_cast<POLYGPU_VENDOR(Stream_t)>(call.native_stream));
    run_loop(loop);
  }
  return POLYGPU_VENDOR(GetLastError)();
}

template <class T, class Combine>
int inclusive_scan(PrimitiveCall& call, const T* input, T* output, int size, Combine combine) {
  return queue_loop(call, [=] POLYGPU_DEVICE {
    T total = input[0];
    output[0] = total;
    for (int i = 1; i < size; ++i) {
      total = combine(total, input[i]);
      output[i] = total;
    }
  });
}

template <class T, class Combine>
int exclusive_scan(PrimitiveCall& call, const T* input, T* output, int size, const T* first,
                   Combine combine) {
  return queue_loop(call, [=] POLYGPU_DEVICE {
    T total = *first;
    for (int i = 0; i < size; ++i) {
      const T next = combine(total, input[i]);
      output[i] = total;
      total = next;
    }
  });
}

/// Merges each two neighbouring runs of `length` records.
template <class Key, class Value, class Less>
POLYGPU_DEVICE void merge_neighbours(Records<Key, Value> from, Records<Key, Value> to, std::size_t size,
                                     std::size_t length, const Less& less) {
  for (std::size_t first = 0; first < size; first += 2 * length) {
    const std::size_t middle = first + length < size ? first + length : size;
    const std::size_t end = middle + length < size ? middle + length : size;
    for (std::size_t place = first, left = first, right = middle; place < end; ++place) {
      const bool takes_right = right < end && (left == middle || less(from.keys[right], from.keys[left]));
      const std::size_t source = takes_right ? right++ : left++;
      to.keys[place] = from.keys[source];
      if constexpr (has_values<Value>) to.values[place] = from.values[source];
    }
  }
}

/// Afterwards `records` names the memory that holds the result.
template <class Key, class Value, class Less>
int merge_sort(PrimitiveCall& call, Records<Key, Value>& records, Records<Key, Value> spare, int size,
               Less less) {
  const auto count = static_cast<std::size_t>(size);
  for (std::size_t length = 1; length < count && call.scratch != nullptr; length *= 2) {
    const Records<Key, Value> from = records;
    const int status =
        queue_loop(call, [=] POLYGPU_DEVICE { merge_neighbours(from, spare, count, length, less); });
    if (status != POLYGPU_VENDOR(Success)) return status;
    records = spare;
    spare = from;
  }
  return POLYGPU_VENDOR(Success);
}

/// Callers leave the keys' other bits zero, so whole keys give the same order.
template <bool is_descending, class Key, class Value>
int radix_sort(PrimitiveCall& call, Records<Key, Value>& records, Records<Key, Value> spare, int size,
               int /*bits*/) {
  return merge_sort(call, records, spare, size, RadixOrder<is_descending>{});
}

template <class T, class Predicate>
int select(PrimitiveCall& call, const T* input, T* output, std::size_t* count, int size,
           Predicate predicate) {
  return queue_loop(call, [=] POLYGPU_DEVICE {
    std::size_t kept = 0;
    for (int i = 0; i < size; ++i) {
      if (predicate(input[i])) output[kept++] = input[i];
    }
    *count = kept;
  });
}

template <class T>
int unique(PrimitiveCall& call, const T* input, T* output, std::size_t* count, int size) {
  return queue_loop(call, [=] POLYGPU_DEVICE {
    std::size_t kept = 0;
    for (int i = 0; i < size; ++i) {
      if (i == 0 || !(input[i - 1] == input[i])) output[kept++] = input[i];
    }
    *count = kept;
  });
}

template <class Key, class Value, class Combine>
int reduce_by_key(PrimitiveCall& call, Records<const Key, const Value> input, Records<Key, Value> output,
                  std::size_t* count, int size, Combine combine) {
  return queue_loop(call, [=] POLYGPU_DEVICE {
    std::size_t runs = 0;
    for (int i = 0; i < size; ++runs) {
      output.keys[runs] = input.keys[i];
      Value total = input.values[i];
      for (++i; i < size && input.keys[i - 1] == input.keys[i]; ++i) total = combine(total, input.values[i]);
      output.values[runs] = total;
    }
    *count = runs;
  });
}

}  // namespace polygpu::detail::primitives
