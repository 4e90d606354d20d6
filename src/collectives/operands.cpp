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
  if (memory.bytes() != 0 && memory.origin.device != &operation.device()) {
    operation.reject("its ", role, " is on device ", memory.origin.device->index,
                     "; give the operands in the group's order");
  }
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

LocalMessage check_message(const Members& members, const Message& message, SourceLocation where) {
  const Operation operation("send_and_receive", {members.streams[0], where});
  if (message.peer >= members.all_ranks)
    operation.reject("there is no rank ", message.peer, " among ", members.all_ranks);
  const Device device = device_of(message.memory.origin);
  const auto found = std::ranges::find(members.group, device);
  if (found == members.group.end())
    operation.reject("a message is on device ", device.index(), ", which is not in the group");
  return {message, static_cast<std::size_t>(found - members.group.begin())};
}

}  // namespace

CheckedCollective check_operands(const Members& members, Collective collective, SourceLocation where) {
  CheckedCollective checked{
      .shape = {.kind = collective.kind, .ranks = members.all_ranks, .root = collective.root},
      .type = collective.type,
      .reduction = collective.reduction,
      .inputs = std::move(collective.inputs),
      .outputs = std::move(collective.outputs),
      .where = where};
  CollectiveShape& shape = checked.shape;
  const Operation whole(shape.name(), {members.streams[0], where});
  const std::size_t places = members.streams.size();
  if (shape.root >= shape.ranks) whole.reject("there is no rank ", shape.root, " among ", shape.ranks);
  for (auto* operands : {&checked.inputs, &checked.outputs}) {
    if (shape.kind == Collective::Kind::barrier) operands->resize(places);
    if (operands->size() != places)
      whole.reject("it needs an operand for each of ", places, " devices, but was given ", operands->size());
  }

  // The first operand that is used sets the count, and the others must agree with it.
  std::string first_operand;
  for (std::size_t place = 0; place < places; ++place) {
    const Operation operation(shape.name(), {members.streams[place], where});
    const std::size_t rank = members.first_rank + place;
    const auto check = [&](const char* role, Region& memory, std::size_t parts) {
      if (parts == 0) {
        memory = {};  // this rank does not use it
        return;
      }
      const std::size_t count = check_operand(operation, role, memory, checked.type, parts);
      if (first_operand.empty()) {
        shape.count = count;
        first_operand = text::concat("rank ", rank, "'s ", role, " has ", count * parts);
      } else if (count != shape.count) {
        operation.reject("rank ", rank, "'s ", role, " has ", count * parts, " elements but needs ",
                         shape.count * parts, ", since ", first_operand);
      }
    };
    check("input", checked.inputs[place], shape.input_parts(rank));
    check("output", checked.outputs[place], shape.output_parts(rank));
    check_in_place_overlap(operation, checked, place, rank);
  }
  return checked;
}

Exchange check_operands(const Members& members, const std::vector<Send>& sends,
                        const std::vector<Receive>& receives, SourceLocation where) {
  Exchange exchange{{}, {}, where};
  for (const Send& send : sends) exchange.sends.push_back(check_message(members, send, where));
  for (const Receive& receive : receives) {
    const auto overlaps = [&](const LocalMessage& other) { return overlap(other.memory, receive.memory); };
    if (std::ranges::any_of(exchange.sends, overlaps) || std::ranges::any_of(exchange.receives, overlaps))
      reject("send_and_receive: what is received from rank ", receive.peer, " overlaps another message");
    exchange.receives.push_back(check_message(members, receive, where));
  }
  return exchange;
}

std::string describe_mismatch(std::size_t from, const std::string& sent, std::size_t to,
                              const std::string& expected) {
  return text::concat("rank ", from, " sends ", sent, " to rank ", to, ", which expects ", expected);
}

}  // namespace polygpu::detail
