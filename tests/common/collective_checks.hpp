// Collectives against a reference on the host, for a communicator of any kind.
#pragma once

#include "support.hpp"

namespace test {

/// Every collective and message, in place and not, with `count` elements in each part.
void check_all_collectives(pg::Communicator& ranks, std::size_t count);
/// Every reduction of every type.
void check_all_reductions(pg::Communicator& ranks, std::size_t count);
/// all_to_all with counts, which are multiples of `scale`, exchange_counts and all_gather_on_host.
void check_varying_counts(pg::Communicator& ranks, std::size_t scale);
/// Calls through several handles, whose streams are new ones and those of an array.
void check_on_callers_streams(pg::Communicator& ranks);
/// A graph of every kind of call, which is launched several times. The streams must be able to share one.
void check_captured_collectives(pg::Communicator& ranks, std::size_t count);
/// Splits the ranks in several ways, and runs collectives on the parts.
void check_splitting(pg::Communicator& ranks);

/// Its partitions, or itself. Only those can share a graph on every vendor's GPUs.
pg::DeviceGroup devices_of_first_gpu();
/// A new stream on each of this process's devices.
std::vector<pg::Stream> new_streams(const pg::Communicator& ranks);
/// Captures what `enqueue` puts on all of those streams. The graph is for the first one's device.
pg::Graph capture_on_all(const std::vector<pg::Stream>& streams, const std::function<void()>& enqueue);
/// Launches such a graph after the work of all the streams, and before what they get next.
void launch_on_all(const std::vector<pg::Stream>& streams, const pg::Graph& graph);

}  // namespace test
