#pragma once

#include <mutex>
#include <set>
#include <vector>

#include "runtime/device/operation.hpp"

namespace polygpu::detail {

/// The library's side of a graph capture: the streams that are in it, and the memory that its graph will use.
class Capture : public std::enable_shared_from_this<Capture> {
 public:
  Capture() = default;
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() = default;

  void join(const Operation& operation, StreamState& stream);
  /// Keeps a block from its pool until whoever takes it from end() releases it.
  void hold(Block& block);
  /// Lets the streams go, and hands over the blocks.
  std::set<Block*> end();

 private:
  backend::PrivateMutex mutex_;
  std::vector<StreamState*> streams_;
  std::set<Block*> blocks_;
  bool has_ended_ = false;
};

}  // namespace polygpu::detail
