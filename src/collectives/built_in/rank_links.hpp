#pragma once

#include <vector>

#include "collectives/engine.hpp"

namespace polygpu::detail {

class LinkState;
class Operation;

/// Which links between the ranks' devices are direct, as they were at the latest refresh(). It has no lock.
class RankLinks {
 public:
  /// Probes the links, since a later probe would wait for whatever the user has queued by then.
  explicit RankLinks(const DeviceGroup& group);

  /// For the start of a call, since a link may have died or come back. Unless all are direct, it also takes
  /// the pinned memory for staging.
  void refresh(const char* name, Streams streams, SourceLocation where);

  [[nodiscard]] bool is_direct(std::size_t from, std::size_t to) const {
    return is_direct_[from * ranks_ + to];
  }
  [[nodiscard]] bool are_all_direct() const { return are_all_direct_; }

 private:
  void read_states(bool may_probe);

  std::size_t ranks_;
  std::vector<LinkState*> links_;  ///< Null from a device to itself.
  std::vector<bool> is_direct_;
  bool are_all_direct_ = false;
};

/// Declare that a kernel on `stream` will read or write memory, which may be across a direct link, and return
/// its address.
const std::byte* read_in_kernel(const Operation& operation, const Stream& stream, const Region& memory);
std::byte* write_in_kernel(const Operation& operation, const Stream& stream, const Region& memory);

}  // namespace polygpu::detail
