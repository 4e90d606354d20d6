#pragma once

#include <cstdint>

namespace polygpu {

enum class Reduction : std::uint8_t {
  sum,
  product,
  min,
  max,
  average,  ///< Of integers: their sum, divided and rounded toward zero.
};

}  // namespace polygpu
