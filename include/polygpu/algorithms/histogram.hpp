#pragma once

#include <polygpu/algorithms/detail/operands.hpp>
#include <polygpu/copy.hpp>
#include <polygpu/error.hpp>
#include <polygpu/kernel/detail/elements.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

namespace polygpu {

/// Bins of equal width from `low` up to, but not including, `high`, for histogram(). Other values, and NaN,
/// are in no bin. Integers are binned exactly. A float within rounding of an inner edge may be on either
/// side.
template <class T>
class EvenBins {
 public:
  /// Throws unless `low` is below `high` and there are from 1 to 2^32 - 1 bins. For integers, the range times
  /// the number of bins must be below 2^64.
  EvenBins(T low, T high, std::size_t count)
      : low_(low), high_(high), count_(static_cast<std::uint32_t>(count)) {
    if (!(low < high)) refuse("the low end must be below the high end");
    if (count == 0 || count != count_) refuse("there must be from 1 to 2^32 - 1 bins");
    if constexpr (std::is_integral_v<T>) {
      scale_ = distance_to(high);
      if (scale_ > UINT64_MAX / count) refuse("the range times the number of bins must be below 2^64");
    } else {
      scale_ = static_cast<T>(count) / (high - low);
      if (!std::isnormal(scale_)) refuse("the range is too wide or too narrow for its type");
    }
  }

  [[nodiscard]] POLYGPU_HOST_DEVICE std::size_t size() const noexcept { return count_; }

  /// The value's bin, or size() if it has none.
  POLYGPU_HOST_DEVICE std::uint32_t operator()(T value) const noexcept {
    if (!(value >= low_ && value < high_)) return count_;
    if constexpr (std::is_integral_v<T>) {
      const std::uint64_t distance = distance_to(value);
      return static_cast<std::uint32_t>(scale_ == count_ ? distance : distance * count_ / scale_);
    } else {
      const T place = (value - low_) * scale_;
      return place < static_cast<T>(count_) ? static_cast<std::uint32_t>(place) : count_ - 1;
    }
  }

 private:
  [[noreturn]] static void refuse(const std::string& cause) {
    throw Error(ErrorKind::invalid_argument, "EvenBins: " + cause);
  }
  [[nodiscard]] POLYGPU_HOST_DEVICE std::uint64_t distance_to(T value) const noexcept {
    return static_cast<std::uint64_t>(value) - static_cast<std::uint64_t>(low_);
  }

  T low_;
  T high_;
  std::uint32_t count_;
  /// For integers the range, and otherwise the bins in one unit.
  std::conditional_t<std::is_integral_v<T>, std::uint64_t, T> scale_{};
};

namespace detail {

/// Up to so many bins, each block counts in shared memory first.
inline constexpr std::size_t max_shared_bins = 8192;

/// The vendors' 64-bit atomics take this type alone.
using AtomicCount = unsigned long long;

template <class T, class BinOf>
__global__ void __launch_bounds__(sweep_threads)
    count_in_shared_bins(Sweep sweep, const T* input, AtomicCount* counts, unsigned bins, BinOf bin_of) {
  auto* own = dynamic_shared<unsigned>();
  for (unsigned bin = threadIdx.x; bin < bins; bin += sweep_threads) own[bin] = 0;
  __syncthreads();
  const auto count = [&](std::size_t /*index*/, const T& value) {
    const auto bin = static_cast<std::size_t>(bin_of(value));
    if (bin < bins) atomicAdd(own + bin, 1U);
  };
  visit_elements(sweep, count, input);
  __syncthreads();
  for (unsigned bin = threadIdx.x; bin < bins; bin += sweep_threads) {
    if (own[bin] != 0) atomicAdd(counts + bin, AtomicCount{own[bin]});
  }
}

template <class T, class BinOf>
struct CountInBin {
  POLYGPU_DEVICE void operator()(std::size_t index) const {
    const auto bin = static_cast<std::size_t>(bin_of(input[index]));
    if (bin < bins) atomicAdd(counts + bin, AtomicCount{1});
  }

  const T* input;
  AtomicCount* counts;
  std::size_t bins;
  BinOf bin_of;
};

template <class Element, class BinOf>
void require_bins(const ArgumentChecks& /*checks*/, const BinOf& /*bin_of*/, std::size_t /*counts*/) {}
template <class Element, class T>
void require_bins(const ArgumentChecks& checks, const EvenBins<T>& bins, std::size_t counts) {
  constexpr bool loses_nothing = std::is_same_v<std::common_type_t<Element, T>, T> &&
                                 (std::is_signed_v<T> || !std::is_signed_v<Element>);
  static_assert(loses_nothing,
                "the bins' type must be able to hold the elements: write EvenBins<Element>(low, high, bins)");
  if (bins.size() != counts)
    checks.reject("there are " + std::to_string(bins.size()) + " bins but " + std::to_string(counts) +
                  " counts");
}

}  // namespace detail

/// Sets counts[b] to the number of elements for which bin_of(element) is b. Elements in no such bin are left
/// out. The counts are std::size_t, and `bin_of` is EvenBins or a function of your own.
template <detail::OnDevice Input, detail::OnDevice Counts, class BinOf>
void histogram(StreamAt stream, const Input& input, Counts&& counts, const BinOf& bin_of) {
  static_assert(std::is_same_v<detail::ElementOf<Counts>, std::size_t>,
                "the counts must be writable std::size_t");
  using T = detail::ValueOf<const Input>;
  const detail::ArgumentChecks checks("histogram", stream);
  checks.require_apart({"input", input}, {"counts", counts});
  detail::require_bins<T>(checks, bin_of, counts.size());
  const T* values = detail::input_span(stream, input).data();
  auto* totals = reinterpret_cast<detail::AtomicCount*>(detail::output_span(stream, counts).data());
  fill(stream, counts, 0);
  if (counts.size() > detail::max_shared_bins)
    return parallel_for(stream, input.size(),
                        detail::CountInBin<T, BinOf>{values, totals, counts.size(), bin_of});

  constexpr std::size_t blocks_per_unit = 16;
  constexpr std::size_t max_elements_per_block = std::size_t{1} << 31;  // so that no shared count overflows
  detail::Sweep sweep = detail::plan_sweep(stream.stream.device(), blocks_per_unit, input.size(), values);
  sweep.blocks = std::max(sweep.blocks, divide_up(input.size(), max_elements_per_block));
  launch(stream, {sweep.blocks, detail::sweep_threads, counts.size() * sizeof(unsigned)},
         detail::count_in_shared_bins<T, BinOf>, sweep, values, totals, static_cast<unsigned>(counts.size()),
         bin_of);
}

}  // namespace polygpu
