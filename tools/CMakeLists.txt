add_subdirectory(common)

add_subdirectory(gpu-info)

# The JSON library is slow to optimize, so code that only formats is built with -O0.
polygpu_add_program(polygpu-bench
  bench/allocation_rows.cpp bench/chart.cpp bench/collective_rows.cpp bench/copy_rows.cpp bench/gemm_rows.cpp bench/main.cpp
  bench/matmul_rows.cpp bench/measure.cpp bench/other_process.cpp bench/raw_blas.cpp bench/raw_blas_lt.cpp
  DEVICE bench/algorithm_rows.cpp bench/kernel_rows.cpp bench/pattern_rows.cpp bench/random_data.cpp bench/raw_algorithms.cpp
  bench/scattered_copies.cpp bench/solver_rows.cpp bench/stencil_rows.cpp)
if(POLYGPU_BACKEND STREQUAL "cuda" OR (POLYGPU_BACKEND STREQUAL "hip" AND POLYGPU_HIP_PLATFORM STREQUAL "nvidia"))
  set_property(SOURCE bench/raw_algorithms.cpp bench/scattered_copies.cpp APPEND PROPERTY COMPILE_DEFINITIONS POLYGPU_BENCH_ON_NVIDIA)
endif()
if(POLYGPU_CHECK)
  polygpu_add_sources(polygpu-bench bench/checker_rows.cpp)
elseif(POLYGPU_BACKEND STREQUAL "sim")
  polygpu_add_sources(polygpu-bench bench/simulator_rows.cpp)
else()
  target_sources(polygpu-bench PRIVATE bench/no_simulator_rows.cpp)
endif()
set_source_files_properties(bench/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_link_libraries(polygpu-bench PRIVATE ${CMAKE_DL_LIBS})
include(port/Tables.cmake)
polygpu_add_program(polygpu-port
  port/branches.cpp port/checks.cpp port/code_base.cpp port/conditions.cpp port/gaps.cpp port/includes.cpp
  port/main.cpp port/names.cpp port/project.cpp port/warp_checks.cpp)
target_link_libraries(polygpu-port PRIVATE polygpu_ptx polygpu_source)
target_include_directories(polygpu-port PRIVATE "${tables}")
target_compile_options(polygpu-port PRIVATE -O0)
