#include <hipsparse/hipsparse.h>

#include <cstdio>

/// Transposes a matrix by the call that cuSPARSE lacks, and copies a descriptor.
void show_hip_dialect() {
  struct Arrays {
    int offsets[3] = {0, 2, 4}, columns[4] = {0, 2, 1, 2}, new_offsets[4] = {}, rows[4] = {};
    float values[4] = {1, 2, 3, 4}, new_values[4] = {};
  } arrays;
  Arrays* on_device = nullptr;
  hipsparseHandle_t handle = nullptr;
  hipsparseMatDescr_t original = nullptr, copy = nullptr;
  const auto works = [](auto status) { return static_cast<int>(status) == 0; };
  const bool has_worked =
      works(hipMalloc(&on_device, sizeof arrays)) &&
      works(hipMemcpy(on_device, &arrays, sizeof arrays, hipMemcpyHostToDevice)) &&
      works(hipsparseCreate(&handle)) &&
      works(hipsparseScsr2csc(handle, 2, 3, 4, on_device->values, on_device->offsets, on_device->columns,
                              on_device->new_values, on_device->rows, on_device->new_offsets,
                              HIPSPARSE_ACTION_NUMERIC, HIPSPARSE_INDEX_BASE_ZERO)) &&
      works(hipMemcpy(&arrays, on_device, sizeof arrays, hipMemcpyDeviceToHost)) &&
      works(hipsparseCreateMatDescr(&original)) && works(hipsparseCreateMatDescr(&copy)) &&
      works(hipsparseSetMatIndexBase(original, HIPSPARSE_INDEX_BASE_ONE)) &&
      works(hipsparseCopyMatDescr(copy, original)) &&
      hipsparseGetMatIndexBase(copy) == HIPSPARSE_INDEX_BASE_ONE &&
      hipsparseGetMatType(copy) == HIPSPARSE_MATRIX_TYPE_GENERAL &&
      works(hipsparseDestroyMatDescr(original)) && works(hipsparseDestroyMatDescr(copy)) &&
      works(hipsparseDestroy(handle)) && works(hipFree(on_device));
  std::printf("csr2csc in HIP's dialect: %d", has_worked);
  for (int i = 0; i < 4; ++i)
    std::printf(" (%d %d %g)", arrays.new_offsets[i], arrays.rows[i], arrays.new_values[i]);
  std::puts("");
}
