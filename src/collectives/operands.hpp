// Checks what a caller gives to a communicator.
#pragma once

#include "collectives/engine.hpp"

namespace polygpu::detail {

class Operation;

CheckedCollective check_operands(const Members& members, Streams streams, Collective collective,
                                 SourceLocation where);

Exchange check_operands(const Members& members, Streams streams, const std::vector<Send>& sends,
                        const std::vector<Receive>& receives, SourceLocation where);

/// Throws unless the call `name` was given as many of `what` as this process has ranks.
void check_one_for_each_device(const char* name, const char* what, const Members& members, std::size_t given);
/// Throws unless the operand is empty or on the operation's device.
void check_device_of_operand(const Operation& operation, const char* role, const Region& memory);
/// Throws unless there is one stream for each device, in the group's order.
void check_streams(const char* name, const Members& members, Streams streams, SourceLocation where);

/// For each rank of this process: memory, and the elements of its consecutive parts, one for each rank.
struct PartedOperands {
  const std::vector<Region>& memory;
  const Communicator::Counts& counts;
};

/// Adds a message for each part that is not empty. The counts must fit the memory, and agree between ranks.
void add_parts(Exchange& exchange, const Members& members, ElementType type, PartedOperands sent,
               PartedOperands received);

/// "5 int32"
std::string describe_amount(const Message& message);
/// "rank 0 sends 5 int32 to rank 1, which expects 4 int32"
std::string describe_mismatch(std::size_t from, const std::string& sent, std::size_t to,
                              const std::string& expected);

}  // namespace polygpu::detail
