// Ghost exchanges against a reference on the host, for a communicator of any kind.
#pragma once

#include "support.hpp"

namespace test {

/// Both directions, for several layouts in which a rank has up to `ghosts` ghosts. With `is_captured`, each
/// call is recorded in a graph and then launched.
void check_ghost_exchanges(pg::Communicator& ranks, std::size_t ghosts, bool is_captured = false);

}  // namespace test
