#include "random_data.hpp"

#include <polygpu/copy.hpp>
#include <polygpu/kernel.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace bench {

namespace pg = polygpu;

pg::DeviceBuffer<float> random_floats(const pg::Stream& stream, std::size_t count, std::uint64_t seed) {
  pg::DeviceBuffer<float> values(stream, count);
  pg::parallel_for(stream, count, [seed, out = values.span()] POLYGPU_DEVICE(std::size_t i) {
    // SplitMix64, with a stretch of 2^40 counters for each seed.
    std::uint64_t bits = (i + (seed << 40)) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    out[i] = static_cast<float>(static_cast<std::int32_t>(bits >> 32)) * 0x1p-31F;
  });
  stream.synchronize();
  return values;
}

std::vector<float> to_host(const pg::DeviceBuffer<float>& values) {
  std::vector<float> host(values.size());
  pg::copy(values.stream(), values, host);
  return host;
}

void spoil(pg::DeviceBuffer<float>& values) {
  pg::fill(values.stream(), values, NAN);
  values.stream().synchronize();
}

bool has_nan(std::span<const float> values) {
  return std::ranges::any_of(values, [](float value) { return std::isnan(value); });
}

bool are_equal(const pg::DeviceBuffer<float>& one, const pg::DeviceBuffer<float>& other) {
  const pg::Stream& stream = one.stream();
  pg::DeviceBuffer<int> differs(stream, 1);
  pg::fill(stream, differs, 0);
  pg::parallel_for(stream, one.size(),
                   [left = one.span(), right = other.used_on(stream), flag = differs.span()]
                   POLYGPU_DEVICE(std::size_t i) {
                     if (left[i] != right[i]) atomicExch(flag.data(), 1);
                   });
  std::array<int, 1> on_host{};
  pg::copy(stream, differs, on_host);
  return on_host[0] == 0;
}

}  // namespace bench
