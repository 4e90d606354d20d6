# Programs in plain CUDA and HIP. Each must print the same on every backend.
find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_FOUND AND CMAKE_HIP_COMPILER)
  # HIP's clang has an OpenMP library of its own. A "no" is not remembered, since it may be installed later.
  if(NOT hip_has_openmp)
    unset(hip_has_openmp CACHE)
  endif()
  include(CheckLinkerFlag)
  check_linker_flag(HIP "-fopenmp;--hip-link" hip_has_openmp)
  set(OpenMP_FOUND ${hip_has_openmp})
endif()

# For code that is slow to compile, and that is the same on all AMD GPUs with one width of wavefront.
function(build_for_two_architectures target)
  list(GET CMAKE_HIP_ARCHITECTURES 0 -1 first_and_last)
  list(REMOVE_DUPLICATES first_and_last)
  set_property(TARGET ${target} PROPERTY HIP_ARCHITECTURES ${first_and_last})
endfunction()

add_library(ported-library STATIC)
polygpu_add_sources(ported-library cuda/library.cu cuda/library.cuh)
polygpu_enable_warnings(ported-library)

add_executable(ported-cuda)
polygpu_add_sources(ported-cuda cuda/launches.cu cuda/language.cu cuda/main.cpp cuda/runtime.cu)
target_link_libraries(ported-cuda PRIVATE ported-library)

add_executable(ported-hip)
polygpu_add_sources(ported-hip hip/language.hip hip/main.hip)

add_executable(ported-warps)
polygpu_add_sources(ported-warps warps/masked.cu warps/maskless.hip)

add_library(ported-variables-library STATIC)
polygpu_add_sources(ported-variables-library variables/library.cu)
polygpu_enable_warnings(ported-variables-library)
add_executable(ported-variables)
polygpu_add_sources(ported-variables variables/main.cu)
target_link_libraries(ported-variables PRIVATE ported-variables-library)

set(programs cuda hip variables warps)
if(OpenMP_FOUND)
  add_executable(ported-threads)
  polygpu_add_sources(ported-threads threads/main.cu)
  target_link_libraries(ported-threads PRIVATE OpenMP::OpenMP_CXX)
  target_compile_definitions(ported-threads PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)
  list(APPEND programs threads)

  # This one needs no device. It is built as a whole program, which links differently.
  add_executable(ported-thread-numbers)
  set_property(TARGET ported-thread-numbers PROPERTY CUDA_SEPARABLE_COMPILATION OFF)
  polygpu_add_sources(ported-thread-numbers threads/numbers.cu)
  target_link_libraries(ported-thread-numbers PRIVATE OpenMP::OpenMP_CXX)
  polygpu_enable_warnings(ported-thread-numbers)
  polygpu_add_test(compat/ported-thread-numbers $<TARGET_FILE:ported-thread-numbers>)
else()
  polygpu_add_skipped_test(compat/ported-thread-numbers "it needs OpenMP")
  polygpu_add_skipped_test(compat/ported-threads "it needs OpenMP")
endif()

set(machines "devices=4")
if(POLYGPU_BACKEND STREQUAL "sim")
  list(APPEND machines "devices=2,vendor=amd,schedule=lazy" "devices=1,schedule=random")
endif()
foreach(program IN LISTS programs)
  polygpu_enable_warnings(ported-${program})
  polygpu_add_test(compat/ported-${program} KERNELS sh "${CMAKE_CURRENT_SOURCE_DIR}/compare_output.sh"
    $<TARGET_FILE:ported-${program}> "${CMAKE_CURRENT_SOURCE_DIR}/${program}/expected.txt" ${machines})
endforeach()

add_executable(ported-declarations)
polygpu_add_sources(ported-declarations declarations/cuda_names.cpp declarations/hip_names.cpp declarations/kernels.cu)
target_compile_options(ported-declarations PRIVATE $<$<NOT:$<COMPILE_LANGUAGE:CUDA>>:-O0>)
polygpu_add_test(compat/ported-declarations SLOW KERNELS sh "${CMAKE_CURRENT_SOURCE_DIR}/compare_output.sh"
  $<TARGET_FILE:ported-declarations> "${CMAKE_CURRENT_SOURCE_DIR}/declarations/expected.txt" ${machines})

if(CMAKE_HIP_COMPILER)
  polygpu_add_test(compat/variable-symbols bash "${CMAKE_CURRENT_SOURCE_DIR}/variables/check_symbols.sh" $<TARGET_FILE:ported-variables>)

  # It only has to compile.
  add_library(ported-include-order OBJECT)
  polygpu_add_sources(ported-include-order include_order/amd_first.hip include_order/amd_groups.cu include_order/cuda_first.cu)
  polygpu_enable_warnings(ported-include-order)
  build_for_two_architectures(ported-include-order)
endif()

# add_library_test(<program> <file>...): host code that calls one of the vendors' libraries. It runs in less time than
# it would take to optimize.
function(add_library_test program)
  add_executable(${program} ${ARGN})
  target_link_libraries(${program} PRIVATE polygpu::porting polygpu_test_suppressions)
  target_compile_options(${program} PRIVATE -O0)
  polygpu_enable_warnings(${program})
  polygpu_unite_folders(${program})
endfunction()

# add_reports_test(<program> <file>): what the simulator must say of the program's mistakes. See check_reports.sh.
function(add_reports_test program reports)
  if(POLYGPU_BACKEND STREQUAL "sim")
    polygpu_add_test(compat/${program}-mistakes bash "${CMAKE_CURRENT_SOURCE_DIR}/check_reports.sh" $<TARGET_FILE:${program}>
      "${CMAKE_CURRENT_SOURCE_DIR}/${reports}" $<IF:$<BOOL:${POLYGPU_CHECK}>,ON,OFF>)
  endif()
endfunction()

include(lanes/Lanes.cmake)
include(intrinsics/Intrinsics.cmake)
include(ptx/Ptx.cmake)
include(names/Names.cmake)
include(driver/Driver.cmake)
include(graphs/Graphs.cmake)
include(matrices/Matrices.cmake)
include(modules/Modules.cmake)
include(textures/Textures.cmake)
include(libraries/Libraries.cmake)
include(blas/Blas.cmake)
include(fft/Fft.cmake)
include(nccl/Nccl.cmake)
include(nvml/Nvml.cmake)
include(nvtx/Nvtx.cmake)
include(rand/Rand.cmake)
include(sparse/Sparse.cmake)
include(cccl/Cccl.cmake)
include(compilers/Compilers.cmake)

polygpu_add_test(compat/package SLOW
  bash "${CMAKE_CURRENT_SOURCE_DIR}/package_test.sh" "${CMAKE_COMMAND}" "${PROJECT_BINARY_DIR}" ${POLYGPU_BACKEND})
set_tests_properties(compat/package PROPERTIES ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS}")
