#include "collectives/local_messages.hpp"

#include <polygpu/copy.hpp>

#include <algorithm>

#include "collectives/operands.hpp"
#include "runtime/device/device_state.hpp"

namespace polygpu::detail {
namespace {

/// A send that a receive may match.
struct Offer {
  const LocalMessage* send;
  bool is_taken = false;
};

/// Takes the oldest offer that is left between the receive's two ranks, which must have its size and type.
const LocalMessage& take_offer(std::span<Offer> offers, const LocalMessage& receive) {
  const auto found = std::ranges::find_if(offers, [&](const Offer& offer) {
    return !offer.is_taken && offer.send->place == receive.peer && offer.send->peer == receive.place;
  });
  const bool is_offered = found != offers.end();
  if (!is_offered || found->send->type != receive.type ||
      found->send->memory.bytes() != receive.memory.bytes()) {
    const std::string sent = is_offered ? describe_amount(*found->send) : "nothing, in this call or earlier,";
    reject("send_and_receive: ",
           describe_mismatch(receive.peer, sent, receive.place, describe_amount(receive)));
  }
  found->is_taken = true;
  return *found->send;
}

}  // namespace

DeviceBuffer<std::byte> copy_to_scratch(const StreamAt& stream, Region& memory) {
  DeviceBuffer<std::byte> scratch(stream, memory.bytes());
  copy(stream, memory, region_of(scratch));
  memory = region_of(scratch);
  return scratch;
}

std::list<LocalMessages::EarlySend> LocalMessages::match(Exchange& exchange) {
  // Nothing can receive a send any more once its capture has ended.
  std::erase_if(early_sends_, [](const EarlySend& early) {
    return early.capture && early.capture != state_of(early.copy.stream()).capture();
  });
  const std::shared_ptr<Capture> capture = state_of(exchange.streams[0]).capture();
  std::vector<Offer> offers;
  std::vector<std::list<EarlySend>::iterator> offered_early;
  for (auto early = early_sends_.begin(); early != early_sends_.end(); ++early) {
    if (early->capture != capture) continue;
    offers.push_back({&early->message});
    offered_early.push_back(early);
  }
  for (const LocalMessage& send : exchange.sends) offers.push_back({&send});

  std::vector<LocalMessage> paired;
  paired.reserve(exchange.receives.size());
  for (const LocalMessage& receive : exchange.receives) paired.push_back(take_offer(offers, receive));

  // The copies come first, so that nothing has changed if there is no memory for one.
  std::list<EarlySend> added;
  for (const Offer& offer : std::span(offers).subspan(offered_early.size())) {
    if (offer.is_taken) continue;
    LocalMessage message = *offer.send;
    const Stream& stream = exchange.streams[message.place];
    DeviceBuffer<std::byte> copy = copy_to_scratch({stream, exchange.where}, message.memory);
    added.push_back({message, std::move(copy), stream.record(exchange.where), capture});
  }
  std::list<EarlySend> used;
  for (std::size_t number = 0; number < offered_early.size(); ++number) {
    if (offers[number].is_taken) used.splice(used.end(), early_sends_, offered_early[number]);
  }
  early_sends_.splice(early_sends_.end(), added);
  for (const EarlySend& early : used) {
    const Stream& stream = exchange.streams[early.message.place];
    if (stream != early.copy.stream()) stream.wait(early.copied, exchange.where);
  }
  exchange.sends = std::move(paired);
  return used;
}

}  // namespace polygpu::detail
