#include <polygpu/algorithms/detail/run_primitive.hpp>
#include <polygpu/buffer.hpp>

#include <algorithm>

#include "runtime/stream/stream_state.hpp"
#include "runtime/trace/trace.hpp"

namespace polygpu::detail {
namespace {

constexpr std::size_t usual_piece_elements = std::size_t{1} << 30;
thread_local std::size_t piece_elements = usual_piece_elements;

}  // namespace

void run_primitive(const char* algorithm, const StreamAt& stream,
                   const std::function<int(PrimitiveCall&)>& primitive) {
  const Call call(algorithm, stream);
  StreamState& queue = state_of(stream.stream);
  queue.require_recorded_if_due(call);
  PrimitiveCall arguments{.native_stream = queue.handle};
  call.check(backend::status_of_code(primitive(arguments)));
  // Never none, or the second call would be taken for another question.
  DeviceBuffer<std::byte> scratch(stream, std::max<std::size_t>(arguments.scratch_bytes, 1));
  arguments.scratch = scratch.data();
  const trace::Work traced(queue, [&] { return trace::Label{Trace::Kind::compute, algorithm}; });
  call.check(backend::status_of_code(primitive(arguments)));
}

std::vector<Range> pieces_of(std::size_t size) {
  std::vector<Range> pieces;
  for (std::size_t first = 0; first < size; first = pieces.back().end)
    pieces.push_back({first, first + std::min(piece_elements, size - first)});
  return pieces;
}

void limit_pieces_for_testing(std::size_t elements) noexcept {
  piece_elements = std::clamp<std::size_t>(elements, 1, usual_piece_elements);
}

}  // namespace polygpu::detail
