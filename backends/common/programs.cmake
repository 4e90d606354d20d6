# polygpu_add_program_files(<backend> <language> <dialect>...): for a backend that compiles at run time by running a
# compiler. It adds program_files.cpp, with the backend's headers and those of the named folders of dialects/.
function(polygpu_add_program_files backend language)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
    backends/common/include/* backends/${backend}/include/* src/compat/*.h src/compat/*.hpp src/compat/*.cuh src/compat/*.inc)
  list(JOIN ARGN | dialects)
  list(FILTER headers INCLUDE REGEX "/(include|dialects/(${dialects}))/") # The rest are private to the library.
  list(APPEND headers
    include/polygpu/annotations.hpp include/polygpu/detail/kernel_entry.hpp include/polygpu/detail/philox.hpp
    include/polygpu/half.hpp include/polygpu/source_location.hpp)
  list(JOIN headers , header_list)
  get_property(forwarders GLOBAL PROPERTY POLYGPU_FORWARDERS)
  list(TRANSFORM ARGN PREPEND "${forwarders}/" OUTPUT_VARIABLE forwarder_list)
  list(REMOVE_ITEM forwarder_list "${forwarders}/rocm") # It has only CUB's and Thrust's.
  list(JOIN forwarder_list , forwarder_list)

  set(embedded "${PROJECT_BINARY_DIR}/embedded/embedded_headers.inc")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/EmbedHeaders.cmake")
  add_custom_command(OUTPUT "${embedded}" DEPENDS ${headers} "${script}" src/compat/forwarders.cmake VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DOUTPUT=${embedded}" "-DFILES=${header_list}"
            "-DFORWARDERS=${forwarder_list}" -P "${script}")

  polygpu_read_flags(older older_standard LANGUAGE ${language})
  string(JOIN " " older_options ${older_options})
  set(source backends/common/program_files.cpp)
  target_sources(polygpu PRIVATE ${source} "${embedded}"
    $<TARGET_OBJECTS:polygpu_os> $<TARGET_OBJECTS:polygpu_ptx> $<TARGET_OBJECTS:polygpu_source>)
  set_source_files_properties(${source} PROPERTIES INCLUDE_DIRECTORIES "${PROJECT_BINARY_DIR}/embedded"
    COMPILE_DEFINITIONS "POLYGPU_OLDER_STANDARD_OPTIONS=\"${older_options}\"" COMPILE_OPTIONS -O0)
endfunction()
