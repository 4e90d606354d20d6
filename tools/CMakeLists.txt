polygpu_add_program(gpu-info gpu-info/main.cpp)
polygpu_add_program(polygpu-bench
  bench/chart.cpp bench/main.cpp bench/matmul_rows.cpp bench/measure.cpp bench/memory_rows.cpp bench/other_process.cpp
  bench/raw_blas.cpp
  DEVICE bench/checker_rows.cpp bench/kernel_rows.cpp bench/random_data.cpp bench/simulator_rows.cpp)
target_link_libraries(polygpu-bench PRIVATE ${CMAKE_DL_LIBS})
polygpu_add_program(polygpu-port port/checks.cpp port/code_base.cpp port/main.cpp port/names.cpp port/warp_checks.cpp)
target_link_libraries(polygpu-port PRIVATE polygpu_source)
set_source_files_properties(port/names.cpp PROPERTIES COMPILE_OPTIONS -O0)
