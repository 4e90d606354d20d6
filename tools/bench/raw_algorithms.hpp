// CUB's algorithms as a program would call them by hand. Elsewhere than on NVIDIA GPUs, the row is skipped.
#pragma once

#include <polygpu/buffer.hpp>

#include <cstddef>
#include <cstdint>

#include "measure.hpp"

namespace bench::raw {

using Key = std::uint32_t;
inline constexpr std::size_t histogram_bins = 256;

/// Each of these makes its scratch memory, and returns work that queues the algorithm and waits for the
/// stream.
Work sum(const polygpu::DeviceBuffer<float>& input, float* total);
Work inclusive_scan(const polygpu::DeviceBuffer<Key>& input, Key* output);
/// In place, as the result of an even number of passes is.
Work sort(polygpu::DeviceBuffer<Key>& keys);
Work select_odd(const polygpu::DeviceBuffer<Key>& input, Key* output, std::size_t* count);
/// Of values from -1 to 1.
Work histogram(const polygpu::DeviceBuffer<float>& input, unsigned* counts);

}  // namespace bench::raw
