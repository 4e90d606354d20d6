#include "compat/nccl/exchange.hpp"

#include <cstdio>

#include "common/text.hpp"

namespace polygpu::port::nccl {
namespace {

constexpr std::chrono::milliseconds look_interval{20};

std::string rank_and_call(const Operation& operation) {
  return text::concat("rank ", operation.communicator->rank, "'s ", to_text(operation.call));
}

std::string describe_wait(const Operation& operation, int partner) {
  const std::string waiter = text::concat(rank_and_call(operation), " waits for rank ", partner);
  if (operation.communicator->mailbox->is_gone(partner)) return waiter + ", which has gone";
  if (operation.call.is_collective())
    return waiter + text::concat(" to begin its collective number ", operation.number + 1,
                                 ". All ranks must make the same calls in the same order");
  return waiter + (operation.call.routine == Routine::send ? " to receive" : " to send") +
         ". Sends and receives that depend on each other must be in one group";
}

/// Tells the other processes that this one is stuck. True if all of them are, or have gone.
bool are_all_stuck(Communicator& communicator) {
  bool all = true;
  for (int other = 0; other < communicator.size(); ++other) {
    if (communicator.peer(other).mailbox) continue;
    communicator.send(other, {{{communicator.rank, Channel::stuck}}});
    all = all && (communicator.mailbox->is_stuck(other) || communicator.mailbox->is_gone(other));
  }
  return all;
}

[[noreturn]] void fail_exchange(Communicator& communicator, ncclResult_t result, const std::string& cause) {
  communicator.async_error = result;
  throw sim::LibraryFailure("NCCL: " + cause);
}

/// Nothing if the communicator is aborted meanwhile.
std::optional<Message> await_message(const Operation& operation, int partner) {
  using enum sim::Stalled::Outlook;
  Communicator& communicator = *operation.communicator;
  Mailbox& mailbox = *communicator.mailbox;
  const Label label = operation.label_from(partner);
  if (auto message = mailbox.take(label)) return message;

  sim::Stalled stalled;
  bool has_told = false;
  while (!communicator.is_aborted) {
    const bool has_gone = mailbox.is_gone(partner);
    if (auto message = mailbox.take(label, look_interval)) return message;
    // The device stays sound, since the program may notice this, abort and carry on.
    if (has_gone) communicator.async_error = ncclRemoteError;
    const auto outlook = stalled.look();
    if (outlook == hopeless && (are_all_stuck(communicator) || has_gone) && !stalled.is_in_deadlock())
      sim::Stalled::declare_deadlock();
    if (stalled.is_in_deadlock())
      fail_exchange(communicator, has_gone ? ncclRemoteError : ncclInvalidUsage,
                    "deadlock: " + describe_wait(operation, partner));
    if (outlook != hopeful && !std::exchange(has_told, true))
      std::fprintf(stderr, "polygpu: NCCL: after %d s, %s\n", static_cast<int>(sim::patience().count()),
                   describe_wait(operation, partner).c_str());
  }
  return std::nullopt;
}

}  // namespace

void exchange(const std::vector<Operation>& operations) {
  for (const Operation& operation : operations) operation.send_messages();
  for (const Operation& operation : operations) {
    std::vector<Message> messages;
    for (const int partner : operation.partners()) {
      std::optional<Message> message = await_message(operation, partner);
      if (!message) return;
      const Description& theirs = message->envelope.call;
      if (!match(operation.call, theirs))
        fail_exchange(*operation.communicator, ncclInvalidUsage,
                      text::concat("mismatched calls: ", rank_and_call(operation), " meets rank ", partner,
                                   "'s ", to_text(theirs)));
      messages.push_back(std::move(*message));
    }
    operation.finish_with(messages);
  }
}

}  // namespace polygpu::port::nccl
