# mma.h, asynchronous copies with their barriers, large tiles, and HIP's floating-point numbers of 8 bits.
add_executable(ported-matrices)
polygpu_add_sources(ported-matrices matrices/main.cu)
polygpu_enable_warnings(ported-matrices)
set_property(TARGET ported-matrices PROPERTY CUDA_ARCHITECTURES 90)
target_compile_options(ported-matrices PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0> $<$<COMPILE_LANGUAGE:HIP>:-O1>)
polygpu_add_test(compat/ported-matrices KERNELS sh "${CMAKE_CURRENT_SOURCE_DIR}/compare_output.sh"
  $<TARGET_FILE:ported-matrices> "${CMAKE_CURRENT_LIST_DIR}/expected.txt" devices=1 vendor=amd,warp=64 vendor=amd,rdna=3 vendor=amd,rdna=4)
add_reports_test(ported-matrices matrices/reports.txt)
if(CMAKE_HIP_COMPILER)
  build_for_two_architectures(ported-matrices)
endif()

# On AMD GPUs the header is ROCm's own, and the expected output is that of ROCm 7.
if(CMAKE_HIP_COMPILER AND POLYGPU_HIP_VERSION VERSION_LESS 7)
  polygpu_add_skipped_test(compat/ported-byte-floats "it needs ROCm 7")
  return()
endif()
add_executable(ported-byte-floats)
polygpu_add_sources(ported-byte-floats matrices/byte_floats.hip)
polygpu_enable_warnings(ported-byte-floats)
target_compile_options(ported-byte-floats PRIVATE $<$<NOT:$<COMPILE_LANGUAGE:CUDA>>:-O0>)
set(comparison sh "${CMAKE_CURRENT_SOURCE_DIR}/compare_output.sh" $<TARGET_FILE:ported-byte-floats>
  "${CMAKE_CURRENT_LIST_DIR}/expected_byte_floats.txt" devices=1)
if(CMAKE_HIP_COMPILER)
  build_for_two_architectures(ported-byte-floats)
  polygpu_add_test(compat/ported-byte-floats ${comparison})
endif()
polygpu_add_test(compat/ported-byte-floats-in-kernel KERNELS env IN_KERNEL=1 ${comparison})
