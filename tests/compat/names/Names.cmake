# Programs that use every name of docs/porting-names.md, in both dialects. They test by compiling and linking.
set(names_page "${PROJECT_SOURCE_DIR}/docs/porting-names.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${names_page}")

# Writes <dialect>_declared.inc, which compiles if each name in that column of the page is a macro or is declared.
function(declare_listed_names dialect cell_pattern)
  file(STRINGS "${names_page}" rows REGEX "${cell_pattern}")
  list(TRANSFORM rows REPLACE "${cell_pattern}" "#ifndef \\1\nusing ::\\1@\n#endif\n")
  string(JOIN "" lines ${rows})
  string(REPLACE "@" ";" lines "${lines}")
  file(CONFIGURE OUTPUT names/${dialect}_declared.inc CONTENT "${lines}" @ONLY)
endfunction()
declare_listed_names(cuda "^\\| `([A-Za-z0-9_]+)` \\|.*$")
declare_listed_names(hip "^\\|.*\\| `([A-Za-z0-9_]+)` \\|$")

function(add_names_program target)
  add_executable(${target})
  polygpu_add_sources(${target} names/cuda_names.cu names/hip_names.hip)
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/names")
  target_compile_definitions(${target} PRIVATE ${ARGN})
  # The optimizer could drop a call, and with it the need for its symbol.
  target_compile_options(${target} PRIVATE $<$<NOT:$<COMPILE_LANGUAGE:CUDA>>:-O0>)
  polygpu_enable_warnings(${target})
  get_property(platform GLOBAL PROPERTY POLYGPU_PLATFORM)
  if(platform STREQUAL "hip-nvidia")
    # There some of HIP's calls are the driver's, so the program starts only where there is a GPU.
    polygpu_add_test(compat/${target}
      sh "${CMAKE_CURRENT_SOURCE_DIR}/compare_output.sh" $<TARGET_FILE:${target}> /dev/null devices=1)
  else()
    polygpu_add_test(compat/${target} $<TARGET_FILE:${target}>)
  endif()
endfunction()

add_names_program(ported-names)
if(CMAKE_HIP_COMPILER)
  # HIP's macros then turn many calls into others.
  add_names_program(ported-names-per-thread HIP_API_PER_THREAD_DEFAULT_STREAM)
endif()
