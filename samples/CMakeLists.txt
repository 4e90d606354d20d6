add_library(polygpu_program STATIC common/program.cpp common/progress.cpp)
target_include_directories(polygpu_program PUBLIC common)
target_link_libraries(polygpu_program PUBLIC polygpu::polygpu nlohmann_json::nlohmann_json PRIVATE CLI11::CLI11)
# Parsing a command line needs no speed, and CLI11 is slow to optimize.
set_source_files_properties(common/program.cpp PROPERTIES COMPILE_OPTIONS -O0)
polygpu_enable_warnings(polygpu_program)

# polygpu_add_program(<name> <host file>... [DEVICE <file with device code>...])
function(polygpu_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" DEVICE)
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE polygpu_program)
  if(arg_DEVICE)
    set_target_properties(${name} PROPERTIES CUDA_SEPARABLE_COMPILATION OFF)
    polygpu_add_sources(${name} ${arg_DEVICE})
  endif()
  polygpu_enable_warnings(${name})
endfunction()

polygpu_add_program(matmul matmul/main.cpp matmul/report.cpp)

add_subdirectory(ported-cuda)
add_subdirectory(ported-hip)
