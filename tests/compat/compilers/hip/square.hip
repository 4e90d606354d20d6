#include <hip/hip_runtime.h>

__device__ int square(int number) { return number * number; }
