# Compiling kernels at run time takes the rewriter, the headers, and the simulator's symbols.
add_subdirectory(tools/compiler/rewrite)
add_dependencies(polygpu polygpu-ptx polygpu-rewrite) # An installation builds and verifies no kernel without them.
file(GLOB_RECURSE module_headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
  backends/common/include/* backends/sim/include/* src/compat/*.h src/compat/*.hpp src/compat/*.cuh src/compat/*.inc)
list(FILTER module_headers EXCLUDE REGEX "/dialects/rocm/")
list(FILTER module_headers INCLUDE REGEX "/(include|dialects)/") # The rest are private to the library.
list(APPEND module_headers
  include/polygpu/annotations.hpp include/polygpu/detail/kernel_entry.hpp include/polygpu/half.hpp include/polygpu/source_location.hpp)
list(JOIN module_headers , module_header_list)
set(embedded "${PROJECT_BINARY_DIR}/embedded/embedded_headers.inc")
add_custom_command(OUTPUT "${embedded}" DEPENDS ${module_headers} backends/sim/EmbedHeaders.cmake VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DOUTPUT=${embedded}" "-DFILES=${module_header_list}"
          -P "${CMAKE_CURRENT_LIST_DIR}/EmbedHeaders.cmake")

# A module is a whole program in HIP's dialect.
polygpu_read_flags(library library)
polygpu_read_flags(ported ported_program)
polygpu_read_flags(module simulated_module device_source whole_program DIALECT hip)
set(module_definitions ${library_definitions} ${ported_definitions} ${module_definitions})
list(TRANSFORM module_definitions PREPEND -D)
string(JOIN " " module_options ${module_options} ${module_definitions})
string(JOIN " " module_link_options ${module_link_options})

target_sources(polygpu PRIVATE backends/sim/modules.cpp "${embedded}"
  $<TARGET_OBJECTS:polygpu_os> $<TARGET_OBJECTS:polygpu_ptx> $<TARGET_OBJECTS:polygpu_rewriting> $<TARGET_OBJECTS:polygpu_source>)
set_property(SOURCE backends/sim/modules.cpp PROPERTY INCLUDE_DIRECTORIES "${PROJECT_BINARY_DIR}/embedded" "${PROJECT_SOURCE_DIR}/tools")
set_property(SOURCE backends/sim/modules.cpp PROPERTY COMPILE_DEFINITIONS
  "POLYGPU_HOST_COMPILER=\"${CMAKE_CXX_COMPILER}\""
  "POLYGPU_MODULE_OPTIONS=\"${module_options}\""
  "POLYGPU_MODULE_LINK_OPTIONS=\"${module_link_options}\"")
