#include <polygpu/detail/point_launches.hpp>

#include <algorithm>
#include <bit>

namespace polygpu::detail {
namespace {

// What every vendor allows.
constexpr std::int64_t max_threads_in_x = std::int64_t{1} << 28;
constexpr std::int64_t max_blocks_in_y_or_z = 65535;
constexpr std::size_t max_block_depth = 64;

Axes<std::size_t> tiles_of(const Box& box, const Coordinates& tile) {
  Axes<std::size_t> tiles{};
  for (std::size_t slot = 0; slot < max_axes; ++slot)
    tiles[slot] =
        divide_up(static_cast<std::size_t>(box.extents()[slot]), static_cast<std::size_t>(tile[slot]));
  return tiles;
}

/// x runs along the last axis, y along the one before, and z along the first two together.
Extent threads_of(const Box& box, const Coordinates& tile) {
  const Axes<std::size_t> tiles = tiles_of(box, tile);
  return {tiles[3], tiles[2], tiles[1] * tiles[0]};
}

/// Long runs of memory are the quickest. But a stencil's tiles reach through planes and not rows, so there a
/// block takes several rows, whose threads find their neighbours in the cache. What a short axis leaves goes
/// to the others.
Extent block_for(const Extent& threads, bool is_stencil) {
  constexpr std::size_t stencil_block_width = 32;
  const auto fitted = [](std::size_t needed, std::size_t most) {
    return std::min(std::bit_ceil(needed), most);
  };
  Extent block{fitted(threads.x, is_stencil && threads.z > 1 ? stencil_block_width : point_block_threads)};
  block.y = fitted(threads.y, point_block_threads / block.x);
  block.z = fitted(threads.z, std::min(max_block_depth, point_block_threads / (block.x * block.y)));
  block.x = fitted(threads.x, point_block_threads / (block.y * block.z));
  return block;
}

/// The largest box that one launch of such blocks can cover.
Coordinates max_launch_extents(const Box& box, const Coordinates& tile, const Extent& block) {
  const std::int64_t deep = max_blocks_in_y_or_z * static_cast<std::int64_t>(block.z);
  const std::int64_t second = std::min(deep, static_cast<std::int64_t>(tiles_of(box, tile)[1]));
  return {deep / second * tile[0], second * tile[1],
          max_blocks_in_y_or_z * static_cast<std::int64_t>(block.y) * tile[2], max_threads_in_x * tile[3]};
}

/// Peels whole tiles off each side of `box`, until what is left reads no awaited halo. Returns the peel.
std::vector<Box> peel_shell(Box& box, const PointWork& work) {
  std::vector<Box> shell;
  for (std::size_t slot = 0; slot < max_axes; ++slot) {
    const std::int64_t halo = work.awaited_halos[slot];
    const std::int64_t tile = work.tile[slot];
    const std::int64_t extent = box.end[slot];
    if (halo == 0) continue;
    Box before = box;
    Box after = box;
    box.begin[slot] = before.end[slot] = std::min(extent, (halo + tile - 1) / tile * tile);
    box.end[slot] = after.begin[slot] = std::max(box.begin[slot], (extent - halo) / tile * tile);
    shell.insert(shell.end(), {before, after});
  }
  return shell;
}

}  // namespace

PointPlan::PointPlan(const Grid& grid, std::size_t first_rank, std::size_t places, const PointWork& work)
    : blocks(places) {
  const bool is_packed = grid.is_packed() && work.domain == Domain::points;
  for (std::size_t place = 0; place < places; ++place) {
    const auto cover = [&](const Box& box, bool needs_halos) {
      if (box.empty()) return;
      const Extent block = block_for(threads_of(box, work.tile), work.is_stencil);
      for (const Box& part : box.split(max_launch_extents(box, work.tile, block))) {
        const Extent threads = threads_of(part, work.tile);
        const Extent needed{divide_up(threads.x, block.x), divide_up(threads.y, block.y),
                            divide_up(threads.z, block.z)};
        launches.push_back({place, part, {needed, block}, is_packed, needs_halos, blocks[place]});
        blocks[place] += needed.x * needed.y * needed.z;
      }
    };
    if (work.domain == Domain::fixed_boundary) {
      for (const Box& face : grid.fixed_boundary_of(first_rank + place)) cover(face, false);
      continue;
    }
    Box interior{{}, grid.box_of(first_rank + place).extents()};
    for (const Box& side : peel_shell(interior, work)) cover(side, true);
    cover(interior, false);
  }
}

}  // namespace polygpu::detail
