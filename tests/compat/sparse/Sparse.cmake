# cuSPARSE, and hipSPARSE in the same program.
if(CMAKE_HIP_COMPILER)
  find_path(POLYGPU_HIPSPARSE_INCLUDE hipsparse/hipsparse.h HINTS "${POLYGPU_ROCM_ROOT}/include")
  if(NOT POLYGPU_HIPSPARSE_INCLUDE OR POLYGPU_HIP_VERSION VERSION_LESS 6)
    polygpu_add_skipped_test(compat/ported-sparse "it needs hipSPARSE of ROCm 6 or later")
    return()
  endif()
elseif(CMAKE_CUDA_COMPILER AND (NOT POLYGPU_cusparse_LIBRARY OR CUDAToolkit_VERSION VERSION_LESS 12.4))
  polygpu_add_skipped_test(compat/ported-sparse "it needs cuSPARSE of CUDA 12.4 or later")
  return()
endif()

add_executable(ported-sparse sparse/hip_dialect.cpp sparse/main.cpp sparse/small_matrix.cpp)
polygpu_add_sources(ported-sparse)
polygpu_enable_warnings(ported-sparse)
target_compile_options(ported-sparse PRIVATE -O0)
polygpu_add_test(compat/ported-sparse KERNELS sh "${CMAKE_CURRENT_SOURCE_DIR}/compare_output.sh"
  $<TARGET_FILE:ported-sparse> "${CMAKE_CURRENT_LIST_DIR}/expected.txt" ${machines})
if(POLYGPU_BACKEND STREQUAL "sim")
  polygpu_add_test(compat/ported-sparse-reports sh "${CMAKE_CURRENT_SOURCE_DIR}/fft/compare_reports.sh"
    $<TARGET_FILE:ported-sparse> "${CMAKE_CURRENT_LIST_DIR}/expected_reports.txt")
endif()
