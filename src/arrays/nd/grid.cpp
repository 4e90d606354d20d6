#include <polygpu/detail/grid.hpp>

#include <algorithm>
#include <span>

#include "support/errors.hpp"

namespace polygpu::detail {
namespace {

/// No offset in bytes can then overflow, whatever the halos and the padding add.
constexpr double max_grid_points = 0x1p48;
/// With several axes, kernels count along each in 32 bits. This leaves room for the halo and its mirror
/// image.
constexpr std::size_t max_block_extent = std::size_t{1} << 29;

/// A long row of floats starts a sector of the cache, so that no store fills half of one. Whole cache lines
/// would cost more in gaps than they save. Shorter rows can still be read in packs, and the shortest are not
/// padded.
constexpr std::int64_t long_row = 64;
constexpr std::int64_t long_row_alignment = 8;
constexpr std::int64_t packed_row = 16;

std::string describe_axes(const Axes<std::size_t>& values, int dimensions) {
  return text::join(std::span(values).last(static_cast<std::size_t>(dimensions)), " x ");
}

std::int64_t rounded_up(std::int64_t value, std::int64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

/// The fewest points that a block must have along an axis, for all of a halo to come from one block.
std::size_t least_extent(const GridShape& shape, std::size_t slot) {
  return shape.halos[slot] + (shape.boundaries[slot] == Boundary::mirrored ? 1 : 0);
}

void check_grid_shape(const GridShape& shape) {
  double points = 1;
  for (std::size_t slot = 0; slot < max_axes; ++slot)
    points *=
        std::max(1.0, static_cast<double>(shape.extents[slot])) + 2 * static_cast<double>(shape.halos[slot]);
  if (points > max_grid_points) {
    reject("an array of ", shape.describe_extents(), " with a halo of ",
           describe_axes(shape.halos, shape.dimensions), " is past the limit of 2^48 points");
  }
  for (int axis = 0; axis < shape.dimensions; ++axis) {
    const std::size_t slot = shape.slot_of(axis);
    if (shape.size() != 0 && shape.halos[slot] != 0 && shape.extents[slot] < least_extent(shape, slot)) {
      reject("axis ", axis, " has ", shape.extents[slot], " points, but its halo of ", shape.halos[slot],
             " needs ", least_extent(shape, slot));
    }
  }
}

/// Gives each prime factor, the largest first, to the axis whose blocks are the longest so far.
Axes<std::size_t> choose_blocks(const GridShape& shape, std::size_t ranks) {
  std::vector<std::size_t> factors;
  for (std::size_t factor = 2, rest = ranks; rest > 1; ++factor) {
    for (; rest % factor == 0; rest /= factor) factors.insert(factors.begin(), factor);
  }
  if (!factors.empty() && std::ranges::count(shape.is_cut, true) == 0)
    reject("an array on ", ranks, " devices must be cut along at least one axis");
  Axes<std::size_t> blocks{1, 1, 1, 1};
  for (const std::size_t factor : factors) {
    const auto length = [&](std::size_t slot) {
      return shape.is_cut[slot] ? static_cast<double>(shape.extents[slot]) / static_cast<double>(blocks[slot])
                                : -1;
    };
    blocks[std::ranges::max(Axes<std::size_t>{0, 1, 2, 3}, {}, length)] *= factor;
  }
  return blocks;
}

Axes<std::size_t> blocks_of(const GridShape& shape, std::size_t ranks) {
  if (!shape.blocks) return choose_blocks(shape, ranks);
  const Axes<std::size_t>& blocks = *shape.blocks;
  if (std::ranges::max(blocks) > ranks || blocks[0] * blocks[1] * blocks[2] * blocks[3] != ranks)
    reject("an array that is cut into ", describe_axes(blocks, shape.dimensions), " blocks cannot be on ",
           ranks, " devices");
  return blocks;
}

/// The digit of a direction for one slot: 0 before the block, 1 within it, 2 after it.
std::size_t side_of(std::size_t direction, std::size_t slot) {
  constexpr Axes<std::size_t> weights{27, 9, 3, 1};
  return direction / weights[slot] % 3;
}

}  // namespace

std::size_t GridShape::slot_of(int axis) const {
  if (axis < 0 || axis >= dimensions) reject("there is no axis ", axis, " in ", dimensions, " dimensions");
  return static_cast<std::size_t>(max_axes - dimensions) + static_cast<std::size_t>(axis);
}

std::string GridShape::describe_extents() const { return describe_axes(extents, dimensions); }

Grid::Grid(const GridShape& shape, std::size_t ranks) : shape_(shape) {
  check_grid_shape(shape);
  const Axes<std::size_t> blocks = blocks_of(shape, ranks);
  for (std::size_t slot = 0; slot < max_axes; ++slot) {
    // Blocks that would be thinner than the halo stay empty. The boundary has no say, so that arrays with
    // equal halos are cut alike.
    const std::size_t extent = shape.extents[slot];
    const std::size_t used = std::clamp<std::size_t>(extent / (shape.halos[slot] + 1), 1, blocks[slot]);
    for (std::size_t block = 0; block <= blocks[slot]; ++block)
      cuts_[slot].push_back(block < used ? block * (extent / used) + std::min(block, extent % used) : extent);
    if (shape.dimensions > 1 && std::max(cuts_[slot][1], shape.halos[slot]) > max_block_extent)
      reject("an array of ", shape.describe_extents(),
             " is past the limit of 2^29 points along one axis of a shard");
  }
  lay_out();
}

Grid::Grid(const std::vector<std::size_t>& sizes) : cuts_{{{0, 1}, {0, 1}, {0, 1}, {0}}} {
  shape_.is_cut[last_slot] = true;
  for (const std::size_t size : sizes) {
    shape_.extents[last_slot] = std::max(size, cuts_[last_slot].back() + size);  // so that an overflow shows
    check_grid_shape(shape_);
    cuts_[last_slot].push_back(shape_.extents[last_slot]);
  }
  lay_out();
}

// The halo before a row lies in the gap after the row above, so each row's own points start aligned.
void Grid::lay_out() {
  Coordinates halos{};
  Coordinates padded{};
  for (std::size_t slot = 0; slot < max_axes; ++slot) {
    halos[slot] = static_cast<std::int64_t>(shape_.halos[slot]);
    padded[slot] = extent_of(slot, 0) + 2 * halos[slot];  // The first block is the longest.
  }
  const std::int64_t row = shape_.dimensions == 1 ? long_row : extent_of(last_slot, 0);
  is_packed_ = row >= packed_row;
  std::int64_t alignment = is_packed_ ? max_pack_width : 1;
  if (row >= long_row) alignment = long_row_alignment;
  padded[last_slot] = rounded_up(padded[last_slot], alignment);
  halos[last_slot] = rounded_up(halos[last_slot], alignment);
  placement_ = Placement::dense(padded).at(halos);
}

Axes<std::size_t> Grid::block_of(std::size_t rank) const {
  Axes<std::size_t> block{};
  for (std::size_t slot = max_axes; slot-- > 0;) {
    block[slot] = rank % (cuts_[slot].size() - 1);
    rank /= cuts_[slot].size() - 1;
  }
  return block;
}

std::int64_t Grid::extent_of(std::size_t slot, std::size_t block) const {
  return static_cast<std::int64_t>(cuts_[slot][block + 1] - cuts_[slot][block]);
}

Box Grid::whole() const noexcept {
  Box box;
  for (std::size_t slot = 0; slot < max_axes; ++slot)
    box.end[slot] = static_cast<std::int64_t>(shape_.extents[slot]);
  return box;
}

Box Grid::box_of(std::size_t rank) const {
  const Axes<std::size_t> block = block_of(rank);
  Box box;
  for (std::size_t slot = 0; slot < max_axes; ++slot) {
    box.begin[slot] = static_cast<std::int64_t>(cuts_[slot][block[slot]]);
    box.end[slot] = box.begin[slot] + extent_of(slot, block[slot]);
  }
  return box;
}

std::size_t Grid::storage_of(std::size_t rank) const {
  const Box box = box_of(rank);
  if (box.empty()) return 0;
  Coordinates last = box.extents();
  for (std::size_t slot = 0; slot < max_axes; ++slot)
    last[slot] += static_cast<std::int64_t>(shape_.halos[slot]) - 1;
  return static_cast<std::size_t>(placement_.at(last).offset) + 1;
}

// Where there is a halo, the empty blocks come last.
Grid::Beyond Grid::beyond(std::size_t slot, std::size_t block, bool is_after) const {
  if (shape_.halos[slot] == 0) return {block, {}};
  const std::vector<std::size_t>& cuts = cuts_[slot];
  const auto used = static_cast<std::size_t>(std::ranges::find(cuts, cuts.back()) - cuts.begin());
  const std::int64_t extent = extent_of(slot, block);
  const Boundary boundary = shape_.boundaries[slot];
  const bool is_at_end = block == (is_after ? used - 1 : 0);
  if (!is_at_end || boundary == Boundary::periodic) {
    const std::size_t next = (is_after ? block + 1 : block + used - 1) % used;
    return {next, {.shift = is_after ? -extent : extent_of(slot, next)}};
  }
  const std::int64_t end = is_after ? extent - 1 : 0;
  if (boundary == Boundary::clamped) return {block, {.shift = end, .scale = 0}};
  if (boundary == Boundary::mirrored) return {block, {.shift = 2 * end, .scale = -1}};
  return {block, {}};
}

Surroundings Grid::surroundings_of(std::size_t rank) const {
  Surroundings found;
  if (box_of(rank).empty()) {
    found.ranks.fill(rank);
    return found;
  }
  const Axes<std::size_t> own = block_of(rank);
  for (std::size_t slot = 0; slot < max_axes; ++slot) {
    const Beyond before = beyond(slot, own[slot], false);
    const Beyond after = beyond(slot, own[slot], true);
    found.before[slot] = before.reflection;
    found.after[slot] = after.reflection;
    const std::array blocks{before.block, own[slot], after.block};
    for (std::size_t direction = 0; direction < Surroundings::directions; ++direction)
      found.ranks[direction] =
          found.ranks[direction] * (cuts_[slot].size() - 1) + blocks.at(side_of(direction, slot));
  }
  return found;
}

std::vector<BoxMove> Grid::halo_moves(std::size_t rank) const {
  if (box_of(rank).empty()) return {};
  const Surroundings around = surroundings_of(rank);
  const Coordinates extents = box_of(rank).extents();
  std::vector<BoxMove> moves;
  for (std::size_t direction = 0; direction < Surroundings::directions; ++direction) {
    BoxMove move{around.ranks[direction], rank, extents, placement_, placement_};
    for (std::size_t slot = 0; slot < max_axes; ++slot) {
      const std::size_t side = side_of(direction, slot);
      if (side == 1) continue;
      const auto halo = static_cast<std::int64_t>(shape_.halos[slot]);
      const std::int64_t first = side == 0 ? -halo : extents[slot];
      const auto [shift, scale] = side == 0 ? around.before[slot] : around.after[slot];
      move.extents[slot] = halo;
      move.destination.offset += first * placement_.strides[slot];
      move.source.offset += (shift + scale * first) * placement_.strides[slot];
      move.source.strides[slot] *= scale;
    }
    // The block itself, and what lies beyond fixed boundaries alone, stay as they are.
    const bool is_in_place = move.from_rank == rank && move.source.offset == move.destination.offset;
    if (move.size() != 0 && !is_in_place) moves.push_back(move);
  }
  return moves;
}

std::vector<Box> Grid::fixed_boundary_of(std::size_t rank) const {
  const Box own = box_of(rank);
  if (own.empty()) return {};
  const Coordinates extents = own.extents();
  Box reach{{}, extents};
  for (std::size_t slot = 0; slot < max_axes; ++slot) {
    if (shape_.boundaries[slot] != Boundary::fixed) continue;
    const auto halo = static_cast<std::int64_t>(shape_.halos[slot]);
    if (own.begin[slot] == 0) reach.begin[slot] -= halo;
    if (static_cast<std::size_t>(own.end[slot]) == shape_.extents[slot]) reach.end[slot] += halo;
  }
  std::vector<Box> faces;
  for (std::size_t slot = 0; slot < max_axes; ++slot) {
    faces.emplace_back(reach).end[slot] = 0;
    faces.emplace_back(reach).begin[slot] = extents[slot];
  }
  std::erase_if(faces, [](const Box& face) { return face.empty(); });
  return faces;
}

}  // namespace polygpu::detail
