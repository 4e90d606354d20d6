# CUDA source is compiled at run time by the clang that builds the library, as a whole program.
include(backends/common/programs.cmake)
polygpu_add_program_files(hip HIP cuda rocm)

polygpu_read_flags(program library ported_target ported_program device_source as_nvcc DIALECT cpp LANGUAGE HIP)
list(FILTER program_options EXCLUDE REGEX "^-idirafter") # A folder of this build's.
list(TRANSFORM program_definitions PREPEND -D)
if(NOT POLYGPU_ROCM_ROOT STREQUAL "/usr")
  list(APPEND program_options "--rocm-path=${POLYGPU_ROCM_ROOT}")
endif()
string(JOIN " " program_options "${CMAKE_HIP_FLAGS}" ${program_options} ${program_definitions})
list(GET CMAKE_HIP_ARCHITECTURES 0 first_architecture)

target_sources(polygpu PRIVATE backends/hip/programs.cpp tools/compiler/rewrite/run_time_source.cpp)
set_property(SOURCE backends/hip/programs.cpp PROPERTY COMPILE_DEFINITIONS
  "POLYGPU_DEVICE_COMPILER=\"${CMAKE_HIP_COMPILER}\""
  "POLYGPU_PROGRAM_OPTIONS=\"${program_options}\""
  "POLYGPU_FIRST_ARCHITECTURE=\"${first_architecture}\"")
