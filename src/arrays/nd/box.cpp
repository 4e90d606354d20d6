#include <polygpu/detail/grid.hpp>

#include <algorithm>

namespace polygpu::detail {

Coordinates Box::extents() const noexcept {
  Coordinates found{};
  for (std::size_t slot = 0; slot < max_axes; ++slot)
    found[slot] = std::max<std::int64_t>(end[slot] - begin[slot], 0);
  return found;
}

std::size_t Box::size() const noexcept {
  std::size_t points = 1;
  for (const std::int64_t extent : extents()) points *= static_cast<std::size_t>(extent);
  return points;
}

Box Box::relative_to(const Coordinates& origin) const noexcept {
  Box moved = *this;
  for (std::size_t slot = 0; slot < max_axes; ++slot) {
    moved.begin[slot] -= origin[slot];
    moved.end[slot] -= origin[slot];
  }
  return moved;
}

Box Box::intersection(const Box& other) const noexcept {
  Box common;
  for (std::size_t slot = 0; slot < max_axes; ++slot) {
    common.begin[slot] = std::max(begin[slot], other.begin[slot]);
    common.end[slot] = std::min(end[slot], other.end[slot]);
  }
  return common;
}

std::vector<Box> Box::split(const Coordinates& most) const {
  if (empty()) return {};
  std::vector<Box> parts{*this};
  for (std::size_t slot = 0; slot < max_axes; ++slot) {
    if (end[slot] - begin[slot] <= most[slot]) continue;
    std::vector<Box> finer;
    for (Box part : parts) {
      for (part.begin[slot] = begin[slot]; part.begin[slot] < end[slot]; part.begin[slot] += most[slot]) {
        part.end[slot] = std::min(end[slot], part.begin[slot] + most[slot]);
        finer.push_back(part);
      }
    }
    parts = std::move(finer);
  }
  return parts;
}

Placement Placement::dense(const Coordinates& extents, bool is_last_axis_fastest) noexcept {
  Placement placement;
  std::int64_t stride = 1;
  for (std::size_t turn = 0; turn < max_axes; ++turn) {
    const std::size_t slot = is_last_axis_fastest ? last_slot - turn : turn;
    placement.strides[slot] = stride;
    stride *= extents[slot];
  }
  return placement;
}

Placement Placement::at(const Coordinates& point) const noexcept {
  Placement moved = *this;
  for (std::size_t slot = 0; slot < max_axes; ++slot) moved.offset += point[slot] * strides[slot];
  return moved;
}

}  // namespace polygpu::detail
