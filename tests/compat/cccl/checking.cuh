// Each result is compared with the standard library's, on seeded data that fills several blocks and a part of
// one.
#pragma once

#include <thrust/device_vector.h>

#include <algorithm>
#include <random>
#include <vector>

#include "../cuda/show.hpp"

constexpr int item_count = 30011;

template <class T>
std::vector<T> random_items(unsigned limit, unsigned seed = 1) {
  std::mt19937 generator(seed);
  std::vector<T> items(item_count);
  for (T& item : items) item = static_cast<T>(generator() % limit);
  return items;
}

template <class T>
std::vector<T> on_host(const thrust::device_vector<T>& items) {
  std::vector<T> copy(items.size());
  thrust::copy(items.begin(), items.end(), copy.begin());
  return copy;
}

template <class T>
T* address(thrust::device_vector<T>& items) {
  return thrust::raw_pointer_cast(items.data());
}

inline void show_verdict(const char* title, bool is_right) { show(title, is_right ? "right" : "WRONG"); }

/// The result may have room to spare.
template <class T>
void compare(const char* title, const thrust::device_vector<T>& result, const std::vector<T>& expected) {
  CHECK(cudaDeviceSynchronize());
  show_verdict(title,
               !expected.empty() && std::equal(expected.begin(), expected.end(), on_host(result).begin()));
}

struct IsOdd {
  __host__ __device__ bool operator()(int value) const { return value % 2 != 0; }
};

/// No radix sort serves it.
struct ByLastDigit {
  __host__ __device__ bool operator()(int one, int other) const { return one % 10 < other % 10; }
};

struct Add {
  template <class T>
  __host__ __device__ T operator()(T one, T other) const {
    return one + other;
  }
};
