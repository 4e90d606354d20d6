// What the tests of NCCL share.
#pragma once

#include <nccl.h>

#include <vector>

#include "../cuda/show.hpp"

inline void check_at(ncclResult_t result, const char* file, int line) {
  if (result == ncclSuccess) return;
  std::printf("%s:%d: NCCL's result %d\n", file, line, int{result});
  std::exit(1);
}

/// A rank on the current device, with a stream and two buffers of its own.
struct Rank {
  static constexpr std::size_t buffer_bytes = 4096;

  explicit Rank(ncclComm_t its_comm) : comm(its_comm) {
    CHECK(ncclCommCount(comm, &size));
    CHECK(ncclCommUserRank(comm, &number));
    CHECK(ncclCommCuDevice(comm, &device));
    CHECK(cudaSetDevice(device));
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK(ncclMemAlloc(&in, buffer_bytes));
    CHECK(ncclMemAlloc(&out, buffer_bytes));
  }

  template <class T>
  void give(const std::vector<T>& values) const {
    CHECK(cudaMemcpyAsync(in, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice, stream));
  }

  template <class T>
  [[nodiscard]] std::vector<T> result(int count) const {
    std::vector<T> values(static_cast<std::size_t>(count));
    CHECK(cudaMemcpyAsync(values.data(), out, values.size() * sizeof(T), cudaMemcpyDeviceToHost, stream));
    CHECK(cudaStreamSynchronize(stream));
    return values;
  }

  ncclComm_t comm;
  int size = 0, number = 0, device = 0;
  cudaStream_t stream = nullptr;
  void *in = nullptr, *out = nullptr;
};

inline std::vector<Rank> ranks_on_all_devices() {
  int count = 0;
  CHECK(cudaGetDeviceCount(&count));
  std::vector<ncclComm_t> comms(static_cast<std::size_t>(count));
  CHECK(ncclCommInitAll(comms.data(), count, nullptr));
  return {comms.begin(), comms.end()};
}

/// Makes a call for each rank, in one group.
template <class Call>
void for_all(const std::vector<Rank>& ranks, Call call) {
  CHECK(ncclGroupStart());
  for (const Rank& rank : ranks) CHECK(call(rank));
  CHECK(ncclGroupEnd());
}

/// The first `count` values of a function of the index.
template <class T = int, class Value>
std::vector<T> values_of(int count, Value value) {
  std::vector<T> values;
  for (int i = 0; i < count; ++i) values.push_back(static_cast<T>(value(i)));
  return values;
}

/// Each returns whether all ranks got the right values.
bool try_rccl_extensions(const std::vector<Rank>& ranks);
int make_mistake(const std::string& name);
