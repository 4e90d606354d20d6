# NVIDIA's Thrust, CUB and libcu++ at full size. They take minutes to compile, so only this target builds them.
if(CMAKE_HIP_COMPILER)
  return()
endif()
set(flavour ${POLYGPU_BACKEND})
if(POLYGPU_CHECK)
  set(flavour check)
endif()
add_custom_target(try-cccl USES_TERMINAL VERBATIM
  COMMAND bash "${CMAKE_CURRENT_LIST_DIR}/cccl_test.sh" "${CMAKE_COMMAND}" "${PROJECT_BINARY_DIR}" ${flavour})
add_dependencies(try-cccl gpu-info polygpu-compilers)
