// Some machines advertise peer access, accept every call, and then drop or garble the data, or never deliver
// it.
#include <polygpu/buffer.hpp>
#include <polygpu/copy.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <random>

#include "runtime/launch/kernels.hpp"
#include "runtime/transfer/links.hpp"
#include "runtime/transfer/transfers.hpp"

namespace polygpu::detail {
namespace {

constexpr std::chrono::seconds deadline{2};
// A part each for a copy and for a kernel, first pushed by the source and then pulled by the target.
constexpr std::size_t part_words = std::size_t{16} << 10;
constexpr std::size_t parts = 4;

/// Queues one side's two parts on its stream.
void send(const Stream& stream, DeviceSpan<std::uint32_t> source, DeviceSpan<std::uint32_t> target,
          std::size_t first_part, Piece& table) {
  const auto part_of = [](DeviceSpan<std::uint32_t> whole, std::size_t part) {
    const auto words = whole.subspan(part * part_words, part_words);
    return region_of(words);
  };
  StreamState& queue = state_of(stream);
  const Call call("probing a link", queue.device);
  for (const auto& side : {source, target}) note_use(call, Access::state(side).block, queue);
  enqueue_transfer(call, {part_of(source, first_part), part_of(target, first_part)}, queue);
  table = {part_of(source, first_part + 1).data, part_of(target, first_part + 1).data,
           part_words * sizeof(std::uint32_t)};
  launch_piece_copies({stream, {}}, &table, 1);
}

bool finishes_in_time(const Stream& stream) {
  try {
    stream.synchronize(deadline, {});
    return true;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::timeout) throw;
    state_of(stream).abandon();
    return false;
  }
}

}  // namespace

std::optional<std::string> find_link_fault(DeviceState& from, DeviceState& to) {
  const Stream out(from.handle(), Priority::high);
  const Stream in(to.handle(), Priority::high);
  const StreamAt at_source(out, {});
  const StreamAt at_target(in, {});
  PinnedBuffer<std::uint32_t> sent(at_source, parts * part_words);
  PinnedBuffer<std::uint32_t> received(at_target, sent.size());
  PinnedBuffer<Piece> push(at_source, 1);
  PinnedBuffer<Piece> pull(at_target, 1);
  DeviceBuffer<std::uint32_t> source(at_source, sent.size());
  DeviceBuffer<std::uint32_t> target(at_target, sent.size());

  // No word of the target starts out right. This also waits out other work that keeps the devices busy, so
  // that the deadline measures the link alone.
  std::ranges::generate(
      sent, [random = std::minstd_rand()]() mutable { return static_cast<std::uint32_t>(random()); });
  copy(at_source, sent, source);
  launch_empty_kernel(at_source);
  fill(at_target, target, 0);
  launch_empty_kernel(at_target);
  out.synchronize();
  in.synchronize();

  std::string hung = text::concat("a direct transfer did not finish within ", deadline.count(),
                                  " s; suspect ACS or the IOMMU");
  send(out, source, target, 0, push[0]);
  if (!finishes_in_time(out)) return hung;
  send(in, source, target, 2, pull[0]);
  copy(at_target, target, received);
  if (!finishes_in_time(in)) return hung;
  if (!std::ranges::equal(sent, received))
    return "a direct transfer delivered corrupt data; suspect the IOMMU or ACS";
  return std::nullopt;
}

}  // namespace polygpu::detail
