#pragma once

#include <polygpu/event.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace polygpu::detail {

/// Makes each stream wait for what those at its partners' places have queued. Partners name one another. It
/// does what Event::record() and Stream::wait() would, in less time, since the events must be the calling
/// thread's alone.
void join_partners(std::span<const Stream> streams, std::span<Event> events,
                   std::span<const std::vector<std::size_t>> partners);

}  // namespace polygpu::detail
