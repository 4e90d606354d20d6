// Graphs of copies and kernels, which may reach other devices.
#include <polygpu/graph.hpp>

#include "operations/common.hpp"

namespace random_programs {
namespace {

struct GraphNode {
  Slice from, to;
  /// If set, the node mixes `from` into `to`, and both are on the device of its stream or pinned.
  bool is_kernel;
  /// If set, the node is on a new stream of that device, which forks from the captured one and joins it
  /// again.
  std::optional<std::size_t> side_device;
};

GraphNode choose_node(Choices& choices, std::size_t graph_device) {
  const BufferName destination = choices.buffer();
  const BufferName source = choices.buffer_where(other_than(destination));
  std::optional<std::size_t> side_device;
  if (choices.dice.percent(40)) side_device = destination.device();
  const auto is_local = [&](const BufferName& buffer) {
    return buffer.is_pinned || buffer.device() == side_device.value_or(graph_device);
  };
  const bool is_kernel = is_local(source) && is_local(destination) && choices.dice.percent(70);
  const auto [from, to] =
      is_kernel ? choices.ranges_in(source, destination) : choices.slices_in(source, destination);
  return {from, to, is_kernel, side_device};
}

void queue_node(const GraphNode& node, const pg::Stream& stream, const Memory& from, const Memory& to) {
  if (!node.is_kernel) return copy_between_buffers(stream, from, node.from, to, node.to);
  const Value* const added = declare_use(stream, from, node.from);
  mix_by_lambda(stream, added, declare_use(stream, to, node.to), node.to.size());
}

/// Captures a graph, launches it one or more times, and drops it while it is queued.
struct RunGraph {
  static RunGraph choose(Choices& choices) {
    RunGraph graph{choices.stream(), {}, {}};
    for (std::size_t count = choices.dice.between(1, 3); count > 0; --count)
      graph.nodes.push_back(choose_node(choices, graph.captured.device));
    for (std::size_t count = choices.dice.between(1, 3); count > 0; --count)
      graph.launches.push_back(choices.stream_on(graph.captured.device));
    return graph;
  }
  [[nodiscard]] std::string text() const {
    std::string line = concat("capture on ", to_text(captured), " {");
    for (const GraphNode& node : nodes) {
      line += concat(node.is_kernel ? " mix " : " copy ", to_text(node.from), " to ", to_text(node.to));
      line += node.side_device ? concat(" on a side stream of device ", *node.side_device, ';') : ";";
    }
    line += " } and launch on";
    for (const StreamName& stream : launches) line += ' ' + to_text(stream);
    return line;
  }
  void run(Executor& executor) const {
    const pg::Stream origin = executor.queue(captured)->stream;
    std::vector<std::pair<Memory, Memory>> operands;
    for (const GraphNode& node : nodes)
      operands.push_back({executor.memory_of(node.from.buffer), executor.memory_of(node.to.buffer)});
    // Now, so that the operation is not given up between two launches for lack of one.
    for (const StreamName& stream : launches) executor.queue(stream);

    const pg::Graph graph = capture_or_skip(executor, origin, [&] {
      for (std::size_t index = 0; index < nodes.size(); ++index) {
        const GraphNode& node = nodes[index];
        const pg::Stream stream = node.side_device ? pg::Stream(executor.device(*node.side_device)) : origin;
        if (node.side_device) stream.wait(origin);
        queue_node(node, stream, operands[index].first, operands[index].second);
        if (node.side_device) origin.wait(stream);
      }
    });
    for (const StreamName& stream : launches) {
      const SharedQueue queue = executor.queue(stream);
      for (const GraphNode& node : nodes) {
        executor.read(queue, node.from.buffer);
        executor.write(queue, node.to.buffer);
      }
      graph.launch(queue->stream);
      executor.finish_queueing();
    }
  }
  void predict(Model& model) const {
    for (std::size_t launch = 0; launch < launches.size(); ++launch) {
      for (const GraphNode& node : nodes) {
        const Values source = model.read(node.from);
        model.write(node.to, node.is_kernel ? mixed(model.read(node.to), source) : source);
      }
    }
  }

  StreamName captured;
  std::vector<GraphNode> nodes;
  std::vector<StreamName> launches;
};

}  // namespace

Family graph_family() { return {30, {kind<RunGraph>(4)}}; }

}  // namespace random_programs
