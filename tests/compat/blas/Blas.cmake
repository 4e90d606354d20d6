# Each routine against a record of cuBLAS on a GPU. `ported-blas record` prints one.
set(blas_sources blas/lt_products.cpp blas/main.cpp blas/mistakes.cpp blas/outcomes.cpp blas/routines.cpp)

function(add_blas_test name)
  add_library_test(${name} ${blas_sources})
  if(CMAKE_HIP_COMPILER)
    polygpu_add_skipped_test(compat/${name} "its record is of an NVIDIA GPU")
  else()
    polygpu_add_test(compat/${name} sh "${CMAKE_CURRENT_LIST_DIR}/compare.sh" "${CMAKE_CURRENT_LIST_DIR}/gpu_record.txt" $<TARGET_FILE:${name}>)
  endif()
endfunction()

if(NOT CMAKE_CUDA_COMPILER OR (POLYGPU_cublas_LIBRARY AND POLYGPU_cublasLt_LIBRARY))
  add_blas_test(ported-blas)
  add_reports_test(ported-blas blas/reports.txt)
endif()
if(CMAKE_CUDA_COMPILER) # On the simulator, HIP's names are the same functions.
  add_blas_test(ported-hipblas)
  target_compile_definitions(ported-hipblas PRIVATE TEST_HIP_NAMES)
endif()

if(POLYGPU_cublas_LIBRARY OR (POLYGPU_hipblas_LIBRARY AND POLYGPU_HIP_VERSION VERSION_GREATER_EQUAL 6))
  add_library(blas-declarations OBJECT blas/declarations.cpp)
  target_link_libraries(blas-declarations PRIVATE polygpu::porting)
  target_include_directories(blas-declarations PRIVATE "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/tests/common")
  polygpu_enable_warnings(blas-declarations)
endif()
