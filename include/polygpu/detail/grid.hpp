// How an NdArray is cut into blocks, and how each lies in memory. Nothing here touches a device, or knows the
// element type: all distances count elements.
#pragma once

#include <polygpu/array_shape.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace polygpu::detail {

/// Every array is handled as if it had four axes. One with fewer takes the last slots.
inline constexpr int max_axes = 4;
inline constexpr std::size_t last_slot = max_axes - 1;

template <class T>
using Axes = std::array<T, max_axes>;
using Coordinates = Axes<std::int64_t>;

/// The points from `begin` up to, but not including, `end`.
struct Box {
  Coordinates begin{};
  Coordinates end{};

  [[nodiscard]] Coordinates extents() const noexcept;
  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  /// The same points, counted from `origin`.
  [[nodiscard]] Box relative_to(const Coordinates& origin) const noexcept;
  [[nodiscard]] Box intersection(const Box& other) const noexcept;
  /// Cuts it into boxes of at most these extents.
  [[nodiscard]] std::vector<Box> split(const Coordinates& most) const;
};

/// Where the points of a box are in some memory.
struct Placement {
  /// Without gaps, and with the last axis fastest or else the first.
  static Placement dense(const Coordinates& extents, bool is_last_axis_fastest = true) noexcept;
  /// The placement of a box that starts at that point of this one.
  [[nodiscard]] Placement at(const Coordinates& point) const noexcept;

  std::int64_t offset = 0;
  Coordinates strides{};
};

/// A copy of a box from one rank's memory to another's, or to its own.
struct BoxMove {
  std::size_t from_rank, to_rank;
  Coordinates extents;
  Placement source, destination;

  [[nodiscard]] std::size_t size() const noexcept { return Box{{}, extents}.size(); }
};

/// NdShape without its number of dimensions as a type.
struct GridShape {
  /// Throws if the array has no such axis.
  [[nodiscard]] std::size_t slot_of(int axis) const;
  [[nodiscard]] std::size_t size() const noexcept {
    return extents[0] * extents[1] * extents[2] * extents[3];
  }
  /// "4 x 5 x 6"
  [[nodiscard]] std::string describe_extents() const;

  int dimensions = 1;
  Axes<std::size_t> extents{1, 1, 1, 1};
  Axes<std::size_t> halos{};
  Axes<Boundary> boundaries{};
  Axes<bool> is_cut{};
  std::optional<Axes<std::size_t>> blocks{};  ///< Where the user has chosen them.
};

/// How to read beyond one end of a block: coordinate c stands for `shift + scale * c` of some block.
struct Reflection {
  std::int64_t shift = 0;
  std::int64_t scale = 1;
};

/// Where the true owners of a block's halo points keep them.
struct Surroundings {
  /// A direction is a number in base 3 with a digit for each slot: 0 before the block, 1 within it, 2 after
  /// it.
  static constexpr std::size_t directions = 81;
  static constexpr std::size_t centre = directions / 2;

  Axes<Reflection> before{};
  Axes<Reflection> after{};
  std::array<std::size_t, directions> ranks{};
};

/// An array's blocks, one for each rank, numbered with the last axis fastest. All have the same strides, so
/// that a kernel can step from one into the next. It does not change once it is made.
class Grid {
 public:
  /// A kernel may move so many elements of the last axis with one access, where is_packed().
  static constexpr std::int64_t max_pack_width = 4;

  /// Throws if the shape is past a limit, or cannot be cut for so many ranks.
  Grid(const GridShape& shape, std::size_t ranks);
  /// One axis without a halo, with so many points on each rank.
  explicit Grid(const std::vector<std::size_t>& sizes);

  [[nodiscard]] const GridShape& shape() const noexcept { return shape_; }
  /// Where each block of a slot starts, and then the extent.
  [[nodiscard]] const std::vector<std::size_t>& cuts(std::size_t slot) const { return cuts_[slot]; }
  [[nodiscard]] bool is_cut_like(const Grid& other) const { return cuts_ == other.cuts_; }
  [[nodiscard]] Box whole() const noexcept;
  [[nodiscard]] Box box_of(std::size_t rank) const;

  /// Of a block's own points in its memory. The halo lies at negative coordinates, and past the extents.
  [[nodiscard]] const Placement& placement() const noexcept { return placement_; }
  [[nodiscard]] bool is_packed() const noexcept { return is_packed_; }
  /// How many elements a rank allocates.
  [[nodiscard]] std::size_t storage_of(std::size_t rank) const;

  [[nodiscard]] Surroundings surroundings_of(std::size_t rank) const;
  /// The moves that fill a rank's halo. None reads what another writes.
  [[nodiscard]] std::vector<BoxMove> halo_moves(std::size_t rank) const;
  /// The parts of a rank's halo that lie beyond a fixed boundary, counted from its block. They overlap at
  /// corners.
  [[nodiscard]] std::vector<Box> fixed_boundary_of(std::size_t rank) const;

 private:
  /// The block that holds what lies beyond one end of another.
  struct Beyond {
    std::size_t block;
    Reflection reflection;
  };

  void lay_out();
  [[nodiscard]] Axes<std::size_t> block_of(std::size_t rank) const;
  [[nodiscard]] std::int64_t extent_of(std::size_t slot, std::size_t block) const;
  [[nodiscard]] Beyond beyond(std::size_t slot, std::size_t block, bool is_after) const;

  GridShape shape_;
  Axes<std::vector<std::size_t>> cuts_;
  Placement placement_;
  bool is_packed_ = false;
};

}  // namespace polygpu::detail
