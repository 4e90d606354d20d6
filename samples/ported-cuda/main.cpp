// Heat spreads along a ring that is cut over all GPUs. This is plain CUDA, and knows nothing of polygpu.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

#include "rod.hpp"

namespace {

constexpr int cells = 1000;  // on each GPU
constexpr int steps = 50;
constexpr float rate = 0.25F;
constexpr double tolerance = 1e-5;
constexpr double pi = 3.141592653589793;

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "heat: %s\n", cudaGetErrorString(error));
  std::exit(1);
}

// One GPU's piece of the ring. Both arrays have an extra cell at each end, for a copy of the neighbour's.
struct Part {
  float* before;
  float* after;
  cudaStream_t stream;
  cudaEvent_t stepped;
};

// A wave keeps its shape and fades by a known factor in each step.
constexpr int wavelength = 50;
float wave(int cell) { return static_cast<float>(std::sin(2 * pi * cell / wavelength)); }

Part make_part(const std::vector<float>& start) {
  Part part{};
  check(set_diffusion(rate));
  check(cudaMalloc(&part.before, (cells + 2) * sizeof(float)));
  check(cudaMalloc(&part.after, (cells + 2) * sizeof(float)));
  check(cudaStreamCreate(&part.stream));
  check(cudaEventCreate(&part.stepped));
  check(cudaMemcpy(part.before + 1, start.data(), cells * sizeof(float), cudaMemcpyHostToDevice));
  return part;
}

void step(std::vector<Part>& parts) {
  const int gpus = static_cast<int>(parts.size());
  for (int gpu = 0; gpu < gpus; ++gpu) {
    const Part& part = parts[gpu];
    const int left = (gpu + gpus - 1) % gpus;
    const int right = (gpu + 1) % gpus;
    check(cudaSetDevice(gpu));
    check(cudaStreamWaitEvent(part.stream, parts[left].stepped));
    check(cudaStreamWaitEvent(part.stream, parts[right].stepped));
    check(
        cudaMemcpyPeerAsync(part.before, gpu, parts[left].before + cells, left, sizeof(float), part.stream));
    check(cudaMemcpyPeerAsync(part.before + cells + 1, gpu, parts[right].before + 1, right, sizeof(float),
                              part.stream));
    diffuse(part.before, part.after, cells, part.stream);
    check(cudaGetLastError());
  }
  for (int gpu = 0; gpu < gpus; ++gpu) {
    check(cudaSetDevice(gpu));
    check(cudaEventRecord(parts[gpu].stepped, parts[gpu].stream));
    std::swap(parts[gpu].before, parts[gpu].after);
  }
}

}  // namespace

int main() {
  int gpus = 0;
  check(cudaGetDeviceCount(&gpus));
  std::vector<float> host(cells);
  for (int cell = 0; cell < cells; ++cell) host[cell] = wave(cell);
  std::vector<Part> parts;
  for (int gpu = 0; gpu < gpus; ++gpu) {
    check(cudaSetDevice(gpu));
    parts.push_back(make_part(host));
  }

  for (int done = 0; done < steps; ++done) step(parts);

  const double fading = std::pow(1 - 2 * rate * (1 - std::cos(2 * pi / wavelength)), steps);
  int wrong = 0;
  for (int gpu = 0; gpu < gpus; ++gpu) {
    check(cudaSetDevice(gpu));
    check(cudaMemcpy(host.data(), parts[gpu].before + 1, cells * sizeof(float), cudaMemcpyDeviceToHost));
    for (int cell = 0; cell < cells; ++cell) {
      const bool is_right = std::abs(host[cell] - fading * wave(cell)) < tolerance;
      if (!is_right) ++wrong;
    }
  }
  std::printf("%d steps on %d GPUs: %d cells are wrong\n", steps, gpus, wrong);
  return wrong == 0 ? 0 : 1;
}
