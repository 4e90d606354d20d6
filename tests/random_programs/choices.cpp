#include "choices.hpp"

#include <algorithm>
#include <iterator>

namespace random_programs {
namespace {

constexpr std::size_t streams_per_device = 2;
constexpr std::size_t pairs_of_arrays = 3;
constexpr std::size_t small_buffer_size = 200;

}  // namespace

Choices::Choices(Dice& its_dice, const Machine& its_machine, std::size_t largest_buffer)
    : dice(its_dice),
      machine(its_machine),
      boundary(dice.one_of({polygpu::Boundary::fixed, polygpu::Boundary::periodic})),
      has_gaps_(dice.percent(40)) {
  // Sizes repeat, so that the pools recycle blocks.
  const std::vector<std::size_t> small_sizes{dice.between(1, small_buffer_size), small_buffer_size};
  const auto some_size = [&] { return dice.percent(60) ? largest_buffer : dice.one_of(small_sizes); };
  Devices homes = machine.devices_at_fault();
  for (std::size_t count = dice.between(2, 4); count > 0; --count)
    homes.push_back(dice.below(machine.devices()));
  for (const std::size_t home : homes) add_buffer(home, false, some_size());
  for (std::size_t count = 0; count < 2; ++count) {
    const std::size_t home = device();
    add_buffer(home, true, some_size());
  }

  polygpu::ArrayShape shape{dice.between(1, 40), dice.between(1, 4), 0};
  if (dice.percent(40)) shape.halo = dice.between(1, 2);
  for (std::size_t pair = 0; pair < pairs_of_arrays; ++pair) {
    const Devices devices = group();
    const char* distribution = shape.halo != 0 ? "block" : dice.one_of({"block", "cyclic", "block-cyclic:3"});
    for (std::size_t twin = 0; twin < 2; ++twin)
      arrays_.push_back({arrays_.size(), shape, devices, distribution});
  }
}

BufferName Choices::add_buffer(std::size_t device, bool is_pinned, std::size_t size) {
  buffers_.push_back({buffers_.size(), stream_on(device), is_pinned, size});
  return buffers_.back();
}

std::size_t Choices::device() {
  const Devices at_fault = machine.devices_at_fault();
  return !at_fault.empty() && dice.percent(25) ? dice.one_of(at_fault) : dice.below(machine.devices());
}

Devices Choices::group() {
  Devices devices;
  for (std::size_t draws = dice.between(1, dice.percent(85) ? 4 : 2 * machine.devices()); draws > 0;
       --draws) {
    const std::size_t drawn = device();
    if (std::ranges::count(devices, drawn) == 0) devices.push_back(drawn);
  }
  return devices;
}

StreamName Choices::stream() { return stream_on(device()); }

StreamName Choices::stream_on(std::size_t device) {
  return {device * streams_per_device + dice.below(streams_per_device), device};
}

StreamName Choices::stream_near(std::size_t device) {
  return dice.percent(75) ? stream_on(device) : stream();
}

BufferName Choices::buffer() { return dice.percent(75) ? device_buffer() : pinned_buffer(); }

BufferName Choices::device_buffer() {
  return buffer_where([](const BufferName& buffer) { return !buffer.is_pinned; });
}

BufferName Choices::pinned_buffer() {
  return buffer_where([](const BufferName& buffer) { return buffer.is_pinned; });
}

BufferName Choices::buffer_where(const BufferTest& test) {
  std::vector<BufferName> fitting;
  std::ranges::copy_if(buffers_, std::back_inserter(fitting), test);
  const BufferName chosen = dice.one_of(fitting);
  used_buffers.emplace(chosen.number, chosen);
  return chosen;
}

std::size_t Choices::width_up_to(std::size_t most) { return dice.percent(50) ? most : dice.between(1, most); }

Slice Choices::rows_in(const BufferName& buffer, std::size_t rows, std::size_t width) {
  const std::size_t pitch = rows == 1 ? width : dice.between(width, buffer.size / rows);
  return {buffer, dice.between(0, buffer.size - (rows - 1) * pitch - width), rows, width, pitch};
}

Slice Choices::range_in(const BufferName& buffer, std::size_t width) { return rows_in(buffer, 1, width); }

std::pair<Slice, Slice> Choices::ranges_in(const BufferName& one, const BufferName& other) {
  const std::size_t width = width_up_to(std::min(one.size, other.size));
  return {range_in(one, width), range_in(other, width)};
}

std::pair<Slice, Slice> Choices::slices_in(const BufferName& one, const BufferName& other) {
  if (!has_gaps_ || dice.percent(50)) return ranges_in(one, other);
  const std::size_t room = std::min(one.size, other.size);
  const std::size_t rows = dice.between(1, std::min<std::size_t>(room, 12));
  const std::size_t width = dice.between(1, room / rows);
  return {rows_in(one, rows, width), rows_in(other, rows, width)};
}

ArrayName Choices::array() { return twin_of(dice.one_of(arrays_)); }

ArrayName Choices::twin_of(const ArrayName& array) {
  const ArrayName& twin = arrays_[array.number ^ 1U];
  used_arrays.emplace(twin.number, twin);
  return twin;
}

const Ranks& Choices::ranks() {
  if (!ranks_.devices.empty()) return ranks_;
  ranks_.devices = group();
  const std::size_t size = ranks_.devices.size() * dice.between(1, 40);
  for (const std::size_t device : ranks_.devices) {
    for (std::vector<BufferName>* operands : {&ranks_.first, &ranks_.second}) {
      operands->push_back(add_buffer(device, false, size));
      used_buffers.emplace(operands->back().number, operands->back());
    }
  }
  return ranks_;
}

}  // namespace random_programs
