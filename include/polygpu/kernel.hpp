// For files with device code, which are compiled through polygpu_add_sources(). Kernels are written in the
// language that CUDA and HIP share: __global__, threadIdx, __shared__, __syncthreads(), atomicAdd() and so
// on.
#pragma once

#include <polygpu/kernel/arrays.hpp>
#include <polygpu/kernel/block.hpp>
#include <polygpu/kernel/launch.hpp>
#include <polygpu/kernel/parallel_for.hpp>
#include <polygpu/kernel/points.hpp>
#include <polygpu/kernel/tile.hpp>
#include <polygpu/kernel/transform.hpp>
#include <polygpu/kernel/warp.hpp>
