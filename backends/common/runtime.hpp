// What the shared and the per-vendor halves of a backend both need. "vendor.hpp" is the chosen backend's.
#pragma once

#include "seam/backend.hpp"
#include "vendor.hpp"

namespace polygpu::backend {

Status failure_of(POLYGPU_VENDOR(Error_t) error) noexcept;

inline Status status_of(POLYGPU_VENDOR(Error_t) error) noexcept {
  return error == POLYGPU_VENDOR(Success) ? Status{} : failure_of(error);
}

inline POLYGPU_VENDOR(Stream_t) native(Stream stream) noexcept {
  return reinterpret_cast<POLYGPU_VENDOR(Stream_t)>(stream);
}

inline POLYGPU_VENDOR(Event_t) native(Event event) noexcept {
  return reinterpret_cast<POLYGPU_VENDOR(Event_t)>(event);
}

inline POLYGPU_VENDOR(GraphExec_t) native(Graph graph) noexcept {
  return reinterpret_cast<POLYGPU_VENDOR(GraphExec_t)>(graph);
}

inline dim3 native(Extent extent) noexcept {
  return {static_cast<unsigned>(extent.x), static_cast<unsigned>(extent.y), static_cast<unsigned>(extent.z)};
}

}  // namespace polygpu::backend
