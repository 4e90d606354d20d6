# The host's compiler chooses other instructions with and without optimization, so both are tried.
foreach(level IN ITEMS 0 2)
  add_executable(edges-O${level})
  polygpu_add_sources(edges-O${level} edges.cu)
  polygpu_enable_warnings(edges-O${level})
  target_compile_options(edges-O${level} PRIVATE -O${level})
  if(NOT POLYGPU_CHECK)
    # That sanitizer would end the process at each of these faults.
    target_compile_options(edges-O${level} PRIVATE -fno-sanitize=undefined)
  endif()
endforeach()

set(mode sim)
if(POLYGPU_CHECK)
  set(mode check)
endif()
polygpu_add_test(backends/faults-and-arithmetic SLOW
  bash "${CMAKE_CURRENT_SOURCE_DIR}/edges_test.sh" ${mode} $<TARGET_FILE:edges-O0> $<TARGET_FILE:edges-O2>)
