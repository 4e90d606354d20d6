// Tells the loops that may wait for another thread from those that compute.
#pragma once

#include <optional>
#include <string_view>

#include "compiler/rewrite/call_graph.hpp"
#include "compiler/rewrite/volatile_names.hpp"
#include "compiler/source/statements.hpp"

namespace polygpu::rewrite {

/// Borrows the graph and the names, and never changes once it is made.
class WaitingLoops {
 public:
  WaitingLoops(const CallGraph& graph, const VolatileNames& volatiles);

  /// The loop's sim::Loop, or none if it cannot be waiting.
  [[nodiscard]] std::optional<std::string_view> kind_of(const source::Statement& loop) const;
  /// Whether the code reads what another thread may write meanwhile.
  [[nodiscard]] bool polls(source::Span span) const { return polling_.is_in(span); }

 private:
  const source::Code& code_;
  const VolatileNames& volatiles_;
  Effect polling_;
  Effect rereading_;  ///< After these the compiler reads even plain memory again.
};

}  // namespace polygpu::rewrite
