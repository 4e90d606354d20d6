// What inline PTX is translated to, on the simulator and on AMD GPUs: a function for each form of an
// instruction. tools/compiler/ptx/table.cpp says which, and with which template arguments. Only a file that
// has such PTX gets this header.
#pragma once

#include <cuda_runtime.h>

#include <polygpu/ptx/async_copies.hpp>
#include <polygpu/ptx/barriers.hpp>
#include <polygpu/ptx/bits.hpp>
#include <polygpu/ptx/comparisons.hpp>
#include <polygpu/ptx/conversions.hpp>
#include <polygpu/ptx/integers.hpp>
#include <polygpu/ptx/matrices.hpp>
#include <polygpu/ptx/memory.hpp>
#include <polygpu/ptx/moves.hpp>
#include <polygpu/ptx/reals.hpp>
#include <polygpu/ptx/threads.hpp>
#include <polygpu/ptx/video.hpp>
#include <polygpu/ptx/warps.hpp>
