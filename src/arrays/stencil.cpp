// The order of a stencil's work: the interior rows overlap the halo exchange, and the edges follow it.
#include <polygpu/detail/array_core.hpp>

#include <algorithm>

#include "runtime/stream/event_state.hpp"
#include "support/errors.hpp"

namespace polygpu::detail {
namespace {

void check_stencil(const ArrayCore& input, const ArrayCore& output) {
  if (&input == &output) reject("stencil: the output must be another array than the input");
  if (input.shape.columns != output.shape.columns)
    reject("stencil: the input has ", input.shape.columns, " columns but the output has ",
           output.shape.columns);
  input.require_same_rows("stencil", output);
  for (const ArrayCore::Part& part : input.parts) {
    if (input.shape.halo == 0 && part.share.ranges().size() > 1)
      reject("stencil: each device's rows must be consecutive");
  }
}

/// The rows of a part that read no halo.
Range interior_rows(const ArrayCore& array, std::size_t place) {
  const std::size_t rows = array.parts[place].share.size();
  const std::size_t first = std::min(array.shape.halo, rows);
  return {first, std::max(first, rows - first)};
}

}  // namespace

void queue_stencil(ArrayCore& input, const ArrayCore& output, Boundary boundary, const StencilRows& compute) {
  check_stencil(input, output);
  const auto compute_if_any = [&](std::size_t place, Range rows) {
    if (rows.size() != 0) compute(place, rows);
  };
  const auto compute_interiors = [&] {
    for (std::size_t place = 0; place < input.parts.size(); ++place) {
      wait_for_event({input.parts[place].stream, {}}, output.parts[place].stream.record({}), WaitFor::order);
      compute_if_any(place, interior_rows(input, place));
    }
  };
  input.begin_halo_exchange(boundary);
  join_in_any_case(compute_interiors, [&] { input.finish_halo_exchange(); });
  for (std::size_t place = 0; place < input.parts.size(); ++place) {
    const Range interior = interior_rows(input, place);
    compute_if_any(place, {0, interior.begin});
    compute_if_any(place, {interior.end, input.parts[place].share.size()});
    output.parts[place].stream.wait(input.parts[place].stream, {});
  }
}

}  // namespace polygpu::detail
