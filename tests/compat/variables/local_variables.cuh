// Device variables that are local to each file that includes this, and have the same names in all of them.
// As in most programs, the kernel comes before the host code that uses them.
#pragma once

#include "../cuda/show.hpp"

static __device__ int plain = 1;
static __constant__ int table[2];
static __managed__ int managed = 2;
static __device__ int pointed_to;
static __device__ __attribute__((used)) int kept;

namespace {

__constant__ int factor;
__device__ int total;
__managed__ int launches;
__device__ int* pointer = &pointed_to;

}  // namespace

static __global__ void combine() {
  total = (plain + table[1] + managed + *pointer + kept) * factor;
  ++launches;
}

// A template's use of them is seen only at the end of the file.
template <class T>
static void set_factor(T value) {
  CHECK(cudaMemcpyToSymbol(factor, &value, sizeof value));
}

static void set_variables(int base) {
  const int values[] = {base, 2 * base};
  CHECK(cudaMemcpyToSymbol(plain, &base, sizeof base));
  CHECK(cudaMemcpyToSymbol(table, values, sizeof values));
  CHECK(cudaMemcpyToSymbol(pointed_to, &base, sizeof base));
  CHECK(cudaMemcpyToSymbol(kept, &base, sizeof base));
  managed += base;
  set_factor(base + 1);
}

static void show_variables(const char* title) {
  combine<<<1, 1>>>();
  CHECK(cudaDeviceSynchronize());
  int result = 0;
  CHECK(cudaMemcpyFromSymbol(&result, total, sizeof result));
  show(title, result, launches);
}
