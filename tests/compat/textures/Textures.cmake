# Textures and surfaces in kernels, in both dialects. The expected output is an H200's.
add_executable(ported-textures)
polygpu_add_sources(ported-textures textures/hip_dialect.hip textures/main.cu)
target_compile_options(ported-textures PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0> "$<$<COMPILE_LANGUAGE:HIP>:SHELL:-Xarch_host -O0>")
polygpu_enable_warnings(ported-textures)
if(CMAKE_HIP_COMPILER)
  build_for_two_architectures(ported-textures)
endif()
polygpu_add_test(compat/ported-textures KERNELS sh "${CMAKE_CURRENT_SOURCE_DIR}/compare_output.sh"
  $<TARGET_FILE:ported-textures> "${CMAKE_CURRENT_LIST_DIR}/expected.txt" ${machines})
add_reports_test(ported-textures textures/reports.txt)

# Arrays and their copies, through the runtime and the driver API. They need no kernel.
if(CMAKE_CUDA_COMPILER AND NOT CUDA_cuda_driver_LIBRARY)
  polygpu_add_skipped_test(compat/ported-arrays "it needs libcuda.so")
  return()
endif()
add_library_test(ported-arrays textures/arrays.cpp)
target_compile_definitions(ported-arrays PRIVATE CUDA_ENABLE_DEPRECATED) # for cudaMemcpyToArray and its kin
polygpu_add_test(compat/ported-arrays sh "${CMAKE_CURRENT_SOURCE_DIR}/compare_output.sh"
  $<TARGET_FILE:ported-arrays> "${CMAKE_CURRENT_LIST_DIR}/expected_arrays.txt" ${machines})
