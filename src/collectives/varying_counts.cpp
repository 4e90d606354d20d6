// The all-to-all whose parts differ in size, and the exchange of its counts.
#include <algorithm>

#include "collectives/communicator_state.hpp"
#include "collectives/operands.hpp"
#include "runtime/device/device_state.hpp"
#include "runtime/memory/regions.hpp"

namespace polygpu {
namespace detail {
namespace {

using Counts = Communicator::Counts;

void check_counts(const char* name, const char* role, const Members& members, const Counts& counts) {
  check_one_for_each_device(name, role, members, counts.size());
  for (std::size_t place = 0; place < counts.size(); ++place) {
    if (counts[place].size() == members.all_ranks) continue;
    reject(name, ": rank ", members.first_rank + place, " needs ", role, " for each of ", members.all_ranks,
           " ranks, but has ", counts[place].size());
  }
}

/// What each rank of this process is sent, by what all the ranks say that they send.
Counts incoming_counts(const char* name, const CommunicatorState& state, const Counts& sent) {
  if (state.processes != nullptr) return {state.processes->all_to_all(name, sent[0])};
  Counts incoming(sent.size(), std::vector<std::size_t>(sent.size()));
  for (std::size_t from = 0; from < sent.size(); ++from) {
    for (std::size_t to = 0; to < sent.size(); ++to) incoming[to][from] = sent[from][to];
  }
  return incoming;
}

/// The front of an operand that holds all its parts. Throws if it is too short.
Region used_part(const Operation& operation, const char* role, const Region& operand, ElementType type,
                 const std::vector<std::size_t>& counts) {
  check_device_of_operand(operation, role, operand);
  const std::size_t size = operand.bytes() / type.bytes;
  std::size_t used = 0;
  for (const std::size_t count : counts) {
    if (count > size - used)
      operation.reject("its ", role, " has ", size, " elements, which is less than the sum of its counts");
    used += count;
  }
  return elements_of(operand, type, 0, used);
}

void check_varying_operands(const Members& members, Streams streams, const Collective& operands,
                            const Counts& sent, const Counts& expected, SourceLocation where) {
  check_one_for_each_device("all_to_all", "an input", members, operands.inputs.size());
  check_one_for_each_device("all_to_all", "an output", members, operands.outputs.size());
  check_counts("all_to_all", "send counts", members, sent);
  check_counts("all_to_all", "receive counts", members, expected);
  for (std::size_t place = 0; place < streams.size(); ++place) {
    const Operation operation("all_to_all", {streams[place], where});
    if (overlap(used_part(operation, "input", operands.inputs[place], operands.type, sent[place]),
                used_part(operation, "output", operands.outputs[place], operands.type, expected[place])))
      operation.reject("its input and output overlap; with varying counts it cannot work in place");
  }
}

void compare_counts(const Members& members, ElementType type, const Counts& incoming,
                    const Counts& expected) {
  for (std::size_t place = 0; place < expected.size(); ++place) {
    const auto [sent, wanted] = std::ranges::mismatch(incoming[place], expected[place]);
    if (sent == incoming[place].end()) continue;
    const auto from = static_cast<std::size_t>(sent - incoming[place].begin());
    reject("all_to_all: ", describe_mismatch(from, describe(*sent, type), members.first_rank + place,
                                             describe(*wanted, type)));
  }
}

}  // namespace
}  // namespace detail

void Communicator::run(const detail::Collective& operands, const Counts& send_counts,
                       const Counts& receive_counts, SourceLocation where) {
  constexpr const char* name = "all_to_all";
  detail::CommunicatorState& shared = state();
  const detail::Members& members = shared.members;
  shared.abandon_on_failure(streams_, [&] {
    const bool is_captured = shared.check_capture(name, streams_, shared.engine(), where);
    const std::string description = shared.processes == nullptr
                                        ? std::string()
                                        : text::concat("all_to_all with counts of ", describe(operands.type),
                                                       detail::describe_capture(is_captured));
    shared.check_and_agree(description, [&] {
      detail::check_varying_operands(members, streams_, operands, send_counts, receive_counts, where);
    });
    shared.check_and_agree(description, [&] {
      detail::compare_counts(members, operands.type, detail::incoming_counts(name, shared, send_counts),
                             receive_counts);
    });
    detail::Exchange exchange{.name = name, .streams = streams_, .involves_all_ranks = true, .where = where};
    add_parts(exchange, members, operands.type, {operands.inputs, send_counts},
              {operands.outputs, receive_counts});
    shared.queue(exchange);
  });
}

Communicator::Counts Communicator::exchange_counts(const Counts& send_counts) {
  constexpr const char* name = "exchange_counts";
  detail::CommunicatorState& shared = state();
  Counts incoming;
  shared.abandon_on_failure(streams_, [&] {
    shared.check_and_agree(name,
                           [&] { detail::check_counts(name, "send counts", shared.members, send_counts); });
    incoming = detail::incoming_counts(name, shared, send_counts);
  });
  return incoming;
}

}  // namespace polygpu
