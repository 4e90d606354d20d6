# cuBLAS, hipBLAS and their Lt forms. Each platform lacks one dialect's at least.
set(blas_sources built_in_gemm.cpp gemm.cpp lt_calls.cpp routines.cpp settings.cpp)
if(platform STREQUAL "sim")
  add_ported_sources(blas ${blas_sources} sim/fortran.cpp sim/level_1.cpp sim/level_2.cpp sim/level_3.cpp
    sim/lt_checks.cpp sim/lt_matmul.cpp sim/lu.cpp sim/routine.cpp)
else()
  add_ported_sources(blas ${blas_sources} vendor/library.cpp vendor/lt_matmul.cpp)
  target_compile_definitions(polygpu_port_blas PRIVATE $<TARGET_PROPERTY:polygpu,COMPILE_DEFINITIONS>)
endif()
