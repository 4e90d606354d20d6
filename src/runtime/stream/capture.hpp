#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "runtime/device/operation.hpp"
#include "runtime/stream/dependencies.hpp"

namespace polygpu::detail {

/// The library's side of a graph capture: the streams that are in it, and the memory blocks, GPUs and links
/// that its graph will use. Any thread that queues work on one of those streams may use it; mutex_ guards the
/// members after it.
class Capture : public std::enable_shared_from_this<Capture> {
 public:
  /// What a graph takes over from its capture. It must release the blocks.
  struct Resources {
    std::set<Block*> blocks;
    Needs needs;
    std::set<std::shared_ptr<void>> kept;
  };

  Capture() noexcept;
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() = default;

  /// Adds a stream to the capture. Throws if the capture has ended, or the stream is in another.
  void join(const Operation& operation, StreamState& stream);
  /// Keeps a block from its pool until whoever takes it from end() releases it.
  void hold(Block& block);
  void add(LinkState& link);
  /// Keeps an object alive until the graph has been destroyed.
  void keep(std::shared_ptr<void> object);
  /// Takes the streams out of the capture. Call it once, in any case.
  Resources end();

  [[nodiscard]] bool is_by_this_thread() const noexcept { return thread_ == std::this_thread::get_id(); }
  /// Whether any capture of the process has yet to end.
  static bool are_any_open() noexcept;
  /// Whether this thread is in the step of a Recording that is being made.
  static bool& is_thread_recording() noexcept {
    thread_local bool is_recording = false;
    return is_recording;
  }

 private:
  const std::thread::id thread_ = std::this_thread::get_id();
  backend::PrivateMutex mutex_;
  std::vector<StreamState*> streams_;
  Resources resources_;
  bool has_ended_ = false;
};

}  // namespace polygpu::detail
