# NVML beside the runtime everywhere, and on the simulator for machines of several shapes.
if(CMAKE_CUDA_COMPILER)
  find_path(POLYGPU_NVML_INCLUDE nvml.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
endif()
if(CMAKE_CUDA_COMPILER AND NOT (POLYGPU_NVML_INCLUDE AND CUDA_nvml_LIBRARY))
  polygpu_add_skipped_test(compat/ported-nvml "it needs nvml.h")
  return()
endif()

add_executable(ported-nvml nvml/main.cpp)
target_link_libraries(ported-nvml PRIVATE polygpu::porting)
polygpu_enable_warnings(ported-nvml)
polygpu_add_test(compat/ported-nvml sh "${CMAKE_CURRENT_SOURCE_DIR}/compare_output.sh"
  $<TARGET_FILE:ported-nvml> "${CMAKE_CURRENT_LIST_DIR}/expected.txt" ${machines})

if(POLYGPU_BACKEND STREQUAL "sim")
  add_executable(ported-nvml-machines nvml/machines.cpp)
  target_include_directories(ported-nvml-machines PRIVATE "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/backends")
  target_link_libraries(ported-nvml-machines PRIVATE polygpu::porting)
  polygpu_enable_warnings(ported-nvml-machines)
  polygpu_add_test(compat/nvml-machines sh "${CMAKE_CURRENT_LIST_DIR}/machines_test.sh" $<TARGET_FILE:ported-nvml-machines>)
endif()
