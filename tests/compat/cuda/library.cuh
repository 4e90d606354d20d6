#pragma once

extern __device__ int calls;
extern __constant__ int factors[3];

__device__ int scaled(int value);
__global__ void from_library(int* out);
