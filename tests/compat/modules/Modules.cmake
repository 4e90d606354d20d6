# The driver API's modules and launches, NVRTC, and HIP's counterparts.
set(toolkit_options "")
if(CMAKE_CUDA_COMPILER)
  if(NOT CUDA_cuda_driver_LIBRARY OR NOT POLYGPU_nvrtc_LIBRARY OR POLYGPU_BACKEND STREQUAL "hip")
    polygpu_add_skipped_test(compat/ported-modules "it needs the cuda backend, with libcuda.so and NVRTC")
    return()
  endif()
  list(GET CUDAToolkit_INCLUDE_DIRS 0 folder)
  set(toolkit_options "\"-I${folder}\",\"-I${folder}/cccl\",")
endif()

add_library_test(ported-modules modules/compiling.cpp modules/hip_dialect.cpp modules/main.cpp)
target_compile_definitions(ported-modules PRIVATE "TOOLKIT_OPTIONS=${toolkit_options}")
# Each run compiles, so there is one machine.
list(GET machines 0 machine)
polygpu_add_test(compat/ported-modules KERNELS sh "${CMAKE_CURRENT_SOURCE_DIR}/compare_output.sh"
  $<TARGET_FILE:ported-modules> "${CMAKE_CURRENT_LIST_DIR}/expected.txt" ${machine})
add_reports_test(ported-modules modules/reports.txt)
if(CMAKE_HIP_COMPILER) # This part needs no device that executes kernels.
  polygpu_add_test(compat/ported-modules-compiling $<TARGET_FILE:ported-modules> only-compile)
endif()
