#pragma once

#include <mutex>
#include <set>
#include <vector>

#include "runtime/device/operation.hpp"

namespace polygpu::detail {

/// The library's side of a graph capture: the streams that are in it, and the memory blocks that its graph
/// will use. Any thread that queues work on one of those streams may use it; mutex_ guards every member.
class Capture : public std::enable_shared_from_this<Capture> {
 public:
  Capture() = default;
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() = default;

  /// Adds a stream to the capture. Throws if the capture has ended, or the stream is in another.
  void join(const Operation& operation, StreamState& stream);
  /// Keeps a block from its pool until whoever takes it from end() releases it.
  void hold(Block& block);
  /// Takes the streams out of the capture, and returns the blocks, which the caller must release.
  std::set<Block*> end();

 private:
  backend::PrivateMutex mutex_;
  std::vector<StreamState*> streams_;
  std::set<Block*> blocks_;
  bool has_ended_ = false;
};

}  // namespace polygpu::detail
