#include "collectives/built_in/messages.hpp"

#include <polygpu/copy.hpp>

#include <array>
#include <bitset>

#include "collectives/built_in/reduce_kernel.hpp"
#include "seam/observation.hpp"

namespace polygpu::detail {
namespace {

/// For each rank, the other ranks that send to it.
using Senders = std::array<std::bitset<max_built_in_ranks>, max_built_in_ranks>;

/// Calls use(sender, receiver) once for each pair of ranks that has messages.
template <class Use>
void for_each_pair(const Senders& senders, std::size_t ranks, Use use) {
  for (std::size_t receiver = 0; receiver < ranks; ++receiver) {
    for (std::size_t sender = 0; sender < ranks; ++sender) {
      if (senders[receiver][sender]) use(sender, receiver);
    }
  }
}

void copy_all_on_first(const Exchange& exchange) {
  ShortCopier copier(exchange.name, {exchange.streams[0], exchange.where});
  for (std::size_t i = 0; i < exchange.sends.size(); ++i)
    copier.add(exchange.sends[i].memory, exchange.receives[i].memory);
  copier.flush();
}

/// The receiver fetches its messages. If several are short, one kernel takes those.
void fetch_messages(const Exchange& exchange, const RankLinks& links, std::size_t receiver) {
  const auto is_short = [&](const LocalMessage& receive) {
    return receive.place == receiver && links.is_direct(receive.peer, receiver) &&
           receive.memory.bytes() <= most_bytes_for_one_device;
  };
  const bool uses_kernel = std::ranges::count_if(exchange.receives, is_short) > 1;
  const StreamAt stream(exchange.streams[receiver], exchange.where);
  ShortCopier copier(exchange.name, stream);
  for (std::size_t i = 0; i < exchange.receives.size(); ++i) {
    const LocalMessage& receive = exchange.receives[i];
    if (uses_kernel && is_short(receive)) {
      copier.add(exchange.sends[i].memory, receive.memory);
    } else if (receive.place == receiver) {
      copy(stream, exchange.sends[i].memory, receive.memory);
    }
  }
  copier.flush();
}

}  // namespace

void ShortCopier::add(const Region& source, const Region& target) {
  if (source.bytes() == 0 || source.data == target.data) return;
  // The checker reports a kernel that reads unwritten memory, such as padding, but lets a copy pass it on.
  if constexpr (backend::is_checking) {
    copy(stream_, source, target);
  } else {
    if (copies_.count == ShortCopies::capacity) flush();
    copies_.pieces[copies_.count++] = {read_in_kernel(operation_, stream_.stream, source),
                                       write_in_kernel(operation_, stream_.stream, target), source.bytes()};
  }
}

void ShortCopier::flush() {
  if (copies_.count != 0) launch_short_copies(stream_, copies_);
  copies_.count = 0;
}

void deliver_messages(const Exchange& exchange, const RankLinks& links, CallEvents& events) {
  const Streams streams = exchange.streams;
  Senders senders{};
  std::size_t pairs = 0;
  std::size_t bytes = 0;
  for (const LocalMessage& receive : exchange.receives) {
    bytes += receive.memory.bytes();
    if (receive.peer == receive.place || senders[receive.place][receive.peer]) continue;
    senders[receive.place][receive.peer] = true;
    ++pairs;
  }
  const auto fetch_on_each = [&] {
    for (std::size_t place = 0; place < streams.size(); ++place) fetch_messages(exchange, links, place);
  };

  // The ranks of a send and its receive must not hold up any others.
  if (exchange.involves_all_ranks && links.are_all_direct() && 2 * bytes <= most_bytes_for_one_device) {
    events.join_into_first(streams);
    copy_all_on_first(exchange);
    events.end_with_first(streams);
  } else if (exchange.involves_all_ranks && pairs > 2 * streams.size()) {
    events.join_all(streams);  // which takes fewer waits than the pairs would
    fetch_on_each();
    events.end_together(streams);
  } else {
    for_each_pair(senders, streams.size(), [&](std::size_t sender, std::size_t receiver) {
      streams[receiver].wait(events.begun(sender), exchange.where);
    });
    fetch_on_each();
    events.end_separately(streams);
    for_each_pair(senders, streams.size(), [&](std::size_t sender, std::size_t receiver) {
      streams[sender].wait(events.ended(receiver), exchange.where);
    });
  }
}

}  // namespace polygpu::detail
