#pragma once

#include <polygpu/buffer.hpp>

#include <list>
#include <memory>

#include "collectives/engine.hpp"

namespace polygpu::detail {

class Capture;

/// Queues a copy of `memory` into a new buffer, and makes `memory` name that buffer.
DeviceBuffer<std::byte> copy_to_scratch(const StreamAt& stream, Region& memory);

/// Pairs sends with receives where all ranks are in this process. It keeps each send whose receive has not
/// been called yet. Only the thread that is using the communicator touches it, so it has no lock.
class LocalMessages {
 public:
  struct EarlySend {
    LocalMessage message;  ///< It names `copy`, and not the user's memory.
    DeviceBuffer<std::byte> copy;
    Event copied;                      ///< The receive may come through a handle with other streams.
    std::shared_ptr<Capture> capture;  ///< Only a receive in the same capture, or in none, can match it.
  };

  /// Replaces the exchange's sends by the oldest matching send for each of its receives, from this call or an
  /// earlier one, and keeps the others. Returns the early sends that were matched, whose buffers must live
  /// until the exchange has been queued.
  std::list<EarlySend> match(Exchange& exchange);

 private:
  std::list<EarlySend> early_sends_;
};

}  // namespace polygpu::detail
