file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md"
  "${PROJECT_SOURCE_DIR}/docs/libraries/*.md")
# These quote the library's own code, or its own build.
list(FILTER pages EXCLUDE REGEX "/(reference|architecture|contributing|performance)\\.md$")

# The manual's shorter examples must compile.
set(fragments "${CMAKE_CURRENT_BINARY_DIR}/fragments.cu")
add_custom_command(OUTPUT "${fragments}" DEPENDS ${pages} fragments.awk VERBATIM
  COMMAND awk -v "output=${fragments}" -f "${CMAKE_CURRENT_SOURCE_DIR}/fragments.awk" ${pages})
add_library(documented-examples OBJECT)
set_target_properties(documented-examples PROPERTIES CUDA_SEPARABLE_COMPILATION OFF)
polygpu_add_sources(documented-examples "${fragments}")
target_include_directories(documented-examples PRIVATE .)
target_compile_options(documented-examples PRIVATE -O0 -w)

find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  polygpu_add_skipped_test(docs/manual "it needs Python")
  return()
endif()
polygpu_add_test(docs/links "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/links_test.py")

# Its whole programs are built against the installed package, and on the simulator they must print what the pages show.
if(POLYGPU_CHECK)
  set(commands_to_run check)
elseif(POLYGPU_BACKEND STREQUAL "sim")
  set(commands_to_run sim)
else()
  set(commands_to_run nothing)
endif()
set(follow "${CMAKE_COMMAND}" -E env "CXX=${CMAKE_CXX_COMPILER}" "CXXFLAGS=${CMAKE_CXX_FLAGS}" "${Python3_EXECUTABLE}"
  "${CMAKE_CURRENT_SOURCE_DIR}/follow_manual.py" --cmake "${CMAKE_COMMAND}" --build "${PROJECT_BINARY_DIR}" --run ${commands_to_run})

# The suite has time for a newcomer's first three pages.
set(first_pages getting-started.md porting.md testing.md)
list(TRANSFORM first_pages PREPEND "${PROJECT_SOURCE_DIR}/docs/")
polygpu_add_test(docs/manual SLOW ${follow} ${first_pages})

# This target, which is not part of `all`, follows every page.
set(remark "")
if(NOT TARGET polygpu::mpi)
  list(FILTER pages EXCLUDE REGEX "/mpi\\.md$")
  set(remark " (skipped: mpi.md: MPI was not found)")
endif()
add_custom_target(follow-manual COMMAND ${follow} ${pages} COMMENT "Following the manual${remark}" USES_TERMINAL VERBATIM)
foreach(needed IN ITEMS gpu-info matmul polygpu-compilers polygpu-port polygpu_mpi)
  if(TARGET ${needed})
    add_dependencies(follow-manual ${needed})
  endif()
endforeach()
