// How for_each_point() covers the shards with launches. Nothing here touches a device.
#pragma once

#include <polygpu/detail/grid.hpp>
#include <polygpu/launch_shape.hpp>

#include <compare>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace polygpu::detail {

inline constexpr unsigned point_block_threads = 256;

enum class Domain : std::uint8_t { points, fixed_boundary };

/// All that a plan depends on, besides the grid.
struct PointWork {
  Domain domain = Domain::points;
  Coordinates tile{};  ///< The extents of what one thread takes.
  bool is_stencil = false;
  /// How far the kernel reads into halos that are still on their way. Only the points that read none can
  /// start.
  Coordinates awaited_halos{};

  friend auto operator<=>(const PointWork&, const PointWork&) = default;
};

struct PointLaunch {
  std::size_t place;
  Box box;  ///< Counted from the shard's first point.
  LaunchShape shape;
  bool is_packed;           ///< Its tiles start at multiples of their width.
  bool needs_halos;         ///< It must wait for the messages.
  std::size_t first_block;  ///< How many blocks the place's earlier launches have.
};

struct PointPlan {
  /// For the ranks from `first_rank` on, which are at the places from 0 on.
  PointPlan(const Grid& grid, std::size_t first_rank, std::size_t places, const PointWork& work);

  std::vector<PointLaunch> launches;
  std::vector<std::size_t> blocks;  ///< For each place, in all its launches.
};

}  // namespace polygpu::detail
