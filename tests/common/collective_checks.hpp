// Collectives against a reference on the host, for a communicator of any kind.
#pragma once

#include "support.hpp"

namespace test {

/// Every collective and message, in place and not, with `count` elements in each part.
void check_all_collectives(pg::Communicator& ranks, std::size_t count);
/// Every reduction of every type.
void check_all_reductions(pg::Communicator& ranks, std::size_t count);

}  // namespace test
