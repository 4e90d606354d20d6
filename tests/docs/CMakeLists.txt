# The manual's examples must compile.
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
list(FILTER pages EXCLUDE REGEX "reference.md$")
set(examples "${CMAKE_CURRENT_BINARY_DIR}/examples.cu")
add_custom_command(OUTPUT "${examples}" DEPENDS ${pages} examples.awk VERBATIM
  COMMAND awk -v "output=${examples}" -f "${CMAKE_CURRENT_SOURCE_DIR}/examples.awk" ${pages})
add_library(documented-examples OBJECT)
set_target_properties(documented-examples PROPERTIES CUDA_SEPARABLE_COMPILATION OFF)
polygpu_add_sources(documented-examples "${examples}")
target_include_directories(documented-examples PRIVATE .)
target_compile_options(documented-examples PRIVATE -O0 -w)
if(TARGET polygpu::mpi AND POLYGPU_BACKEND STREQUAL "sim")
  target_link_libraries(documented-examples PRIVATE polygpu::mpi)
endif()
