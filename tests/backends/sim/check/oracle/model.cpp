// Happens-before as docs/testing.md states it: a graph with a node for each thing that a thread did, which is
// searched from scratch for each question.
#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "program.hpp"

namespace oracle {
namespace {

using NodeNumber = std::size_t;
using NodeSet = std::vector<bool>;

/// Who takes a step. The host, and a copy, are in no block.
struct Agent {
  static constexpr int none = -1;

  int device = none;
  int block = none;  ///< Counted through all kernels.
  unsigned thread = 0;
};

Scope distance(Agent one, Agent other) {
  if (one.block != Agent::none && one.block == other.block) return Scope::block;
  return one.device != Agent::none && one.device == other.device ? Scope::device : Scope::system;
}

struct Node {
  Step step;
  unsigned number = 0;  ///< Of the step.
  Agent agent;
  std::vector<NodeNumber> within_kernel{};  ///< By program order, barriers and warp operations.
  std::vector<NodeNumber> across_queues{};  ///< By launches, streams, events and the host's own order.
  std::vector<NodeNumber> readers{};        ///< The atomics that this write's release can reach.
  std::vector<NodeNumber> through_flags{};  ///< From a fence to the atomics that acquire it.
  bool is_signal = false;                   ///< An atomic write that a fence has come before.

  [[nodiscard]] bool is(std::initializer_list<Action> actions) const {
    return std::ranges::find(actions, step.action) != actions.end();
  }
  [[nodiscard]] bool is_volatile() const { return is({Action::volatile_load, Action::volatile_store}); }
  [[nodiscard]] bool is_atomic() const {
    return is_volatile() || is({Action::load, Action::store, Action::exchange});
  }
  [[nodiscard]] bool writes() const {
    return is({Action::write, Action::fill, Action::store, Action::exchange, Action::volatile_store});
  }
  [[nodiscard]] Scope scope() const { return is_volatile() ? Scope::system : step.scope; }
};

bool overlap(const Node& one, const Node& other) {
  if (one.step.is_shared != other.step.is_shared ||
      (one.step.is_shared && one.agent.block != other.agent.block))
    return false;
  return one.step.offset < other.step.offset + other.step.bytes &&
         other.step.offset < one.step.offset + one.step.bytes;
}

bool are_in_each_others_scope(const Node& one, const Node& other) {
  return distance(one.agent, other.agent) <= std::min(one.scope(), other.scope());
}

bool conflict(const Node& one, const Node& other) {
  if (!overlap(one, other) || (!one.writes() && !other.writes())) return false;
  if (!one.is_atomic() || !other.is_atomic()) return true;
  if (one.step.is_shared && one.is_volatile() && other.is_volatile())
    return one.agent.thread / warp_size == other.agent.thread / warp_size;
  return !are_in_each_others_scope(one, other);
}

class Model {
 public:
  Model(const Program& program, const Observations& observations) : program_(program), seen_(observations) {
    add_host();
    link_releases();
    for (NodeNumber node = 0; node < nodes_.size(); ++node) follow_if_fence(node);
  }

  [[nodiscard]] Judgement judge() const {
    std::vector<NodeNumber> accesses;
    std::vector<NodeSet> after(nodes_.size()), after_without_flags(nodes_.size());
    for (NodeNumber node = 0; node < nodes_.size(); ++node) {
      if (nodes_[node].step.bytes == 0) continue;
      accesses.push_back(node);
      after[node] = reached_from(node, {&Node::within_kernel, &Node::across_queues, &Node::through_flags});
      after_without_flags[node] = reached_from(node, {&Node::within_kernel, &Node::across_queues});
    }
    Judgement judgement;
    for (const NodeNumber one : accesses) {
      for (const NodeNumber other : accesses) {
        if (one >= other || !conflict(nodes_[one], nodes_[other])) continue;
        if (after_without_flags[one][other] || after_without_flags[other][one]) continue;
        if (after[one][other] || after[other][one] || is_seen_before(one, other, after) ||
            is_seen_before(other, one, after)) {
          judgement.counts_on_flags = true;
        } else {
          judgement.races.push_back({nodes_[one].number, nodes_[other].number});
        }
      }
    }
    return judgement;
  }

 private:
  using Edges = std::vector<NodeNumber> Node::*;

  /// A node that only joins edges.
  NodeNumber add_junction() {
    nodes_.emplace_back();
    return nodes_.size() - 1;
  }
  NodeNumber add_step(unsigned number, Agent agent) {
    nodes_.push_back({program_.steps[number], number, agent});
    return nodes_.size() - 1;
  }
  /// Moves `last` on to `next`, with an edge between them.
  void advance(NodeNumber& last, NodeNumber next, Edges edges) {
    (nodes_[last].*edges).push_back(next);
    last = next;
  }

  void add_host() {
    NodeNumber host = add_junction();
    std::array<NodeNumber, stream_count> streams{};
    std::map<std::pair<int, unsigned>, NodeNumber> events;  // each device has its own
    for (unsigned number = program_.host.first; number < program_.host.end; ++number) {
      const Step& step = program_.steps[number];
      NodeNumber& stream = streams.at(step.stream);
      const auto queue = [&](NodeNumber work) {
        advance(host, add_junction(), &Node::across_queues);
        nodes_[host].across_queues.push_back(work);
        advance(stream, work, &Node::across_queues);
      };
      switch (step.action) {
        case Action::nothing: break;
        case Action::launch:
          queue(add_junction());
          stream = add_kernel(program_.kernels[step.kernel_or_event], device_of(step.stream), stream);
          break;
        case Action::fill:
        case Action::download: queue(add_step(number, {device_of(step.stream)})); break;
        case Action::record_event:
          queue(add_junction());
          events[{device_of(step.stream), step.kernel_or_event}] = stream;
          break;
        case Action::wait_for_event:
          queue(add_junction());
          for (const auto& [name, recorded] : events) {
            if (name.second == step.kernel_or_event) nodes_[recorded].across_queues.push_back(stream);
          }
          break;
        case Action::synchronize:
          advance(host, add_junction(), &Node::across_queues);
          nodes_[stream].across_queues.push_back(host);
          break;
        default: advance(host, add_step(number, {}), &Node::across_queues);
      }
    }
  }

  /// Returns the node of its end.
  NodeNumber add_kernel(const Kernel& kernel, int device, NodeNumber start) {
    const NodeNumber end = add_junction();
    std::vector<NodeNumber> grid_barriers;
    for (unsigned block = 0; block < kernel.blocks; ++block) {
      const NodeNumber begin = add_junction();
      nodes_[start].across_queues.push_back(begin);
      std::vector<NodeNumber> last(kernel.threads, begin);
      add_block(kernel.scripts[block], {device, blocks_++}, last, grid_barriers);
      for (const NodeNumber node : last) nodes_[node].across_queues.push_back(end);
    }
    return end;
  }

  /// `last` has each thread's latest node. A thread that has returned counts as waiting at barriers, and at
  /// warp operations that name the whole warp.
  void add_block(Script script, Agent agent, std::vector<NodeNumber>& last,
                 std::vector<NodeNumber>& grid_barriers) {
    std::vector<bool> has_returned(last.size());
    std::size_t phase = 0;
    for (unsigned number = script.first; number < script.end; ++number) {
      const Step& step = program_.steps[number];
      std::optional<NodeNumber> meeting;
      if (step.action == Action::barrier || step.action == Action::sync_warp) meeting = add_junction();
      if (step.action == Action::grid_barrier) {
        if (phase == grid_barriers.size()) grid_barriers.push_back(add_junction());
        meeting = grid_barriers[phase++];
      }
      if (step.action == Action::sync_warp && !is_anyone_at(step, has_returned)) continue;
      for (agent.thread = 0; agent.thread < last.size(); ++agent.thread) {
        if (!step.is_for(agent.thread) || step.action == Action::nothing) continue;
        if (meeting) {
          advance(last[agent.thread], *meeting, &Node::within_kernel);
        } else if (!has_returned[agent.thread]) {
          advance(last[agent.thread], add_step(number, agent), &Node::within_kernel);
          has_returned[agent.thread] = step.action == Action::exit;
        }
      }
    }
  }

  static bool is_anyone_at(const Step& step, const std::vector<bool>& has_returned) {
    for (unsigned thread = 0; thread < has_returned.size(); ++thread) {
      if (step.is_for(thread) && !has_returned[thread]) return true;
    }
    return false;
  }

  /// An atomic reads from the write that it found, and if that is an exchange, from what that read from.
  void link_releases() {
    std::vector<NodeNumber> node_of(program_.steps.size());
    for (NodeNumber node = 0; node < nodes_.size(); ++node) node_of[nodes_[node].number] = node;
    for (NodeNumber reader = 0; reader < nodes_.size(); ++reader) {
      if (!nodes_[reader].is({Action::load, Action::volatile_load, Action::exchange})) continue;
      for (unsigned found = seen_[nodes_[reader].number]; found != 0; found = seen_[found]) {
        Node& write = nodes_[node_of[found]];
        if (write.is_atomic() && are_in_each_others_scope(write, nodes_[reader]))
          write.readers.push_back(reader);
        if (!write.is({Action::exchange})) break;
      }
    }
  }

  /// A fence reaches as far as kernels' threads pass it on, by flags that stay within its scope. Each atomic
  /// write of the host's is its own fence.
  void follow_if_fence(NodeNumber fence) {
    Node& origin = nodes_[fence];
    const bool is_hosts = origin.agent.device == Agent::none && origin.is_atomic() && origin.writes();
    if (!is_hosts && !origin.is({Action::fence})) return;
    NodeSet visited(nodes_.size());
    for (std::vector<NodeNumber> pending{fence}; !pending.empty();) {
      const NodeNumber next = pending.back();
      pending.pop_back();
      Node& node = nodes_[next];
      if (visited[next]) continue;
      visited[next] = true;
      node.is_signal = node.is_atomic() && node.writes() && node.agent.block != Agent::none;
      pending.insert(pending.end(), node.within_kernel.begin(), node.within_kernel.end());
      for (const NodeNumber reader : node.readers) {
        if (distance(node.agent, nodes_[reader].agent) > origin.step.scope) continue;
        origin.through_flags.push_back(reader);
        pending.push_back(reader);
      }
    }
  }

  [[nodiscard]] NodeSet reached_from(NodeNumber start, std::initializer_list<Edges> kinds) const {
    NodeSet reached(nodes_.size());
    for (std::vector<NodeNumber> pending{start}; !pending.empty();) {
      const Node& node = nodes_[pending.back()];
      pending.pop_back();
      for (const Edges edges : kinds) {
        for (const NodeNumber next : node.*edges) {
          if (!reached[next]) pending.push_back(next);
          reached[next] = true;
        }
      }
    }
    return reached;
  }

  /// Whether an access to a flag came later than a write to it.
  [[nodiscard]] bool follows(const Node& access, const Node& write) const {
    if (!overlap(access, write)) return false;
    unsigned found = seen_[access.number];
    while (found != 0 && found != write.number) found = seen_[found];
    return found != 0;
  }

  /// A signal comes before what happens after a later atomic on its flag. And the next signal stands for it.
  [[nodiscard]] bool is_seen_before(NodeNumber signal, NodeNumber access,
                                    const std::vector<NodeSet>& after) const {
    if (!nodes_[signal].is_signal) return false;
    for (NodeNumber witness = 0; witness < nodes_.size(); ++witness) {
      const Node& node = nodes_[witness];
      if (!node.is_atomic() || !follows(node, nodes_[signal])) continue;
      if (after[witness][access] || (node.is_signal && follows(nodes_[access], node))) return true;
    }
    return false;
  }

  const Program& program_;
  const Observations& seen_;
  std::vector<Node> nodes_;
  int blocks_ = 0;
};

}  // namespace

Judgement judge(const Program& program, const Observations& observations) {
  return Model(program, observations).judge();
}

}  // namespace oracle
