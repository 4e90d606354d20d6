# Thrust and CUB under each vendor's names, on the other's library too.
if(POLYGPU_BACKEND STREQUAL "sim" AND NOT cccl_parts)
  polygpu_add_skipped_test(compat/ported-libraries "it needs CCCL")
  return()
endif()
if(CMAKE_HIP_COMPILER)
  find_path(POLYGPU_ROCTHRUST_INCLUDE thrust/rocthrust_version.hpp HINTS "${POLYGPU_ROCM_ROOT}/include")
  find_path(POLYGPU_HIPCUB_INCLUDE hipcub/hipcub_version.hpp HINTS "${POLYGPU_ROCM_ROOT}/include")
  if(NOT POLYGPU_ROCTHRUST_INCLUDE OR NOT POLYGPU_HIPCUB_INCLUDE)
    polygpu_add_skipped_test(compat/ported-libraries "it needs rocThrust and hipCUB for ROCm ${POLYGPU_HIP_VERSION}")
    return()
  endif()
  set(forwarded libraries/forwarded.cu)
  list(TRANSFORM cub_headers REPLACE "^.+$" "#if __has_include(<hipcub/backend/rocprim/\\0.hpp>)\n#include <cub/\\0.cuh>\n#endif\n"
    OUTPUT_VARIABLE includes)
else()
  set(forwarded libraries/forwarded.hip)
  list(TRANSFORM cub_headers REPLACE "^.+$" "#if __has_include(<cub/\\0.cuh>)\n#include <hipcub/\\0.hpp>\n#endif\n"
    OUTPUT_VARIABLE includes)
endif()
# That file includes each header that we forward, if this release of the library has it.
string(JOIN "" includes ${includes})
file(CONFIGURE OUTPUT ${forwarded} CONTENT "${includes}#include <cub/cub.cuh>\n#include <hipcub/hipcub.hpp>\n")

add_executable(ported-libraries)
polygpu_add_sources(ported-libraries libraries/cuda_libraries.cu libraries/hip_libraries.hip
  "${CMAKE_CURRENT_BINARY_DIR}/${forwarded}")
if(POLYGPU_BUILD_STAND_IN)
  build_for_two_architectures(ported-libraries) # It cannot run there anyway.
elseif(POLYGPU_BACKEND STREQUAL "sim")
  target_compile_options(ported-libraries PRIVATE -O0) # As in a user's Debug build, and in half the time.
  # Thrust binds references to null pointers, and CUB to storage that is aligned less than they ask.
  target_compile_options(ported-libraries PRIVATE -fno-sanitize=null,alignment)
endif()
polygpu_add_test(compat/ported-libraries SLOW KERNELS sh "${CMAKE_CURRENT_SOURCE_DIR}/compare_output.sh"
  $<TARGET_FILE:ported-libraries> "${CMAKE_CURRENT_SOURCE_DIR}/libraries/expected.txt" ${machines})
