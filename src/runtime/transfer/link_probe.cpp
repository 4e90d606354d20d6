// Tries a direct link with real data. Some machines advertise peer access, accept every call, and then drop
// or garble the data, or never deliver it.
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

// The probe's data crosses a working link in microseconds.
constexpr std::chrono::seconds probe_timeout{2};
// The data has four parts of 64 KiB. The source device pushes two and the target device pulls two, each of
// them one part with the vendor's copy and one with a kernel.
constexpr std::size_t probe_part_words = std::size_t{16} << 10;
constexpr std::size_t probe_parts = 4;
constexpr std::size_t first_pushed_part = 0;
constexpr std::size_t first_pulled_part = 2;

/// Queues the copy of `first_part` by the vendor, and of the next part by a kernel, which reads `table`.
void queue_probe_parts(const Stream& stream, DeviceSpan<std::uint32_t> source,
                       DeviceSpan<std::uint32_t> target, std::size_t first_part, Piece& table) {
  const auto part_of = [](DeviceSpan<std::uint32_t> whole, std::size_t part) {
    const auto words = whole.subspan(part * probe_part_words, probe_part_words);
    return region_of(words);
  };
  StreamState& queue = state_of(stream);
  const Call call("probing a link", queue.device);
  for (const auto& side : {source, target}) note_use(call, Access::state(side).block, queue);
  enqueue_transfer(call, {part_of(source, first_part), part_of(target, first_part)}, queue);
  table = {part_of(source, first_part + 1).data, part_of(target, first_part + 1).data,
           probe_part_words * sizeof(std::uint32_t)};
  launch_piece_copies({stream, {}}, &table, 1);
}

/// Abandons the stream if it does not.
bool probe_finishes_in_time(const Stream& stream) {
  if (stream.wait_for(probe_timeout, {})) return true;
  state_of(stream).abandon();
  return false;
}

}  // namespace

std::optional<std::string> find_link_fault(DeviceState& from, DeviceState& to) {
  const Stream out(from.handle(), Priority::high);
  const Stream in(to.handle(), Priority::high);
  const StreamAt at_source(out, {});
  const StreamAt at_target(in, {});
  PinnedBuffer<std::uint32_t> sent(at_source, probe_parts * probe_part_words);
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

  std::string hung = text::concat("a direct transfer did not finish within ", probe_timeout.count(),
                                  " s; suspect ACS or the IOMMU");
  queue_probe_parts(out, source, target, first_pushed_part, push[0]);
  if (!probe_finishes_in_time(out)) return hung;
  queue_probe_parts(in, source, target, first_pulled_part, pull[0]);
  copy(at_target, target, received);
  if (!probe_finishes_in_time(in)) return hung;
  if (!std::ranges::equal(sent, received))
    return "a direct transfer delivered corrupt data; suspect the IOMMU or ACS";
  return std::nullopt;
}

}  // namespace polygpu::detail
