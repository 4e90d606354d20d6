#pragma once

/// The program's overloads add this, to show that they were chosen.
constexpr int mark = 100;

struct Marked {
  int value;
};

template <class T>
struct Complex {
  T real, imaginary;
};

/// Writes out what one thread got.
template <int count>
__device__ void keep(const int (&values)[count], int* out) {
  if (threadIdx.x != 5) return;
  for (const int value : values) *out++ = value;
}

__global__ void maskless(int* out);
