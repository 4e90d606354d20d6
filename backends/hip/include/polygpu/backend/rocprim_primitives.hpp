// The algorithms' primitives on AMD GPUs, by rocPRIM. See <polygpu/detail/primitive_call.hpp>.
#pragma once

#include <polygpu/backend/runtime.hpp>
#include <polygpu/detail/primitive_call.hpp>

#if !__has_include(<rocprim/rocprim.hpp>)
#error "<polygpu/algorithms.hpp> needs rocPRIM: install librocprim-dev, or rocprim-dev from AMD's packages."
#endif

#include <cstring>
// It calls memset, and so must come after that.
#include <rocprim/rocprim.hpp>

#include <cstddef>
#include <type_traits>

namespace polygpu::detail::primitives {

template <class T>
using Plus = rocprim::plus<T>;

inline hipStream_t stream_of(const PrimitiveCall& call) {
  return static_cast<hipStream_t>(call.native_stream);
}

template <class T, class Combine>
int inclusive_scan(PrimitiveCall& call, const T* input, T* output, int size, Combine combine) {
  return rocprim::inclusive_scan(call.scratch, call.scratch_bytes, input, output, size, combine,
                                 stream_of(call));
}

template <class T, class Combine>
int exclusive_scan(PrimitiveCall& call, const T* input, T* output, int size, const T* first,
                   Combine combine) {
  return rocprim::exclusive_scan(call.scratch, call.scratch_bytes, input, output,
                                 rocprim::future_value<T>(const_cast<T*>(first)), size, combine,
                                 stream_of(call));
}

/// Afterwards `records` names the memory that holds the result.
template <bool is_descending, class Key, class Value>
int radix_sort(PrimitiveCall& call, Records<Key, Value>& records, Records<Key, Value> spare, int size,
               int bits) {
  rocprim::double_buffer<Key> keys(records.keys, spare.keys);
  rocprim::double_buffer<Value> values(records.values, spare.values);
  auto& [scratch, bytes, native_stream] = call;
  const auto count = static_cast<unsigned>(size);
  hipError_t status = hipSuccess;
  if constexpr (has_values<Value> && is_descending) {
    status = rocprim::radix_sort_pairs_desc(scratch, bytes, keys, values, count, 0, bits, stream_of(call));
  } else if constexpr (has_values<Value>) {
    status = rocprim::radix_sort_pairs(scratch, bytes, keys, values, count, 0, bits, stream_of(call));
  } else if constexpr (is_descending) {
    status = rocprim::radix_sort_keys_desc(scratch, bytes, keys, count, 0, bits, stream_of(call));
  } else {
    status = rocprim::radix_sort_keys(scratch, bytes, keys, count, 0, bits, stream_of(call));
  }
  records = {keys.current(), values.current()};
  return status;
}

/// Afterwards `records` names the memory that holds the result.
template <class Key, class Value, class Less>
int merge_sort(PrimitiveCall& call, Records<Key, Value>& records, Records<Key, Value> spare, int size,
               Less less) {
  const Records<Key, Value> input = records;
  if (call.scratch != nullptr) records = spare;
  if constexpr (has_values<Value>) {
    return rocprim::merge_sort(call.scratch, call.scratch_bytes, input.keys, spare.keys, input.values,
                               spare.values, size, less, stream_of(call));
  } else {
    // ROCm 5 has no tuning for keys of 3, 5, 6 or 7 bytes.
    constexpr bool lacks_tuning = HIP_VERSION_MAJOR == 5 && sizeof(Key) < 8 && 4 % sizeof(Key) != 0;
    using Tuning = std::conditional_t<lacks_tuning, rocprim::merge_sort_config<512>, rocprim::default_config>;
    return rocprim::merge_sort<Tuning>(call.scratch, call.scratch_bytes, input.keys, spare.keys, size, less,
                                       stream_of(call));
  }
}

template <class T, class Predicate>
int select(PrimitiveCall& call, const T* input, T* output, std::size_t* count, int size,
           Predicate predicate) {
  return rocprim::select(call.scratch, call.scratch_bytes, input, output, count, size, predicate,
                         stream_of(call));
}

template <class T>
int unique(PrimitiveCall& call, const T* input, T* output, std::size_t* count, int size) {
  return rocprim::unique(call.scratch, call.scratch_bytes, input, output, count, size, rocprim::equal_to<T>(),
                         stream_of(call));
}

template <class Key, class Value, class Combine>
int reduce_by_key(PrimitiveCall& call, Records<const Key, const Value> input, Records<Key, Value> output,
                  std::size_t* count, int size, Combine combine) {
  return rocprim::reduce_by_key(call.scratch, call.scratch_bytes, input.keys, input.values, size, output.keys,
                                output.values, count, combine, rocprim::equal_to<Key>(), stream_of(call));
}

}  // namespace polygpu::detail::primitives
