// For the tests of cuFFT and cuSPARSE.
#pragma once

#include <cstdint>

#include "../cuda/show.hpp"

#define SUCCEED(...) succeed_at(static_cast<int>(__VA_ARGS__), __FILE__, __LINE__)

/// Success is 0 in every library.
inline void succeed_at(int status, const char* file, int line) {
  if (status == 0) return;
  std::printf("%s:%d: status %d\n", file, line, status);
  std::exit(1);
}

/// A whole number from -4 to 4, which every type of element holds exactly.
inline int next_small_number() {
  static std::uint32_t state = 1;
  state = state * 1664525U + 1013904223U;
  return static_cast<int>((state >> 16) % 9) - 4;
}

template <class T>
class DeviceArray : public Results<T> {
 public:
  explicit DeviceArray(const std::vector<T>& values)
      : Results<T>(static_cast<int>(values.size())), size_(values.size()) {
    CHECK(cudaMemcpy(this->data(), values.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
    CHECK(cudaDeviceSynchronize());
  }

  [[nodiscard]] std::vector<T> read() const {
    std::vector<T> values(size_);
    CHECK(cudaMemcpy(values.data(), this->data(), size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  std::size_t size_;
};

/// Captures what `queue` puts in the stream, and launches the graph so many times.
template <class Queue>
void run_as_graph(cudaStream_t stream, int launches, Queue queue) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t instance = nullptr;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  queue();
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiateWithFlags(&instance, graph, 0));
  for (int i = 0; i < launches; ++i) CHECK(cudaGraphLaunch(instance, stream));
  CHECK(cudaStreamSynchronize(stream));
  CHECK(cudaGraphExecDestroy(instance));
  CHECK(cudaGraphDestroy(graph));
}

#ifdef POLYGPU_PORT_ON_SIM
#include <polygpu/checker.hpp>

/// Whether the checker, if there is one, has found races and nothing else since the last call, or nothing.
inline bool checker_agrees(bool has_raced) {
  CHECK(cudaDeviceSynchronize());
  const auto reports = polygpu::checker::take_reports();
  for (const auto& report : reports) {
    if (report.kind != polygpu::checker::Kind::race) return false;
  }
  return reports.empty() != (has_raced && polygpu::checker::is_enabled());
}
#endif
