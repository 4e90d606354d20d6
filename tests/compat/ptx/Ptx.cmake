# Inline PTX: a whole program, and each instruction against a record of a GPU's results.
add_executable(ported-ptx-gemm)
polygpu_add_sources(ported-ptx-gemm ptx/gemm.cu)
polygpu_enable_warnings(ported-ptx-gemm)
set_property(TARGET ported-ptx-gemm PROPERTY CUDA_ARCHITECTURES 80)
polygpu_add_test(compat/ported-ptx-gemm KERNELS sh "${CMAKE_CURRENT_SOURCE_DIR}/compare_output.sh"
  $<TARGET_FILE:ported-ptx-gemm> "${CMAKE_CURRENT_LIST_DIR}/expected.txt" ${machines})

add_library(ptx-with-the-library OBJECT)
polygpu_add_sources(ptx-with-the-library ptx/with_the_library.cpp)
polygpu_enable_warnings(ptx-with-the-library)

if(TARGET trial-runner)
  add_trials(ptx ptx/instructions.cu sh "${CMAKE_CURRENT_LIST_DIR}/compare.sh" "${CMAKE_CURRENT_LIST_DIR}/gpu_record.txt" ${POLYGPU_BACKEND})
else()
  polygpu_add_skipped_test(compat/ptx "it needs CUDA 12.8")
endif()
