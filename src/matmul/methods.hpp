// The short timing by which choose_method() decides between kernels.
#pragma once

#include <chrono>
#include <span>
#include <vector>

#include "matmul/device_product.hpp"

namespace polygpu::detail {

using Seconds = std::chrono::duration<double>;

/// The best of a few runs of each method, on random matrices with a square C.
std::vector<Seconds> time_methods(Device device, Scalar input, std::span<const Method> methods,
                                  std::size_t side, std::size_t depth);

/// The place of the least time. A later one must be clearly less than an earlier one, so that noise does not
/// change the choice, and with it a result's last bits, from one run to the next.
std::size_t clearly_quickest(std::span<const Seconds> times);

}  // namespace polygpu::detail
