#pragma once

#include <polygpu/buffer.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace bench {

/// Uniform in [-1, 1), made on the device, which is far quicker than on the host.
polygpu::DeviceBuffer<float> random_floats(const polygpu::Stream& stream, std::size_t count,
                                           std::uint64_t seed);

std::vector<float> to_host(const polygpu::DeviceBuffer<float>& values);

/// Fills with NaN, which equals nothing, and waits for that.
void spoil(polygpu::DeviceBuffer<float>& values);

/// Whether some value is still as spoiling left it. For checks that compare only a sample.
bool has_nan(std::span<const float> values);

/// Compares on the device, in the order of `one`'s stream.
bool are_equal(const polygpu::DeviceBuffer<float>& one, const polygpu::DeviceBuffer<float>& other);

}  // namespace bench
