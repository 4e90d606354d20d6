// A project as a CUDA user would write it, with nothing of polygpu's in it.
#pragma once

#include <cuda_runtime.h>

#define EXPORTED extern "C" __attribute__((visibility("default")))

constexpr int block_size = 64;

/// Its kernel calls a device function of another file.
int sum_of_doubles(cudaStream_t stream);

/// In a shared library: new device memory that holds block_size - 1 down to 0.
EXPORTED int* make_countdown();
/// In a plugin: the sum of block_size numbers, or -1 if its runtime does not know them for device memory.
EXPORTED int sum_on_device(const int* numbers);

extern "C" int from_c();
