// The algorithms on 32-bit words, compiled once for all tests, since CUB and rocPRIM are slow to compile.
#pragma once

#include <polygpu/distributed_array.hpp>
#include <polygpu/nd_array.hpp>
#include <polygpu/pending.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace test {

namespace pg = polygpu;

using Word = std::uint32_t;
using Words = std::vector<Word>;

/// Composes two maps x -> a x + b of 16-bit numbers: associative, but not commutative. The upper half is a,
/// which is kept odd, so that no operand is ever forgotten.
struct Compose {
  POLYGPU_HOST_DEVICE Word operator()(Word first, Word second) const {
    const Word factor = second >> 16 | 1;
    return (first >> 16 | 1) * factor << 16 | ((first * factor + second) & 0xffff);
  }
};

struct IsMultipleOfThree {
  POLYGPU_HOST_DEVICE bool operator()(Word word) const { return word % 3 == 0; }
};

/// A value and its index.
using Found = std::pair<Word, std::size_t>;

/// inclusive_scan adds. exclusive_scan and reduce_by_key use Compose, and copy_if and partition
/// IsMultipleOfThree. A word's bin is its remainder by `modulus`.
struct OnSpans {
  using In = pg::DeviceSpan<const Word>;
  using Out = pg::DeviceSpan<Word>;

  [[nodiscard]] pg::Pending<Word> sum(In input) const;
  [[nodiscard]] pg::Pending<std::uint64_t> dot(In one, In other) const;
  [[nodiscard]] Found smallest(In input) const;
  [[nodiscard]] Found largest(In input) const;
  void inclusive_scan(In input, Out output) const;
  void exclusive_scan(In input, Out output, Word first) const;
  void sort(Out keys) const;
  void sort_by_key(Out keys, pg::DeviceSpan<std::size_t> values) const;
  [[nodiscard]] pg::Pending<std::size_t> copy_if(In input, Out output) const;
  [[nodiscard]] pg::Pending<std::size_t> partition(Out elements) const;
  [[nodiscard]] pg::Pending<std::size_t> unique(In input, Out output) const;
  [[nodiscard]] pg::Pending<std::size_t> reduce_by_key(In keys, In values, Out output_keys,
                                                       Out output_values) const;
  void histogram(In input, pg::DeviceSpan<std::size_t> counts, Word modulus) const;
  [[nodiscard]] pg::Pending<std::size_t> gather(In input, In indices, Out output) const;
  [[nodiscard]] pg::Pending<std::size_t> scatter(In input, In indices, Out output) const;
  void fill_uniform(Out output, std::uint64_t seed, Word low, Word high) const;

  pg::Stream stream;
};

/// The same for a DistributedArray and for an NdArray, where `Places` is an array of std::size_t.
template <class Array, class Places>
struct OnArrays {
  static pg::Pending<Word> sum(const Array& input);
  static pg::Pending<std::uint64_t> dot(const Array& one, const Array& other);
  static Found smallest(const Array& input);
  static Found largest(const Array& input);
  static void inclusive_scan(const Array& input, Array& output);
  static void exclusive_scan(const Array& input, Array& output, Word first);
  static void sort(Array& keys);
  static void sort_by_key(Array& keys, Places& values);
  static Array copy_if(const Array& input);
  static std::size_t partition(Array& elements);
  static Array unique(const Array& input);
  static std::pair<Array, Array> reduce_by_key(const Array& keys, const Array& values);
  static std::vector<pg::DeviceBuffer<std::size_t>> histogram(const Array& input, std::size_t bins,
                                                              Word modulus);
  static void gather(const Array& input, const Array& indices, Array& output);
  static void scatter(const Array& input, const Array& indices, Array& output);
  /// Each word goes to the rank that is its remainder.
  static Array migrate(const Array& input, Word modulus);
  static void fill_uniform(Array& output, std::uint64_t seed, Word low, Word high);
};

using OnDistributed = OnArrays<pg::DistributedArray<Word>, pg::DistributedArray<std::size_t>>;
using OnNd = OnArrays<pg::NdArray<Word>, pg::NdArray<std::size_t>>;

}  // namespace test
