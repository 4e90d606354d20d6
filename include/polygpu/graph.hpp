#pragma once

#include <polygpu/stream.hpp>

#include <functional>
#include <memory>

namespace polygpu {

namespace detail {
struct GraphState;
}  // namespace detail

/// Work that was recorded once and can be launched again and again, for far less than its calls would cost.
/// Copies of a Graph name the same work.
class Graph {
 public:
  /// Records, without running it, what `enqueue` puts on `stream` and on streams that wait for it. `stream`
  /// must wait for those in turn before `enqueue` returns. Synchronizing, callbacks and copies with host
  /// ranges are refused meanwhile.
  ///
  /// The graph keeps alive the buffers that `enqueue` makes on those streams, and those that it uses through
  /// copy(), fill(), a span argument of launch() or used_on().
  static Graph capture(StreamAt stream, const std::function<void()>& enqueue);

  Graph(const Graph&) = default;
  Graph& operator=(const Graph&) = default;
  ~Graph() = default;

  [[nodiscard]] Device device() const noexcept;
  /// Queues the recorded work on a stream, which may be any stream of the graph's device.
  void launch(StreamAt stream) const;

 private:
  explicit Graph(std::shared_ptr<const detail::GraphState> state) noexcept : state_(std::move(state)) {}

  std::shared_ptr<const detail::GraphState> state_;
};

}  // namespace polygpu
