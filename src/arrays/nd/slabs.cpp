#include "arrays/nd/slabs.hpp"

#include <polygpu/copy.hpp>

#include <algorithm>

#include "arrays/nd/box_kernel.hpp"

namespace polygpu::detail {
namespace {

constexpr std::size_t max_slab_bytes = std::size_t{16} << 20;

/// The slots from the fastest to the slowest.
Axes<std::size_t> slots_by_speed(bool is_last_axis_fastest) {
  return is_last_axis_fastest ? Axes<std::size_t>{3, 2, 1, 0} : Axes<std::size_t>{0, 1, 2, 3};
}

/// Slabs that are whole along the fastest axes, so that their runs are long.
std::vector<Box> slabs_of(const Box& shard, std::size_t element_bytes, bool is_last_axis_fastest) {
  auto room = static_cast<std::int64_t>(max_slab_bytes / element_bytes);
  Coordinates most{};
  for (const std::size_t slot : slots_by_speed(is_last_axis_fastest)) {
    most[slot] = std::max<std::int64_t>(1, std::min(room, shard.extents()[slot]));
    room /= most[slot];
  }
  return shard.split(most);
}

/// `points` holds the slab without gaps, in the same order of axes as `dense`.
void visit_runs(const Box& slab, const Box& dense, bool is_last_axis_fastest, std::span<std::byte> points,
                const VisitRun& visit) {
  const Coordinates extents = slab.extents();
  const Axes<std::size_t> slots = slots_by_speed(is_last_axis_fastest);
  // A run goes on into the next axis for as long as the slab is as long as the dense box.
  std::size_t run_axes = 1;
  while (run_axes < max_axes && extents[slots[run_axes - 1]] == dense.extents()[slots[run_axes - 1]])
    ++run_axes;
  std::int64_t runs = 1;
  for (std::size_t turn = run_axes; turn < max_axes; ++turn) runs *= extents[slots[turn]];
  const std::size_t run_bytes = points.size() / static_cast<std::size_t>(runs);

  const Placement start =
      Placement::dense(dense.extents(), is_last_axis_fastest).at(slab.relative_to(dense.begin).begin);
  for (std::int64_t run = 0; run < runs; ++run) {
    Coordinates point{};
    std::int64_t rest = run;
    for (std::size_t turn = run_axes; turn < max_axes; ++turn) {
      point[slots[turn]] = rest % extents[slots[turn]];
      rest /= extents[slots[turn]];
    }
    visit(static_cast<std::size_t>(start.at(point).offset),
          points.subspan(static_cast<std::size_t>(run) * run_bytes, run_bytes));
  }
}

/// A slab without gaps, on the device and on the host.
struct StagedSlab {
  StagedSlab(const NdCore& array, std::size_t place, const Box& slab)
      : stream(array.team().streams[place], {}),
        in_shard(array.grid().placement().at(slab.relative_to(array.box(place).begin).begin)),
        on_device(stream, slab.size() * array.element_bytes),
        on_host(stream, on_device.size()) {}

  StreamAt stream;
  Placement in_shard;
  DeviceBuffer<std::byte> on_device;
  PinnedBuffer<std::byte> on_host;
};

}  // namespace

void read_shard(const NdCore& array, std::size_t place, const Box& dense, const VisitRun& visit) {
  for (const Box& slab : slabs_of(array.box(place), array.element_bytes, true)) {
    StagedSlab staged(array, place, slab);
    const BoxCopy packing{array.use(place), staged.in_shard, staged.on_device.data(),
                          Placement::dense(slab.extents()), slab.extents()};
    launch_box_copies(staged.stream.stream, {&packing, 1}, array.element_bytes);
    polygpu::copy(staged.stream, staged.on_device, staged.on_host);
    array.team().synchronize();
    visit_runs(slab, dense, true, staged.on_host, visit);
  }
}

void write_shard(const NdCore& array, std::size_t place, const Box& dense, bool is_last_axis_fastest,
                 const VisitRun& visit) {
  for (const Box& slab : slabs_of(array.box(place), array.element_bytes, is_last_axis_fastest)) {
    StagedSlab staged(array, place, slab);
    visit_runs(slab, dense, is_last_axis_fastest, staged.on_host, visit);
    // The host fills one slab while the one before travels, and gets no further ahead.
    array.team().synchronize();
    polygpu::copy(staged.stream, staged.on_host, staged.on_device);
    const BoxCopy unpacking{staged.on_device.data(), Placement::dense(slab.extents(), is_last_axis_fastest),
                            array.use(place), staged.in_shard, slab.extents()};
    launch_box_copies(staged.stream.stream, {&unpacking, 1}, array.element_bytes);
  }
}

}  // namespace polygpu::detail
