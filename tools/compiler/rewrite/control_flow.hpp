// Instruments the calls, branches and loops of device code, as <polygpu/sim/control_flow.hpp> describes.
#pragma once

#include <set>

#include "compiler/rewrite/call_graph.hpp"
#include "compiler/source/edits.hpp"

namespace polygpu::rewrite {

/// Touches only code that may call a warp function, touch volatile memory or wait in a loop. Returns the
/// opening brace of each routine in which it has made a thread wait.
std::set<source::Index> rewrite_control_flow(const CallGraph& graph, source::Edits& edits);

}  // namespace polygpu::rewrite
