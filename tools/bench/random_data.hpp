#pragma once

#include <polygpu/buffer.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace bench {

/// Uniform in [-1, 1), made on the device, which is far quicker than on the host.
polygpu::DeviceBuffer<float> random_floats(const polygpu::Stream& stream, std::size_t count,
                                           std::uint64_t seed);

std::vector<float> to_host(const polygpu::DeviceBuffer<float>& values);

/// Compares on the device, in the order of `one`'s stream.
bool are_equal(const polygpu::DeviceBuffer<float>& one, const polygpu::DeviceBuffer<float>& other);

}  // namespace bench
