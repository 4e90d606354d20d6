#pragma once

#include <cstddef>
#include <cstdint>

namespace polygpu {

/// A one-dimensional array has one column.
struct ArrayShape {
  std::size_t rows = 0;
  std::size_t columns = 1;
  std::size_t halo = 0;  ///< Rows of room before and after each shard, for copies of its neighbours'.

  friend bool operator==(const ArrayShape&, const ArrayShape&) = default;
};

/// What lies beyond the first and the last row.
enum class Boundary : std::uint8_t {
  fixed,     ///< Those halos are left alone. They start as zero bytes.
  periodic,  ///< The other end.
};

}  // namespace polygpu
