#include "rod.hpp"

namespace {

__constant__ float diffusion;

__global__ void step(const float* before, float* after, int size) {
  extern __shared__ float cells[];
  const int first = blockIdx.x * blockDim.x;
  const int count = min(static_cast<int>(blockDim.x), size - first);
  for (int i = threadIdx.x; i < count + 2; i += blockDim.x) cells[i] = before[first + i];
  __syncthreads();
  const int i = threadIdx.x + 1;
  if (i <= count) after[first + i] = cells[i] + diffusion * (cells[i - 1] - 2 * cells[i] + cells[i + 1]);
}

}  // namespace

cudaError_t set_diffusion(float rate) { return cudaMemcpyToSymbol(diffusion, &rate, sizeof rate); }

void diffuse(const float* before, float* after, int size, cudaStream_t stream) {
  constexpr int threads = 128;
  step<<<(size + threads - 1) / threads, threads, (threads + 2) * sizeof(float), stream>>>(before, after,
                                                                                           size);
}
