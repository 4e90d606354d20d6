// How a product is cut into blocks that fit host memory. Nothing here touches a device or a file.
//
// The order is: for each column of blocks, for each row, along the depth. So a block of B that has the whole
// depth is read once, while the rows of A pass by.
#pragma once

#include <polygpu/matrix.hpp>
#include <polygpu/share.hpp>

#include <cstddef>

#include "matmul/tile_plan.hpp"

namespace polygpu::detail {

struct BlockProblem {
  TileShape size;  ///< C is not empty.
  std::size_t input_bytes, output_bytes;
  Layout a_layout, b_layout;
  std::size_t limit_bytes;  ///< Room for two elements of each matrix, at least.
  /// For the sake of overlap, C is cut into a few blocks if each gets so many rows.
  std::size_t least_rows_of_overlap;
};

/// One product of a block of A and a block of B, added to a block of C. Blocks take turns in an operand's
/// slots.
struct BlockStep {
  Range rows, columns, depth;
  Step::Tile a, b, c;
  bool completes_c;
};

/// A plain value that does not change once it is made.
class BlockPlan {
 public:
  /// The plan that reads the least of those that fit.
  explicit BlockPlan(const BlockProblem& problem);

  [[nodiscard]] std::size_t steps() const noexcept { return counts_.rows * counts_.columns * counts_.depth; }
  [[nodiscard]] BlockStep step(std::size_t index) const noexcept;

  /// An operand has a second slot if it has a second block, which is read or written during a product.
  [[nodiscard]] TilePlan::Ring a_ring() const noexcept;
  [[nodiscard]] TilePlan::Ring b_ring() const noexcept;
  [[nodiscard]] TilePlan::Ring c_ring() const noexcept;
  [[nodiscard]] std::size_t bytes() const noexcept;

 private:
  [[nodiscard]] TileShape block() const noexcept;
  [[nodiscard]] std::size_t a_reads() const noexcept;
  [[nodiscard]] std::size_t b_reads() const noexcept;
  [[nodiscard]] double cost() const noexcept;

  BlockProblem problem_;
  TileShape counts_{};  ///< How many blocks each side is cut into.
};

}  // namespace polygpu::detail
