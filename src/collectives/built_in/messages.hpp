// How the built-in engine moves data that needs no arithmetic in few launches.
#pragma once

#include "collectives/built_in/copy_kernel.hpp"
#include "collectives/built_in/rank_links.hpp"
#include "runtime/device/operation.hpp"

namespace polygpu::detail {

/// A call that reads and writes no more than this in all is done by one device. That takes it less time than
/// the host would need for the launches and waits that share the work out.
inline constexpr std::size_t most_bytes_for_one_device = std::size_t{256} << 10;

/// Collects short copies over direct links, and queues them as one kernel. It lives within one call.
class ShortCopier {
 public:
  ShortCopier(const char* name, const StreamAt& stream) : stream_(stream), operation_(name, stream) {}

  void add(const Region& source, const Region& target);
  /// Queues what has been added.
  void flush();

 private:
  StreamAt stream_;
  Operation operation_;
  ShortCopies copies_;
};

/// Queues an exchange whose sends and receives pair up, with the waits around it.
void deliver_messages(const Exchange& exchange, const RankLinks& links, CallEvents& events);

}  // namespace polygpu::detail
