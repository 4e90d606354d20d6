#include "collectives/built_in/rank_links.hpp"

#include "runtime/device/device_state.hpp"
#include "runtime/transfer/link_state.hpp"
#include "runtime/transfer/links.hpp"
#include "runtime/transfer/transfers.hpp"

namespace polygpu::detail {
namespace {

std::byte* reach_in_kernel(const Operation& operation, const Stream& stream, const Region& memory,
                           DeviceState& from, DeviceState& to) {
  if (&from.gpu != &to.gpu) require_direct(operation, state_of(stream), from, to);
  note_use(operation, memory.origin.block, state_of(stream));
  return memory.data;
}

}  // namespace

RankLinks::RankLinks(const DeviceGroup& group) : ranks_(group.size()), is_direct_(ranks_ * ranks_) {
  for (const Device from : group) {
    for (const Device to : group)
      links_.push_back(from == to ? nullptr : &link_state(state_of(from), state_of(to)));
  }
  read_states(true);
}

void RankLinks::read_states(bool may_probe) {
  are_all_direct_ = true;
  for (std::size_t number = 0; number < links_.size(); ++number) {
    LinkState* link = links_[number];
    const bool is_usable = link == nullptr || link->is_trusted() || (may_probe && link->settle());
    is_direct_[number] = is_usable;
    are_all_direct_ = are_all_direct_ && is_usable;
  }
}

void RankLinks::refresh(const char* name, Streams streams, SourceLocation where) {
  const bool is_captured = state_of(streams[0]).is_capturing();
  read_states(!is_captured);
  // A graph's copies are staged through memory of its own.
  if (are_all_direct_ || is_captured) return;
  for (const Stream& stream : streams) reserve_staging({name, {stream, where}}, state_of(stream).device);
}

const std::byte* read_in_kernel(const Operation& operation, const Stream& stream, const Region& memory) {
  return reach_in_kernel(operation, stream, memory, *memory.origin.device, operation.device());
}

std::byte* write_in_kernel(const Operation& operation, const Stream& stream, const Region& memory) {
  return reach_in_kernel(operation, stream, memory, operation.device(), *memory.origin.device);
}

}  // namespace polygpu::detail
