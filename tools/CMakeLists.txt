polygpu_add_program(gpu-info gpu-info/main.cpp)
polygpu_add_program(polygpu-bench
  bench/chart.cpp bench/main.cpp bench/matmul_rows.cpp bench/measure.cpp bench/memory_rows.cpp bench/other_process.cpp
  bench/raw_blas.cpp
  DEVICE bench/kernel_rows.cpp bench/random_data.cpp)
target_link_libraries(polygpu-bench PRIVATE ${CMAKE_DL_LIBS})
