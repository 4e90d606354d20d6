// The short timings that decide between kernels.
#pragma once

#include <chrono>
#include <span>
#include <vector>

#include "matmul/device_product.hpp"

namespace polygpu::detail {

using Seconds = std::chrono::duration<double>;

/// The typical time of each method in a few runs, on random matrices with a square C.
std::vector<Seconds> time_methods(Device device, Scalar input, std::span<const Method> methods,
                                  std::size_t side, std::size_t depth);

/// The place of the least time. A later one must be clearly less than an earlier one, so that noise does not
/// change the choice, and with it a result's last bits, from one run to the next.
std::size_t clearly_quickest(std::span<const Seconds> times);

/// For Method::algorithm, where has_blas_epilogues(). The library's proposals are timed once for each device
/// and each shape, and the result lasts. It is null if there is none.
const backend::BlasAlgorithm* quickest_algorithm(Device device, const DeviceProduct& product);

}  // namespace polygpu::detail
