# Most of a file's time goes to the standard headers, so compiling each folder as one file halves a cold build.
# tools/check_unity.py sees to it that no private names meet there.
option(POLYGPU_UNITY_BUILD "Compile the host files of each of polygpu's folders as one" ON)

# Call it once the target has its sources. CMake leaves out those with options of their own, as device code has.
function(polygpu_unite_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${POLYGPU_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
  # g++ takes the files of a unity build for headers.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    get_property(language SOURCE "${source}" PROPERTY LANGUAGE)
    if(NOT language MATCHES "CUDA|HIP")
      cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
      cmake_path(GET path PARENT_PATH folder)
      cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
      # Two levels, as in src/runtime, since the folders below are too small to gain much.
      string(REGEX MATCH "^[^/]+(/[^/]+)?" group "${folder}")
      string(MAKE_C_IDENTIFIER "${group}" group)
      set_property(SOURCE "${source}" PROPERTY UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
