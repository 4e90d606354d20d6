// Lets a kernel's body take threadIdx, blockIdx and blockDim from its argument, as <polygpu/sim/kernel.hpp>
// wants.
#pragma once

#include <set>
#include <string>

#include "compiler/rewrite/call_graph.hpp"
#include "compiler/source/edits.hpp"

namespace polygpu::rewrite {

/// Borrows the graph and the edits.
class IndexRewriter {
 public:
  /// `waiting` has the opening brace of each routine that the rewriter has made to wait.
  IndexRewriter(const CallGraph& graph, const std::set<source::Index>& waiting, source::Edits& edits);

  /// Rewrites the kernel's body, and returns the parameter of the lambda that it becomes.
  std::string rewrite(const source::Function& kernel, bool may_be_independent);

 private:
  const CallGraph& graph_;
  const source::Code& code_;
  source::Edits& edits_;
  std::set<source::Index> waiting_;  ///< The first word in each waiting routine.
  Effect asking_for_thread_;
  bool is_asked_unseen_;
};

}  // namespace polygpu::rewrite
