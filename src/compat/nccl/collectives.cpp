#include "compat/nccl/collectives.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "compat/nccl/arithmetic.hpp"

namespace polygpu::port::nccl {
namespace {

std::size_t ranks_of(const Operation& operation) { return operation.communicator->peers.size(); }

std::size_t input_bytes(const Operation& operation) {
  const Description& call = operation.call;
  switch (call.routine) {
    case Routine::reduce_scatter: return call.bytes() * ranks_of(operation);
    case Routine::broadcast: return call.root == operation.communicator->rank ? call.bytes() : 0;
    case Routine::receive: return 0;
    default: return call.bytes();
  }
}

std::size_t output_bytes(const Operation& operation) {
  const Description& call = operation.call;
  switch (call.routine) {
    case Routine::all_gather: return call.bytes() * ranks_of(operation);
    case Routine::reduce: return call.root == operation.communicator->rank ? call.bytes() : 0;
    case Routine::send: return 0;
    default: return call.bytes();
  }
}

Channel channel_of(Routine sender) {
  if (sender == Routine::send) return Channel::to_receiver;
  return sender == Routine::receive ? Channel::to_sender : Channel::collective;
}

sim::Axes bytes_in_a_row(std::size_t bytes) { return {{static_cast<std::int64_t>(bytes)}}; }

}  // namespace

void Operation::take_number() {
  if (call.is_collective()) {
    number = communicator->collectives++;
  } else {
    Peer& peer = communicator->peer(call.root);
    number = call.routine == Routine::send ? peer.sends++ : peer.receives++;
  }
}

std::vector<sim::Operand> Operation::operands() const {
  std::vector all{
      sim::reads("the send buffer", static_cast<const std::byte*>(from), bytes_in_a_row(input_bytes(*this))),
      sim::writes("the receive buffer", static_cast<std::byte*>(to), bytes_in_a_row(output_bytes(*this)))};
  if (factor && factor->on_device != nullptr) {
    const Description one{.type = call.type, .count = 1};
    all.push_back(sim::reads("the factor", static_cast<const std::byte*>(factor->on_device),
                             bytes_in_a_row(one.bytes())));
  }
  return all;
}

bool Operation::reads_output_of(const Operation& other) const {
  const auto input = reinterpret_cast<std::uintptr_t>(from),
             output = reinterpret_cast<std::uintptr_t>(other.to);
  return std::max(input, output) < std::min(input + input_bytes(*this), output + output_bytes(other));
}

std::vector<int> Operation::partners() const {
  if (!call.is_collective()) return {call.root};
  std::vector<int> all(ranks_of(*this));
  std::iota(all.begin(), all.end(), 0);
  return all;
}

Label Operation::label_from(int partner) const {
  if (call.is_collective()) return {partner, Channel::collective, number};
  return {partner, channel_of(call.routine == Routine::send ? Routine::receive : Routine::send), number};
}

// The partners share one copy of the input, so the output may be the same memory.
void Operation::send_messages() const {
  const auto* first = static_cast<const std::byte*>(from);
  const auto input = std::make_shared<std::vector<std::byte>>(first, first + input_bytes(*this));
  if (factor)
    multiply_elements(call.type, *input,
                      factor->on_device != nullptr ? factor->on_device : factor->from_host.data());
  const sim::Past past = sim::past_of_this_work();

  for (const int partner : partners()) {
    Message message{{{communicator->rank, channel_of(call.routine), number}, call}};
    if (!input->empty() && (call.routine != Routine::reduce || partner == call.root)) {
      const std::size_t offset =
          call.routine == Routine::reduce_scatter ? static_cast<std::size_t>(partner) * call.bytes() : 0;
      message.envelope.payload_bytes = call.bytes();
      message.payload = {input, input->data() + offset};
      message.past = past;
    }
    communicator->send(partner, message);
  }
}

// Only data orders two ranks: on a GPU, a sender may be done before its receiver has begun.
void Operation::finish_with(const std::vector<Message>& messages) const {
  std::vector<const std::byte*> parts;
  for (const Message& message : messages) {
    sim::come_after(message.past);
    if (message.envelope.payload_bytes != 0) parts.push_back(message.payload.get());
  }
  if (parts.empty()) return;
  if (call.reduces()) return reduce_parts(call, parts, to);
  for (std::size_t i = 0; i < parts.size(); ++i)
    std::memcpy(static_cast<std::byte*>(to) + i * call.bytes(), parts[i], call.bytes());
}

}  // namespace polygpu::port::nccl
