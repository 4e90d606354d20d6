# The checker. Files with device code are compiled as for the thread sanitizer, whose hooks are then ours.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=[a-z,]*(thread|address)")
  message(FATAL_ERROR "POLYGPU_CHECK cannot be combined with the thread or the address sanitizer")
endif()

foreach(name IN ITEMS
    access_list actor actor_atomics atomic_hooks block_order findings guesses happens_before hooks openmp regions
    reports runtime shadow sites sync_objects threads undefined unwritten_reads vector_clock)
  target_sources(polygpu PRIVATE backends/sim/check/${name}.cpp)
  # Each access of the program's passes through these, whatever the build type.
  set_property(SOURCE backends/sim/check/${name}.cpp APPEND PROPERTY COMPILE_OPTIONS -O2 -fno-semantic-interposition)
endforeach()
set_property(SOURCE backends/sim/check/sites.cpp APPEND PROPERTY COMPILE_DEFINITIONS "POLYGPU_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")

# The library's own frames need their lines in a report, but not their variables.
target_compile_options(polygpu PRIVATE -g1)
