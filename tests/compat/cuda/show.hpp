#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <vector>

inline void check_at(cudaError_t error, const char* file, int line) {
  if (error == cudaSuccess) return;
  std::printf("%s:%d: %s\n", file, line, cudaGetErrorName(error));
  std::exit(1);
}
#define CHECK(...) check_at((__VA_ARGS__), __FILE__, __LINE__)

template <class... Values>
void show(const char* title, const Values&... values) {
  std::cout << title << ':';
  ((std::cout << ' ' << values), ...);
  std::cout << '\n';
}

/// Zeroed device memory, which converts to a pointer as many programs' wrappers do.
template <class T>
class Results {
 public:
  explicit Results(int count) : count_(count) {
    CHECK(cudaMalloc(&data_, count * sizeof(T)));
    CHECK(cudaMemset(data_, 0, count * sizeof(T)));
  }
  Results(const Results&) = delete;
  Results& operator=(const Results&) = delete;
  ~Results() { CHECK(cudaFree(data_)); }

  operator T*() const { return data_; }
  [[nodiscard]] T* data() const { return data_; }

  void show(const char* title) const {
    std::vector<T> values(count_);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(values.data(), data_, count_ * sizeof(T), cudaMemcpyDeviceToHost));
    std::cout << title << ':';
    for (const T& value : values) std::cout << ' ' << value;
    std::cout << '\n';
  }

 private:
  T* data_ = nullptr;
  int count_;
};

void show_launches();
void show_language();
void show_runtime();
