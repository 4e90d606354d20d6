#pragma once

#include <polygpu/annotations.hpp>

namespace polygpu::backend {

/// Deals the rectangles of C out to a kernel's blocks. Blocks that run together get a patch that is about
/// square, so that they share their operands in the L2 cache. The patches wind through C in stripes, there
/// and back.
struct BlockOrder {
  struct Place {
    unsigned row, column;
  };

  unsigned rows, columns;  ///< In rectangles.

  [[nodiscard]] POLYGPU_HOST_DEVICE Place place_of(unsigned block) const {
    constexpr unsigned stripe_rows = 12;
    const unsigned stripe = block / (stripe_rows * columns);
    const unsigned in_stripe = block % (stripe_rows * columns);
    const unsigned first_row = stripe * stripe_rows;
    const unsigned height = rows - first_row < stripe_rows ? rows - first_row : stripe_rows;
    const unsigned along = in_stripe / height;
    return {first_row + in_stripe % height, stripe % 2 == 0 ? along : columns - 1 - along};
  }
};

}  // namespace polygpu::backend
