// Each device multiplies its rows of A by panels of B's rows, and fetches the next panel meanwhile.
#include <polygpu/matmul.hpp>

#include <algorithm>
#include <array>

#include "arrays/row_moves.hpp"
#include "matmul/device_product.hpp"
#include "runtime/device/operation.hpp"
#include "runtime/stream/event_state.hpp"

namespace polygpu::detail {
namespace {

// A panel takes at most so many bytes, and at most a sixteenth of the device's memory.
constexpr std::size_t max_panel_bytes = std::size_t{256} << 20;
constexpr std::size_t min_panels_per_device_memory = 16;

std::size_t panel_rows(const ArrayCore& b, Device device) {
  const std::size_t bytes =
      std::min(max_panel_bytes, device.properties().memory_bytes / min_panels_per_device_memory);
  return std::clamp<std::size_t>(bytes / std::max<std::size_t>(b.row_bytes(), 1), 1,
                                 std::max<std::size_t>(b.shape.rows, 1));
}

RawMatrix rows_as_matrix(const ArrayCore& array, DeviceSpan<std::byte> memory, std::size_t rows) {
  return RawMatrix::over(region_of(memory), array.element_bytes, rows, array.shape.columns,
                         Layout::row_major);
}

/// Queues the product of the rows of A that are at that place in the group.
void multiply_rows(std::size_t place, Scalar input, const ArrayCore& a, const ArrayCore& b, const RowMap& map,
                   const ArrayCore& c, const GemmOptions& options) {
  const ArrayCore::Part& own = c.parts[place];
  const std::size_t rows = own.share.size();
  if (rows == 0) return;
  const RawMatrix own_a = rows_as_matrix(a, a.rows_of(a.parts[place], {0, rows}), rows);
  const RawMatrix own_c = rows_as_matrix(c, c.rows_of(own, {0, rows}), rows);
  const std::size_t step = panel_rows(b, own.stream.device());
  // Two panels take turns, unless one holds all of B. multiplied[turn] says when that one may be
  // overwritten.
  const std::size_t panel_count = b.shape.rows > step ? 2 : 1;
  DeviceBuffer<std::byte> panels({own.copy_stream, {}}, panel_count * step * b.row_bytes());
  std::array<Event, 2> multiplied{Event(own.stream.device()), Event(own.stream.device())};
  own.stream.wait(a.parts[place].stream, {});

  // At least once, since C is scaled by beta even if B has no rows.
  for (std::size_t first = 0; first == 0 || first < b.shape.rows; first += step) {
    const std::size_t depth = std::min(step, b.shape.rows - first);
    const std::size_t turn = first / step % 2;
    const DeviceSpan<std::byte> panel = panels.subspan(turn * step * b.row_bytes(), depth * b.row_bytes());
    std::vector<RowMove> moves;
    map.locate({first, first + depth}, 0, moves);
    own.copy_stream.wait(multiplied.at(turn), {});
    fetch_rows(own.copy_stream, b, moves, panel);
    own.stream.wait(own.copy_stream, {});
    gemm({own.stream, {}}, input, {own_a.block(0, first, rows, depth)}, {rows_as_matrix(b, panel, depth)},
         {own_c}, {options.alpha, first == 0 ? options.beta : 1, options.kernel, options.precision});
    multiplied.at(turn).record({own.stream, {}});
  }
}

/// Makes the later work on A and B wait until a part of C has read them.
void release_operands(const ArrayCore::Part& own, const ArrayCore::Part& of_a, const ArrayCore& b) {
  own.copies_done.record({own.copy_stream, {}});
  of_a.stream.wait(own.stream, {});
  try_each(b.parts, [&](const ArrayCore::Part& source) {
    wait_for_event({source.stream, {}}, own.copies_done, WaitFor::order);
  });
}

}  // namespace

void check_array_product(const Product& shapes, bool is_c_an_operand, const GemmOptions& options) {
  check_product_shapes("matmul", shapes, options.precision);
  if (is_c_an_operand) reject("matmul: C must be another array than A and B");
  if (options.bias || options.activation != Activation::none)
    reject("matmul: a bias and an activation are for gemm() alone");
}

void matmul(Scalar input, const ArrayCore& a, const ArrayCore& b, ArrayCore& c, const GemmOptions& options) {
  const auto shape_of = [](const ArrayCore& array) {
    return RawMatrix{.rows = array.shape.rows, .columns = array.shape.columns};
  };
  check_array_product({input, shape_of(a), shape_of(b), shape_of(c)}, &c == &a || &c == &b, options);
  c.require_same_rows("matmul", a);
  const RowMap map = row_map_of(b);
  b.mark_ready();
  const auto multiply_all = [&] {
    for (std::size_t place = 0; place < c.parts.size(); ++place)
      multiply_rows(place, input, a, b, map, c, options);
  };
  // Last, so that no device's product has to wait for the copies of the next one.
  const auto release_all = [&] {
    for (std::size_t place = 0; place < c.parts.size(); ++place)
      release_operands(c.parts[place], a.parts[place], b);
  };
  join_in_any_case(multiply_all, release_all);
}

}  // namespace polygpu::detail
