// It fails as NVIDIA, whose compiler allows a file 64 KiB of __constant__ variables. It is built for compute
// capability 8.6, which the devices must then report though no code here depends on it.
__constant__ char low[32 << 10], high[(32 << 10) + 1];

__global__ void compare() {
  if (low[0] != high[0]) __trap();
}

int main() {
  cudaDeviceProp device{};
  cudaGetDeviceProperties(&device, 0);
  compare<<<1, 1>>>();
  const bool has_run = cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess;
  return has_run && device.major == 8 && device.minor == 6 ? 0 : 1;
}
