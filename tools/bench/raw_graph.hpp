// The baselines' graphs. For files with device code alone: on NVIDIA, HIP 5 declares these calls only to
// nvcc.
#pragma once

#include <functional>
#include <memory>
#include <type_traits>

#include "raw.hpp"

namespace bench::raw {

using Graph = std::shared_ptr<std::remove_pointer_t<POLYGPU_VENDOR(GraphExec_t)>>;

inline Graph capture(polygpu::NativeStream stream, const std::function<void()>& enqueue) {
  POLYGPU_VENDOR(Graph_t) captured = nullptr;
  check(POLYGPU_VENDOR(StreamBeginCapture)(stream, POLYGPU_VENDOR(StreamCaptureModeThreadLocal)));
  enqueue();
  check(POLYGPU_VENDOR(StreamEndCapture)(stream, &captured));
  POLYGPU_VENDOR(GraphExec_t) executable = nullptr;
  check(POLYGPU_VENDOR(GraphInstantiateWithFlags)(&executable, captured, 0));
  check(POLYGPU_VENDOR(GraphDestroy)(captured));
  return {executable, POLYGPU_VENDOR(GraphExecDestroy)};
}

inline void launch(const Graph& graph, polygpu::NativeStream stream) {
  check(POLYGPU_VENDOR(GraphLaunch)(graph.get(), stream));
}

}  // namespace bench::raw
