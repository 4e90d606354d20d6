// A project as a HIP user would write it, with nothing of polygpu's in it.
#pragma once

#include <hip/hip_runtime_api.h>

constexpr int block_size = 64;

/// Its kernel calls a device function of another file.
void write_squares(int* numbers, hipStream_t stream);
/// Its kernel is in a .cpp file.
void add_offset(int* numbers, hipStream_t stream);
