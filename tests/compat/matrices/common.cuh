#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

constexpr unsigned most_threads = 512;

/// What the kernels read and write, in managed memory.
struct alignas(256) Data {
  int input[4096];
  /// A row for each thing that a kernel tries, and a column for each thread.
  int results[16][most_threads];
};

inline void finish_kernel() {
  cudaError_t error = cudaGetLastError();
  if (error == cudaSuccess) error = cudaDeviceSynchronize();
  if (error == cudaSuccess) return;
  std::printf("%s\n", cudaGetErrorName(error));
  std::exit(1);
}

template <class T>
T& managed() {
  T* made = nullptr;
  if (cudaMallocManaged(&made, sizeof(T)) != cudaSuccess) std::exit(1);
  std::memset(made, 0, sizeof(T));
  return *made;
}

/// FNV-1a, by words.
inline unsigned hash_of(const void* start, std::size_t bytes) {
  unsigned hash = 2166136261U;
  for (std::size_t i = 0; i < bytes / sizeof(unsigned); ++i) {
    hash = (hash ^ static_cast<const unsigned*>(start)[i]) * 16777619U;
    hash ^= hash >> 15;
  }
  return hash;
}

/// Runs one block. Prints, for each row of results, what thread 37 has put there and a hash of all.
inline void run(const char* title, void (*kernel)(Data*), unsigned threads, Data& data,
                std::initializer_list<const char*> rows) {
  std::memset(data.results, 0, sizeof data.results);
  kernel<<<1, threads>>>(&data);
  finish_kernel();
  const auto* row = data.results;
  for (const char* name : rows) {
    std::printf("%s, %s: %d %08x\n", title, name, (*row)[37], hash_of(row, sizeof *row));
    ++row;
  }
}
