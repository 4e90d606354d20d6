# CUDA's driver API.
if(CMAKE_CUDA_COMPILER AND NOT CUDA_cuda_driver_LIBRARY)
  polygpu_add_skipped_test(compat/ported-driver "it needs libcuda.so")
  polygpu_add_skipped_test(compat/ported-mappings "it needs libcuda.so")
  return()
endif()

add_library_test(ported-driver driver/main.cpp)
polygpu_add_test(compat/ported-driver KERNELS sh "${CMAKE_CURRENT_SOURCE_DIR}/compare_output.sh"
  $<TARGET_FILE:ported-driver> "${CMAKE_CURRENT_LIST_DIR}/expected.txt" ${machines})

if(CMAKE_CUDA_COMPILER AND POLYGPU_BACKEND STREQUAL "hip") # HIP 5.2 has none for NVIDIA GPUs.
  polygpu_add_skipped_test(compat/ported-mappings "it needs HIP's own virtual memory")
  return()
endif()
add_executable(ported-mappings)
polygpu_add_sources(ported-mappings driver/mappings.cu)
target_compile_options(ported-mappings PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
polygpu_enable_warnings(ported-mappings)
if(CMAKE_HIP_COMPILER)
  list(GET CMAKE_HIP_ARCHITECTURES 0 first_architecture)
  set_property(TARGET ported-mappings PROPERTY HIP_ARCHITECTURES ${first_architecture})
endif()
polygpu_add_test(compat/ported-mappings KERNELS sh "${CMAKE_CURRENT_SOURCE_DIR}/compare_output.sh"
  $<TARGET_FILE:ported-mappings> "${CMAKE_CURRENT_LIST_DIR}/mappings.txt" ${machines})
add_reports_test(ported-mappings driver/mapping_reports.txt)
