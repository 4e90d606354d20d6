// The types that CUDA code has of its own on ROCm. Inside polygpu::port, each takes the place of the
// vendor's.
#pragma once

#include <hip/hip_runtime_api.h>

#include <polygpu/port/missing_in_rocm.hpp>

#include <cstddef>

namespace polygpu::port {

// clang-format off
#define PG_T(name) hip##name
#define PG_ENUM(c, h) enum polygpu##c : int; using hip##h = polygpu##c; enum polygpu##c : int {
#define PG_ENUMERATOR(c, h, number) hip##h = number, cuda##c = number,
#define PG_END_ENUM() };
#define PG_STRUCT(c, h, ...) using hip##h = struct polygpu##c; struct polygpu##c { __VA_ARGS__ };
#define PG_UNION(c, h, ...) using hip##h = union polygpu##c; union polygpu##c { __VA_ARGS__ };
#include <polygpu/backend/names_begin.inc>
#include <polygpu/backend/names_unlike_types.inc>
#include <polygpu/backend/names_end.inc>
// clang-format on

}  // namespace polygpu::port
