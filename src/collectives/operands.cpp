#include "collectives/operands.hpp"

#include <polygpu/span.hpp>

#include <algorithm>

#include "runtime/device/device_state.hpp"
#include "runtime/memory/regions.hpp"

namespace polygpu::detail {
namespace {

/// Returns how many elements each of the operand's parts has.
std::size_t check_operand(const Operation& operation, const char* role, const Region& memory,
                          ElementType type, std::size_t parts) {
  check_device_of_operand(operation, role, memory);
  const std::size_t size = memory.bytes() / type.bytes;
  if (size % parts != 0)
    operation.reject("its ", role, " has ", size, " elements, which do not make ", parts, " equal parts");
  return size / parts;
}

/// Input and output may overlap only in place: they are the same, or the shorter is this rank's part of the
/// longer.
void check_in_place_overlap(const Operation& operation, const CheckedCollective& collective,
                            std::size_t place, std::size_t rank) {
  const Region& input = collective.inputs[place];
  const Region& output = collective.outputs[place];
  if (!overlap(input, output)) return;
  const bool is_input_longer = input.bytes() > output.bytes();
  const Region& whole = is_input_longer ? input : output;
  const Region& part = is_input_longer ? output : input;
  const std::size_t in_place_offset = part.bytes() == whole.bytes() ? 0 : rank * part.bytes();
  if (part.data != whole.data + in_place_offset)
    operation.reject("its input and output overlap, but not as they do in place");
}

LocalMessage check_message(const Operation& operation, const Members& members, const Message& message) {
  if (message.peer >= members.all_ranks)
    operation.reject("there is no rank ", message.peer, " among ", members.all_ranks);
  const Device device = device_of(message.memory.origin);
  const auto found = std::ranges::find(members.group, device);
  if (found == members.group.end())
    operation.reject("a message is on device ", device.index(), ", which is not in the group");
  return {message, static_cast<std::size_t>(found - members.group.begin())};
}

/// In the order of the addresses, since a halo exchange may have hundreds of messages.
void check_message_overlap(const Exchange& exchange) {
  struct Extent {
    const std::byte* begin;
    const std::byte* end;
    const LocalMessage* receive;  ///< Null for a send.
  };
  std::vector<Extent> extents;
  extents.reserve(exchange.sends.size() + exchange.receives.size());
  const auto add = [&](const Region& memory, const LocalMessage* receive) {
    if (memory.bytes() != 0) extents.push_back({memory.data, memory.data + memory.bytes(), receive});
  };
  for (const LocalMessage& send : exchange.sends) add(send.memory, nullptr);
  for (const LocalMessage& receive : exchange.receives) add(receive.memory, &receive);
  std::ranges::sort(extents, {}, &Extent::begin);

  Extent furthest{};  // Of those so far, the one that ends last.
  for (const Extent& next : extents) {
    const LocalMessage* receive = next.receive != nullptr ? next.receive : furthest.receive;
    if (receive != nullptr && std::less()(next.begin, furthest.end))
      reject("send_and_receive: what is received from rank ", receive->peer, " overlaps another message");
    if (std::less()(furthest.end, next.end)) furthest = next;
  }
}

void add_messages(std::vector<LocalMessage>& messages, ElementType type, PartedOperands operands) {
  for (std::size_t place = 0; place < operands.counts.size(); ++place) {
    std::size_t first = 0;
    for (std::size_t peer = 0; const std::size_t count : operands.counts[place]) {
      if (count != 0)
        messages.push_back({{elements_of(operands.memory[place], type, first, count), type, peer}, place});
      first += count;
      ++peer;
    }
  }
}

}  // namespace

void check_one_for_each_device(const char* name, const char* what, const Members& members,
                               std::size_t given) {
  if (given != members.group.size())
    reject(name, ": it needs ", what, " for each of ", members.group.size(), " devices, but was given ",
           given);
}

void check_device_of_operand(const Operation& operation, const char* role, const Region& memory) {
  if (memory.bytes() != 0 && memory.origin.device != &operation.device()) {
    operation.reject("its ", role, " is on device ", memory.origin.device->index,
                     "; give the operands in the group's order");
  }
}

void check_streams(const char* name, const Members& members, Streams streams, SourceLocation where) {
  check_one_for_each_device(name, "a stream", members, streams.size());
  for (std::size_t place = 0; place < streams.size(); ++place) {
    if (streams[place].device() == members.group[place]) continue;
    throw Error(ErrorKind::invalid_argument,
                text::concat(name, ": stream ", place, " is on device ", streams[place].device().index(),
                             " but must be on device ", members.group[place].index(),
                             "; give the streams in the group's order"),
                {.location = where});
  }
}

CheckedCollective check_operands(const Members& members, Streams streams, Collective collective,
                                 SourceLocation where) {
  CheckedCollective checked{
      .shape = {.kind = collective.kind, .ranks = members.all_ranks, .root = collective.root},
      .type = collective.type,
      .reduction = collective.reduction,
      .inputs = std::move(collective.inputs),
      .outputs = std::move(collective.outputs),
      .streams = streams,
      .where = where};
  CollectiveShape& shape = checked.shape;
  const Operation whole(shape.name(), {streams[0], where});
  const std::size_t places = streams.size();
  if (shape.root >= shape.ranks) whole.reject("there is no rank ", shape.root, " among ", shape.ranks);
  for (auto* operands : {&checked.inputs, &checked.outputs}) {
    if (shape.kind == Collective::Kind::barrier) operands->resize(places);
    if (operands->size() != places)
      whole.reject("it needs an operand for each of ", places, " devices, but was given ", operands->size());
  }

  // The first operand that is used sets the count, and the others must agree with it.
  struct {
    const char* role = nullptr;
    std::size_t rank = 0;
    std::size_t size = 0;
  } first;
  for (std::size_t place = 0; place < places; ++place) {
    const Operation operation(shape.name(), {streams[place], where});
    const std::size_t rank = members.first_rank + place;
    const auto check = [&](const char* role, Region& memory, std::size_t parts) {
      if (parts == 0) {
        memory = {};  // this rank does not use it
        return;
      }
      const std::size_t count = check_operand(operation, role, memory, checked.type, parts);
      if (first.role == nullptr) {
        shape.count = count;
        first = {role, rank, count * parts};
      } else if (count != shape.count) {
        operation.reject("rank ", rank, "'s ", role, " has ", count * parts, " elements but needs ",
                         shape.count * parts, ", since rank ", first.rank, "'s ", first.role, " has ",
                         first.size);
      }
    };
    check("input", checked.inputs[place], shape.input_parts(rank));
    check("output", checked.outputs[place], shape.output_parts(rank));
    check_in_place_overlap(operation, checked, place, rank);
  }
  return checked;
}

Exchange check_operands(const Members& members, Streams streams, const std::vector<Send>& sends,
                        const std::vector<Receive>& receives, SourceLocation where) {
  Exchange exchange{.name = "send_and_receive", .streams = streams, .where = where};
  const Operation operation(exchange.name, {streams[0], where});
  exchange.sends.reserve(sends.size());
  exchange.receives.reserve(receives.size());
  for (const Send& send : sends) exchange.sends.push_back(check_message(operation, members, send));
  for (const Receive& receive : receives)
    exchange.receives.push_back(check_message(operation, members, receive));
  check_message_overlap(exchange);
  return exchange;
}

void add_parts(Exchange& exchange, const Members& members, ElementType type, PartedOperands sent,
               PartedOperands received) {
  add_messages(exchange.sends, type, sent);
  add_messages(exchange.receives, type, received);
  if (members.group.size() != members.all_ranks) return;
  // The receives are in the order of their receivers, and then of their senders.
  std::ranges::sort(exchange.sends, {},
                    [](const LocalMessage& send) { return std::pair(send.peer, send.place); });
}

std::string describe_amount(const Message& message) {
  return describe(message.memory.bytes() / message.type.bytes, message.type);
}

std::string describe_mismatch(std::size_t from, const std::string& sent, std::size_t to,
                              const std::string& expected) {
  return text::concat("rank ", from, " sends ", sent, " to rank ", to, ", which expects ", expected);
}

}  // namespace polygpu::detail
