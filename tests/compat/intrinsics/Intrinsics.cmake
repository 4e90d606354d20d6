# Each of CUDA's intrinsics against a record of a GPU's results.
if(CMAKE_CUDA_COMPILER AND CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.8)
  polygpu_add_skipped_test(compat/intrinsics "it needs CUDA 12.8")
  return()
endif()

add_executable(ported-intrinsics intrinsics/record.cpp intrinsics/samples.cpp)
set_property(TARGET ported-intrinsics PROPERTY CUDA_SEPARABLE_COMPILATION OFF)
polygpu_add_sources(ported-intrinsics intrinsics/main.cu)
polygpu_enable_warnings(ported-intrinsics)
target_link_libraries(ported-intrinsics PRIVATE polygpu_test_suppressions)
# To optimize a thousand functions takes far longer than to run them.
target_compile_options(ported-intrinsics PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0> $<$<COMPILE_LANGUAGE:HIP>:-O1>)

if(CMAKE_HIP_COMPILER)
  # There it shows only that each one compiles and links, for which one architecture is enough.
  list(GET CMAKE_HIP_ARCHITECTURES 0 first_architecture)
  set_property(TARGET ported-intrinsics PROPERTY HIP_ARCHITECTURES ${first_architecture})
  polygpu_add_skipped_test(compat/intrinsics "its record is of an NVIDIA GPU")
else()
  set_property(TARGET ported-intrinsics PROPERTY CUDA_ARCHITECTURES 90)
  polygpu_add_test(compat/intrinsics SLOW
    sh "${CMAKE_CURRENT_LIST_DIR}/compare.sh" $<TARGET_FILE:ported-intrinsics> "${CMAKE_CURRENT_LIST_DIR}/gpu_record.txt")
endif()
