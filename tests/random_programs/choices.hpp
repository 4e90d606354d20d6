#pragma once

#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "dice.hpp"
#include "names.hpp"
#include "values.hpp"

namespace random_programs {

/// The operands of a script's collectives: for each rank, two buffers with an equal part for each rank.
struct Ranks {
  Devices devices;
  std::vector<BufferName> first;
  std::vector<BufferName> second;
};

/// Invents the objects of one script, and chooses among them for its operations. There are few, so that
/// operations meet on them, and the devices that the fault names are favoured.
class Choices {
 public:
  using BufferTest = std::function<bool(const BufferName&)>;

  /// Buffers have at most `largest_buffer` elements.
  Choices(Dice& its_dice, const Machine& its_machine, std::size_t largest_buffer);

  Value salt() { return static_cast<Value>(dice.below(1000)); }
  std::size_t device();
  /// One or more, in any order.
  Devices group();
  StreamName stream();
  StreamName stream_on(std::size_t device);
  /// Mostly on that device, but sometimes anywhere.
  StreamName stream_near(std::size_t device);

  BufferName buffer();
  BufferName device_buffer();
  BufferName pinned_buffer();
  /// One that passes the test. There are always two device buffers and two pinned ones.
  BufferName buffer_where(const BufferTest& test);
  /// A single row.
  Slice range_in(const BufferName& buffer, std::size_t width);
  Slice range_in(const BufferName& buffer) { return range_in(buffer, width_up_to(buffer.size)); }
  std::pair<Slice, Slice> ranges_in(const BufferName& one, const BufferName& other);
  /// Two of the same shape, which may have several rows with gaps between them.
  std::pair<Slice, Slice> slices_in(const BufferName& one, const BufferName& other);

  /// All arrays of a script have the same shape.
  ArrayName array();
  /// The other array that has the same rows on each device.
  ArrayName twin_of(const ArrayName& array);
  const Ranks& ranks();

  Dice& dice;
  const Machine& machine;
  const polygpu::Boundary boundary;  ///< Only one, since a fixed halo would keep what a periodic one left.
  /// Those that have been chosen so far, by number.
  std::map<std::size_t, BufferName> used_buffers;
  std::map<std::size_t, ArrayName> used_arrays;

 private:
  BufferName add_buffer(std::size_t device, bool is_pinned, std::size_t size);
  std::size_t width_up_to(std::size_t most);
  Slice rows_in(const BufferName& buffer, std::size_t rows, std::size_t width);

  bool has_gaps_;  ///< Not in every script, since staging slots are slow to allocate.
  std::vector<BufferName> buffers_;
  std::vector<ArrayName> arrays_;
  Ranks ranks_;
};

inline Slice whole(const BufferName& buffer) { return {buffer, 0, 1, buffer.size, buffer.size}; }

}  // namespace random_programs
