# Each of CUDA's intrinsics against a record of a GPU's results.
if(CMAKE_CUDA_COMPILER AND CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.8)
  polygpu_add_skipped_test(compat/intrinsics "it needs CUDA 12.8")
  return()
endif()

function(set_up_for_trials target)
  set_property(TARGET ${target} PROPERTY CUDA_SEPARABLE_COMPILATION OFF)
  polygpu_add_sources(${target} ${ARGN})
  polygpu_enable_warnings(${target})
  target_link_libraries(${target} PRIVATE polygpu_test_suppressions)
  # To optimize a thousand functions takes far longer than to run them.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0> $<$<COMPILE_LANGUAGE:HIP>:-O1>)
  set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES 90)
  if(CMAKE_HIP_COMPILER)
    # There it shows only that each one compiles and links, for which one architecture is enough.
    list(GET CMAKE_HIP_ARCHITECTURES 0 first_architecture)
    set_property(TARGET ${target} PROPERTY HIP_ARCHITECTURES ${first_architecture})
  endif()
endfunction()

add_library(trial-runner OBJECT intrinsics/record.cpp intrinsics/samples.cpp)
set_up_for_trials(trial-runner intrinsics/main.cu)

# add_trials(<name> <source> <the command that compares the program, to which it is added, with its record>...)
function(add_trials name source)
  add_executable(ported-${name})
  set_up_for_trials(ported-${name} ${source})
  target_link_libraries(ported-${name} PRIVATE trial-runner)
  if(CMAKE_HIP_COMPILER)
    polygpu_add_skipped_test(compat/${name} "its record is of an NVIDIA GPU")
  else()
    polygpu_add_test(compat/${name} SLOW ${ARGN} $<TARGET_FILE:ported-${name}>)
  endif()
endfunction()

add_trials(intrinsics intrinsics/intrinsics.cu sh "${CMAKE_CURRENT_LIST_DIR}/compare.sh" "${CMAKE_CURRENT_LIST_DIR}/gpu_record.txt")
