#pragma once

#include <cuda_runtime.h>

/// Sets how much of the difference to its neighbours a cell takes on in a step, on the current device.
cudaError_t set_diffusion(float rate);

/// One step for cells 1 to `size`. Cells 0 and `size` + 1 belong to the neighbours.
void diffuse(const float* before, float* after, int size, cudaStream_t stream);
