// The algorithms' primitives on NVIDIA GPUs, by CUB. See <polygpu/detail/primitive_call.hpp>.
#pragma once

#include <polygpu/detail/primitive_call.hpp>

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cuda/std/functional>

#include <cstddef>

namespace polygpu::detail::primitives {

template <class T>
using Plus = ::cuda::std::plus<>;

inline cudaStream_t stream_of(const PrimitiveCall& call) {
  return static_cast<cudaStream_t>(call.native_stream);
}

template <class T, class Combine>
int inclusive_scan(PrimitiveCall& call, const T* input, T* output, int size, Combine combine) {
  return cub::DeviceScan::InclusiveScan(call.scratch, call.scratch_bytes, input, output, combine, size,
                                        stream_of(call));
}

template <class T, class Combine>
int exclusive_scan(PrimitiveCall& call, const T* input, T* output, int size, const T* first,
                   Combine combine) {
  return cub::DeviceScan::ExclusiveScan(call.scratch, call.scratch_bytes, input, output, combine,
                                        cub::FutureValue<T>(const_cast<T*>(first)), size, stream_of(call));
}

/// Afterwards `records` names the memory that holds the result.
template <bool is_descending, class Key, class Value>
int radix_sort(PrimitiveCall& call, Records<Key, Value>& records, Records<Key, Value> spare, int size,
               int bits) {
  using Sort = cub::DeviceRadixSort;
  cub::DoubleBuffer<Key> keys(records.keys, spare.keys);
  cub::DoubleBuffer<Value> values(records.values, spare.values);
  auto& [scratch, bytes, native_stream] = call;
  cudaError_t status = cudaSuccess;
  if constexpr (has_values<Value> && is_descending) {
    status = Sort::SortPairsDescending(scratch, bytes, keys, values, size, 0, bits, stream_of(call));
  } else if constexpr (has_values<Value>) {
    status = Sort::SortPairs(scratch, bytes, keys, values, size, 0, bits, stream_of(call));
  } else if constexpr (is_descending) {
    status = Sort::SortKeysDescending(scratch, bytes, keys, size, 0, bits, stream_of(call));
  } else {
    status = Sort::SortKeys(scratch, bytes, keys, size, 0, bits, stream_of(call));
  }
  records = {keys.Current(), values.Current()};
  return status;
}

template <class Key, class Value, class Less>
int merge_sort(PrimitiveCall& call, Records<Key, Value>& records, Records<Key, Value> /*spare*/, int size,
               Less less) {
  using Sort = cub::DeviceMergeSort;
  if constexpr (has_values<Value>) {
    return Sort::StableSortPairs(call.scratch, call.scratch_bytes, records.keys, records.values, size, less,
                                 stream_of(call));
  } else {
    return Sort::StableSortKeys(call.scratch, call.scratch_bytes, records.keys, size, less, stream_of(call));
  }
}

template <class T, class Predicate>
int select(PrimitiveCall& call, const T* input, T* output, std::size_t* count, int size,
           Predicate predicate) {
  return cub::DeviceSelect::If(call.scratch, call.scratch_bytes, input, output, count, size, predicate,
                               stream_of(call));
}

template <class T>
int unique(PrimitiveCall& call, const T* input, T* output, std::size_t* count, int size) {
  return cub::DeviceSelect::Unique(call.scratch, call.scratch_bytes, input, output, count, size,
                                   stream_of(call));
}

template <class Key, class Value, class Combine>
int reduce_by_key(PrimitiveCall& call, Records<const Key, const Value> input, Records<Key, Value> output,
                  std::size_t* count, int size, Combine combine) {
  return cub::DeviceReduce::ReduceByKey(call.scratch, call.scratch_bytes, input.keys, output.keys,
                                        input.values, output.values, count, combine, size, stream_of(call));
}

}  // namespace polygpu::detail::primitives
