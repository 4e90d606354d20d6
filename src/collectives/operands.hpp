// Checks what a caller gives to a communicator.
#pragma once

#include "collectives/engine.hpp"

namespace polygpu::detail {

CheckedCollective check_operands(const Members& members, Collective collective, SourceLocation where);

Exchange check_operands(const Members& members, const std::vector<Send>& sends,
                        const std::vector<Receive>& receives, SourceLocation where);

/// "rank 0 sends 5 int32 to rank 1, which expects 4 int32"
std::string describe_mismatch(std::size_t from, const std::string& sent, std::size_t to,
                              const std::string& expected);

}  // namespace polygpu::detail
