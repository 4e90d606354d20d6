// Communicator::split().
#include <algorithm>
#include <map>

#include "collectives/communicator_state.hpp"
#include "collectives/operands.hpp"
#include "runtime/device/device_state.hpp"

namespace polygpu {
namespace detail {
namespace {

/// The devices of each colour, by their keys and then by their places.
std::map<int, std::vector<Device>> devices_by_colour(const DeviceGroup& group,
                                                     const std::vector<int>& colours,
                                                     const std::vector<int>& keys) {
  std::multimap<int, std::size_t> places_by_key;
  for (std::size_t place = 0; place < group.size(); ++place)
    places_by_key.emplace(keys.empty() ? 0 : keys[place], place);
  std::map<int, std::vector<Device>> parts;
  for (const auto& [key, place] : places_by_key) {
    if (colours[place] >= 0) parts[colours[place]].push_back(group[place]);
  }
  return parts;
}

}  // namespace
}  // namespace detail

std::vector<Communicator> Communicator::split(const std::vector<int>& colours, const std::vector<int>& keys,
                                              SourceLocation where) {
  detail::CommunicatorState& shared = state();
  const detail::Members& members = shared.members;
  shared.abandon_on_failure(streams_, [&] {
    for (const Stream& stream : streams_)
      detail::state_of(stream).refuse_capture({"split", {stream, where}}, "making a communicator");
    shared.check_and_agree("split", [&] {
      detail::check_one_for_each_device("split", "a colour", members, colours.size());
      if (!keys.empty()) detail::check_one_for_each_device("split", "a key", members, keys.size());
    });
    // NCCL may deadlock if one communicator connects, or runs its trial, beside another's kernels.
    if (shared.vendor) shared.await_all_calls(where);
  });

  // A new communicator that fails to start does no harm to this one.
  std::vector<Communicator> parts;
  if (shared.processes != nullptr) {
    if (auto part = shared.processes->split(colours[0], keys.empty() ? 0 : keys[0], members.group.primary()))
      parts.push_back(std::move(*part));
  } else {
    for (const auto& [colour, devices] : detail::devices_by_colour(members.group, colours, keys))
      parts.push_back(shared.make_part(DeviceGroup(devices)));
  }
  if (!shared.vendor) {
    for (const Communicator& part : parts) part.state().transport_reason = shared.transport_reason;
  }
  return parts;
}

}  // namespace polygpu
