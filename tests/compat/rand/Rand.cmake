# cuRAND and hipRAND, each under both vendors' names.
set(expected "${CMAKE_CURRENT_LIST_DIR}/expected.txt")
if(CMAKE_HIP_COMPILER)
  find_path(POLYGPU_HIPRAND_INCLUDE hiprand/hiprand_kernel.h HINTS "${POLYGPU_ROCM_ROOT}/include")
  if(NOT POLYGPU_HIPRAND_INCLUDE OR POLYGPU_HIP_VERSION VERSION_LESS 6.2)
    polygpu_add_skipped_test(compat/ported-rand "it needs hipRAND of ROCm 6.2 or later")
    return()
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${expected}")
  file(READ "${expected}" lines)
  string(REGEX REPLACE "NVIDIA's [^\n]*\n" "" lines "${lines}")
  set(expected "${CMAKE_CURRENT_BINARY_DIR}/rand/expected.txt")
  file(WRITE "${expected}" "${lines}")
elseif(CMAKE_CUDA_COMPILER AND NOT CUDA_curand_LIBRARY)
  polygpu_add_skipped_test(compat/ported-rand "it needs cuRAND")
  return()
endif()

add_executable(ported-rand)
polygpu_add_sources(ported-rand rand/hip_dialect.hip rand/kernels.cu rand/main.cpp)
polygpu_enable_warnings(ported-rand)
if(CMAKE_HIP_COMPILER)
  list(GET CMAKE_HIP_ARCHITECTURES 0 architecture) # The vendor's headers are slow to compile.
  set_property(TARGET ported-rand PROPERTY HIP_ARCHITECTURES ${architecture})
elseif(POLYGPU_BACKEND STREQUAL "sim")
  target_compile_options(ported-rand PRIVATE -O0) # In half the time.
  polygpu_add_test(compat/rand-mistakes sh "${CMAKE_CURRENT_LIST_DIR}/mistakes_test.sh"
    $<TARGET_FILE:ported-rand> $<BOOL:${POLYGPU_CHECK}>)
endif()
list(GET machines -1 machine)
polygpu_add_test(compat/ported-rand KERNELS sh "${CMAKE_CURRENT_SOURCE_DIR}/compare_output.sh"
  $<TARGET_FILE:ported-rand> "${expected}" ${machine})
