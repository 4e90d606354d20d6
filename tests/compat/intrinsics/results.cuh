// Where a kernel puts what each intrinsic gives.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdint>
#include <type_traits>

#include "record.hpp"

namespace intrinsics {

inline constexpr int most_rows = 1400;

struct Table {
  int row_count;
  Heading headings[most_rows];
  std::uint64_t results[most_rows][sample_count];
};

inline constexpr int block_size = 64;
inline constexpr int scratch_words = 8;

/// Each program has its own. It starts a thread for each sample, which may use scratch_words of `words`.
void launch_trials(const Sample* samples, Table* table, unsigned* words);

template <class T>
__device__ T from_bits(std::uint64_t bits) {
  T value;
  memcpy(static_cast<void*>(&value), &bits, sizeof value);
  return value;
}

/// One thread's column of the table. All threads put the same expressions, and the first also writes the
/// headings.
class Column {
 public:
  __device__ Column(Table* table, int sample) : table_(table), sample_(sample) {}

  /// Tells apart the expressions that are tried on several types.
  __device__ void set_prefix(const char* prefix) { prefix_ = prefix; }

  template <class T>
  __device__ void put(const char* expression, const T& result, double ulps = 0, double absolute = 0) {
    static_assert(sizeof result <= sizeof(std::uint64_t));
    std::uint64_t bits = 0;
    memcpy(&bits, static_cast<const void*>(&result), sizeof result);
    constexpr bool is_half = std::is_same_v<T, __half> || std::is_same_v<T, __half2>;
    constexpr Format format = std::is_same_v<T, double>  ? double_format
                              : std::is_same_v<T, float> ? float_format
                              : is_half                  ? half_format
                                                         : bfloat16_format;
    put_bits(expression, bits, {ulps, absolute}, format);
  }

 private:
  __attribute__((noinline)) __device__ void put_bits(const char* expression, std::uint64_t bits, Bound bound,
                                                     Format format) {
    const int row = row_count_++;
    if (sample_ == 0) table_->row_count = row_count_;
    if (row >= most_rows) return;
    table_->results[row][sample_] = bits;
    if (sample_ != 0) return;
    Heading& heading = table_->headings[row];
    heading.bound = bound;
    heading.format = format;
    std::size_t length = 0;
    const char* const parts[] = {prefix_, expression};
    for (const char* part : parts) {
      while (*part != 0 && length + 1 < sizeof heading.expression) heading.expression[length++] = *part++;
    }
    heading.expression[length] = 0;
  }

  Table* table_;
  int sample_;
  int row_count_ = 0;
  const char* prefix_ = "";
};

/// For results whose NaNs have no promised bits.
template <class Real>
__device__ Real with_one_nan(Real x) {
  return isnan(x) ? from_bits<Real>(~std::uint64_t{0}) : x;
}

template <class Real>
__device__ bool is_between(Real x, double least, double most) {
  return x >= least && x <= most;
}

/// Stands in for the arguments for which CUDA promises nothing.
template <class Real>
__device__ Real only_if(bool is_promised, Real x) {
  return is_promised ? x : 1;
}

}  // namespace intrinsics

// Each adds a row to a Column named `column`.
#define POLYGPU_TEXT(...) #__VA_ARGS__
#define SAME_BITS(...) column.put(POLYGPU_TEXT(__VA_ARGS__), (__VA_ARGS__))
#define SAME_VALUE(...) column.put(POLYGPU_TEXT(__VA_ARGS__), with_one_nan(__VA_ARGS__))
#define WITHIN_ULPS(ulps, ...) column.put(POLYGPU_TEXT(__VA_ARGS__), (__VA_ARGS__), ulps)
#define WITHIN_EITHER(ulps, absolute, ...) \
  column.put(POLYGPU_TEXT(__VA_ARGS__), (__VA_ARGS__), ulps, absolute)

#define IN_ALL_DIRECTIONS(row, name, ...) \
  row(name##_rn(__VA_ARGS__));            \
  row(name##_rz(__VA_ARGS__));            \
  row(name##_rd(__VA_ARGS__));            \
  row(name##_ru(__VA_ARGS__))
