#include "runtime/transfer/link_probe.hpp"

#include <polygpu/buffer.hpp>
#include <polygpu/copy.hpp>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <random>

#include "runtime/launch/kernels.hpp"
#include "runtime/transfer/link_state.hpp"
#include "runtime/transfer/transfers.hpp"
#include "support/deadline.hpp"

namespace polygpu::detail {
namespace {

// A deadline is counted in so many rounds, each of which ends only when both devices have run a kernel.
constexpr int deadline_rounds = 20;
// The data has four parts of 64 KiB. The source device pushes two and the target device pulls two, each of
// them one part with the vendor's copy and one with a kernel.
constexpr std::size_t probe_part_words = std::size_t{16} << 10;
constexpr std::size_t probe_parts = 4;
constexpr std::size_t first_pushed_part = 0;
constexpr std::size_t first_pulled_part = 2;

constexpr std::size_t ping_bytes = 16;

/// A GPU's memory for pings is a row of cells. All pings from it read the first, and each link to it has two
/// of the others to write, so that no two transfers race.
std::byte* ping_cell(DeviceState& device, std::size_t number) {
  const std::size_t links = discover().devices.size() * static_cast<std::size_t>(device.gpu.partition_count);
  return device.gpu.ping_memory(Call("pinging a link", device), (1 + 2 * links) * ping_bytes) +
         number * ping_bytes;
}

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

/// Queues a transfer that may never arrive. From then on, only the probe waits for the stream.
template <class Enqueue>
void queue_at_risk(const Stream& stream, DeviceState& from, DeviceState& to, Enqueue enqueue) {
  state_of(stream).abandon();
  state_of(stream).dependencies.add_around(link_state(from, to), enqueue);
}

bool is_probe_stream_idle(const Stream& stream) {
  StreamState& queue = state_of(stream);
  return queue.is_idle(Call("probing a link", queue.device));
}

/// Whether the stream's work finishes within `timeout`, not counting the time in which a device is busy.
/// Since a hung transfer may itself make a device seem busy, the wait ends after the link timeout in any
/// case.
bool probe_finishes_in_time(const Stream& stream, DeviceState& from, DeviceState& to,
                            std::chrono::nanoseconds timeout) {
  LinkDeadline deadline(from, to, timeout);
  poll_for(std::max(timeout, settings().link_timeout),
           [&] { return is_probe_stream_idle(stream) || deadline.has_passed(); });
  return is_probe_stream_idle(stream);
}

}  // namespace

std::optional<LinkFault> find_link_fault(DeviceState& from, DeviceState& to,
                                         std::chrono::nanoseconds timeout) {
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

  // A ping must not have to allocate.
  if (&from.gpu != &to.gpu) {
    for (DeviceState* end : {&from, &to}) ping_cell(*end, 0);
  }

  // No word of the target starts out right. The kernels are loaded here, outside the deadline.
  std::ranges::generate(
      sent, [random = std::minstd_rand()]() mutable { return static_cast<std::uint32_t>(random()); });
  copy(at_source, sent, source);
  launch_empty_kernel(at_source);
  fill(at_target, target, 0);
  launch_empty_kernel(at_target);
  out.synchronize();
  in.synchronize();

  const std::string hung = text::concat("a direct transfer did not finish within ", format_duration(timeout),
                                        "; suspect ACS or the IOMMU");
  queue_at_risk(out, from, to, [&] { queue_probe_parts(out, source, target, first_pushed_part, push[0]); });
  if (!probe_finishes_in_time(out, from, to, timeout)) return LinkFault{hung, {out}};
  queue_at_risk(in, from, to, [&] { queue_probe_parts(in, source, target, first_pulled_part, pull[0]); });
  copy(at_target, target, received);
  if (!probe_finishes_in_time(in, from, to, timeout)) return LinkFault{hung, {in}};
  if (!std::ranges::equal(sent, received))
    return LinkFault{"a direct transfer delivered corrupt data; suspect the IOMMU or ACS"};
  return std::nullopt;
}

bool LinkDeadline::Pulse::has_come_back() const {
  return streams.empty() || std::ranges::any_of(streams, is_probe_stream_idle);
}

void LinkDeadline::Pulse::send() {
  if (streams.empty()) {
    for (const Priority priority : {Priority::high, Priority::normal})
      streams.push_back(device->lease_stream(priority));
  }
  for (const Stream& stream : streams) {
    if (is_probe_stream_idle(stream)) launch_empty_kernel({stream, {}});
  }
}

LinkDeadline::LinkDeadline(DeviceState& from, DeviceState& to, std::chrono::nanoseconds timeout)
    : pulses_{{{&from}, {&to}}},
      round_length_(timeout / deadline_rounds),
      round_end_(std::chrono::steady_clock::now() + round_length_) {}

bool LinkDeadline::has_passed() {
  const backend::Unobserved unobserved;
  const auto now = std::chrono::steady_clock::now();
  if (now < round_end_ || !std::ranges::all_of(pulses_, &Pulse::has_come_back)) return false;
  if (++rounds_ >= deadline_rounds) return true;
  for (Pulse& pulse : pulses_) pulse.send();
  round_end_ = now + round_length_;
  return false;
}

LinkPing::LinkPing(DeviceState& from, DeviceState& to, std::chrono::nanoseconds timeout)
    : deadline_(from, to, timeout) {
  const std::byte* source = ping_cell(from, 0);
  const int link_number = from.index * to.gpu.partition_count + to.partition;
  std::size_t next_cell = 1 + 2 * static_cast<std::size_t>(link_number);
  for (DeviceState* end : {&from, &to}) {
    std::byte* target = ping_cell(to, next_cell++);
    const Stream& stream = streams_.emplace_back(end->lease_stream(Priority::high));
    const Call call("pinging a link", *end);
    queue_at_risk(stream, from, to,
                  [&] { call.check(backend::copy(target, source, ping_bytes, state_of(stream).handle)); });
  }
}

LinkPing::Answer LinkPing::poll() {
  const auto has_arrived = [this] { return std::ranges::all_of(streams_, is_probe_stream_idle); };
  if (has_arrived()) return Answer::arrival;
  return deadline_.has_passed() && !has_arrived() ? Answer::silence : Answer::pending;
}

}  // namespace polygpu::detail
