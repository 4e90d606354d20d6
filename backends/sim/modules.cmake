# Compiling kernels at run time takes the rewriter, the headers, and the simulator's symbols.
add_subdirectory(tools/compiler/rewrite)
file(GLOB_RECURSE module_headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
  backends/common/include/* backends/sim/include/* src/compat/*.h src/compat/*.hpp src/compat/*.cuh src/compat/*.inc)
list(APPEND module_headers
  include/polygpu/annotations.hpp include/polygpu/detail/kernel_entry.hpp include/polygpu/half.hpp include/polygpu/source_location.hpp)
list(JOIN module_headers , module_header_list)
set(embedded "${PROJECT_BINARY_DIR}/embedded/embedded_headers.inc")
add_custom_command(OUTPUT "${embedded}" DEPENDS ${module_headers} backends/sim/EmbedHeaders.cmake VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DOUTPUT=${embedded}" "-DFILES=${module_header_list}"
          -P "${CMAKE_CURRENT_LIST_DIR}/EmbedHeaders.cmake")

polygpu_simulator_options(module_options)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Or two modules' kernels of one name would be taken for one.
  list(APPEND module_options -fno-gnu-unique)
endif()
set(exported "_ZN7polygpu3sim*" "polygpuSim*")
if(POLYGPU_CHECK)
  list(APPEND module_options -DPOLYGPU_CHECK)
  list(APPEND exported "__tsan_*" "__wrap_mem*")
endif()
list(JOIN module_options , module_options)

target_sources(polygpu PRIVATE backends/sim/modules.cpp "${embedded}" $<TARGET_OBJECTS:polygpu_rewriting> $<TARGET_OBJECTS:polygpu_source>)
set_source_files_properties(backends/sim/modules.cpp PROPERTIES
  INCLUDE_DIRECTORIES "${PROJECT_BINARY_DIR}/embedded;${PROJECT_SOURCE_DIR}/tools"
  COMPILE_DEFINITIONS "POLYGPU_HOST_COMPILER=\"${CMAKE_CXX_COMPILER}\";POLYGPU_MODULE_OPTIONS=\"${module_options}\"")
list(TRANSFORM exported PREPEND -Wl,--export-dynamic-symbol=)
target_link_options(polygpu INTERFACE ${exported})
