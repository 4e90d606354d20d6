__device__ int total;

__device__ int doubled(int number) { return 2 * number; }
