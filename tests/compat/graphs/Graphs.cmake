# Graphs that are built node by node. It is one program, of which GRAPHS_PART chooses the part that runs.
add_executable(ported-graphs graphs/hip_dialect.cpp graphs/main.cpp)
polygpu_add_sources(ported-graphs graphs/kernels.cu)
get_property(platform GLOBAL PROPERTY POLYGPU_PLATFORM)
if(platform STREQUAL "hip-nvidia") # There HIP's headers show their graphs to nvcc alone.
  polygpu_add_sources(ported-graphs graphs/hip_dialect.cpp)
endif()
polygpu_enable_warnings(ported-graphs)
target_compile_options(ported-graphs PRIVATE $<$<NOT:$<COMPILE_LANGUAGE:CUDA>>:-O0>)
# With it, g++ refuses some ways of taking the address of a __restrict__ argument.
set_property(SOURCE graphs/kernels.cu APPEND PROPERTY COMPILE_OPTIONS $<$<COMPILE_LANGUAGE:CXX>:-Wcast-qual>)

function(add_graphs_test part)
  if(part STREQUAL "rules")
    list(FILTER machines EXCLUDE REGEX "vendor=amd")
  endif()
  polygpu_add_test(compat/ported-graphs-${part} ${ARGN} env GRAPHS_PART=${part} sh "${CMAKE_CURRENT_SOURCE_DIR}/compare_output.sh"
    $<TARGET_FILE:ported-graphs> "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/expected_${part}.txt" ${machines})
endfunction()

if(CMAKE_HIP_COMPILER)
  build_for_two_architectures(ported-graphs)
  if(POLYGPU_HIP_VERSION VERSION_LESS 6.4)
    polygpu_add_skipped_test(compat/ported-graphs "it needs ROCm 6.4 or later")
    return()
  endif()
else()
  # What CUDA refuses and what it reads back, in which AMD's runtime goes its own way.
  target_sources(ported-graphs PRIVATE graphs/rules.cpp)
  target_compile_definitions(ported-graphs PRIVATE HAS_RULES_OF_CUDA)
  add_graphs_test(rules KERNELS)
endif()
add_graphs_test(host)
add_graphs_test(kernels KERNELS)
add_reports_test(ported-graphs graphs/reports.txt)
