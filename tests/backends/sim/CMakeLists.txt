add_executable(refusals)
polygpu_add_sources(refusals refusals.cu)
target_compile_options(refusals PRIVATE -O0)

set(POLYGPU_SIM_ARCHITECTURE 86)
add_executable(too-many-constants)
polygpu_add_sources(too-many-constants too_many_constants.cu)

polygpu_add_test(backends/refusals SLOW
  bash "${CMAKE_CURRENT_SOURCE_DIR}/refusals_test.sh" $<TARGET_FILE:refusals> $<TARGET_FILE:too-many-constants>)
