# The checker. Files with device code are compiled as for the thread sanitizer, whose hooks are then ours.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=[a-z,]*(thread|address)")
  message(FATAL_ERROR "POLYGPU_CHECK cannot be combined with the thread or the address sanitizer")
endif()

foreach(name IN ITEMS actor block_order findings hooks openmp order regions reports runtime shadow sites threads)
  target_sources(polygpu PRIVATE backends/sim/check/${name}.cpp)
  # Each access of the program's passes through these, whatever the build type.
  set_property(SOURCE backends/sim/check/${name}.cpp APPEND PROPERTY COMPILE_OPTIONS -O2 -fno-semantic-interposition)
endforeach()
set_property(SOURCE backends/sim/check/sites.cpp APPEND PROPERTY COMPILE_DEFINITIONS "POLYGPU_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")

target_compile_definitions(polygpu PUBLIC POLYGPU_CHECK)
# Reports name lines, also those of host files that only queue work.
target_compile_options(polygpu PRIVATE -g1 INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-g;-U_FORTIFY_SOURCE>")

set(wrapped
  memcpy memmove memset memcmp malloc free _Znwm _Znam _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm __cxa_guard_acquire __cxa_guard_release
  omp_set_lock omp_unset_lock omp_test_lock omp_set_nest_lock omp_unset_nest_lock)
foreach(name IN ITEMS parallel parallel_sections barrier loop_end sections_end critical_start critical_end critical_name_start
                      critical_name_end atomic_start atomic_end ordered_start ordered_end task taskwait taskgroup_end)
  list(APPEND wrapped GOMP_${name})
endforeach()
foreach(schedule IN ITEMS dynamic guided runtime nonmonotonic_dynamic nonmonotonic_guided nonmonotonic_runtime maybe_nonmonotonic_runtime)
  list(APPEND wrapped GOMP_parallel_loop_${schedule})
endforeach()
list(TRANSFORM wrapped PREPEND --wrap=)
list(JOIN wrapped , wrapped)
# The -u options bring the hooks in even where the linker meets their users after this library.
target_link_options(polygpu INTERFACE "-Wl,${wrapped},-u,__wrap_memcpy,-u,__wrap___cxa_guard_acquire")
