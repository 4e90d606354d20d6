// This file and a static library have device variables of the same names.
#include "local_variables.cuh"

__device__ int doubled(int value);
void set_library_variables(int base);
void show_library_variables();

__global__ void call_library(int* out) { *out = doubled(plain); }

int main() {
  set_variables(10);
  set_library_variables(100);
  show_variables("program");
  show_library_variables();

  const Results<int> results(1);
  call_library<<<1, 1>>>(results);
  results.show("a call between files");
}
