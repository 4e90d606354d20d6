// Random elements. Element i is the first draw of Random(seed, i), so it does not depend on the device.
#pragma once

#include <polygpu/algorithms/detail/operands.hpp>
#include <polygpu/error.hpp>
#include <polygpu/kernel/parallel_for.hpp>
#include <polygpu/random.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>

namespace polygpu {

namespace detail {

template <class T>
struct DrawUniform {
  DrawUniform(std::uint64_t its_seed, T its_low, T its_high) : seed(its_seed), low(its_low), high(its_high) {
    if (!(low < high) || !std::isfinite(low) || !std::isfinite(high))
      throw Error(ErrorKind::invalid_argument,
                  "fill_uniform: the ends must be finite, and the low one below the high one");
  }

  POLYGPU_DEVICE void operator()(T& element, std::size_t index) const {
    element = Random(seed, index).uniform(low, high);
  }

  std::uint64_t seed;
  T low, high;
};

template <class T>
struct DrawNormal {
  DrawNormal(std::uint64_t its_seed, T its_mean, T its_deviation)
      : seed(its_seed), mean(its_mean), deviation(its_deviation) {
    if (deviation < 0 || !std::isfinite(mean) || !std::isfinite(deviation))
      throw Error(ErrorKind::invalid_argument,
                  "fill_normal: the mean and the deviation must be finite, and the deviation not negative");
  }

  POLYGPU_DEVICE void operator()(T& element, std::size_t index) const {
    element = mean + deviation * Random(seed, index).normal<T>();
  }

  std::uint64_t seed;
  T mean, deviation;
};

template <class T, class Draw>
struct DrawElement {
  POLYGPU_DEVICE void operator()(std::size_t index) const { draw(output[index], index); }

  T* output;
  Draw draw;
};

}  // namespace detail

/// Queues integers, floats or doubles from `low` up to, but not including, `high`.
template <detail::OnDevice Output, class T = detail::ElementOf<Output>>
void fill_uniform(StreamAt stream, Output&& output, std::uint64_t seed, std::type_identity_t<T> low = 0,
                  std::type_identity_t<T> high = 1) {
  parallel_for(stream, output.size(),
               detail::DrawElement<T, detail::DrawUniform<T>>{detail::output_span(stream, output).data(),
                                                              {seed, low, high}});
}

/// Queues floats or doubles from a normal distribution.
template <detail::OnDevice Output, class T = detail::ElementOf<Output>>
void fill_normal(StreamAt stream, Output&& output, std::uint64_t seed, std::type_identity_t<T> mean = 0,
                 std::type_identity_t<T> deviation = 1) {
  parallel_for(stream, output.size(),
               detail::DrawElement<T, detail::DrawNormal<T>>{detail::output_span(stream, output).data(),
                                                             {seed, mean, deviation}});
}

}  // namespace polygpu
