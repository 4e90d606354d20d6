# Compiling kernels at run time takes the rewriter, the headers, and the simulator's symbols.
add_subdirectory(tools/compiler/rewrite)
add_dependencies(polygpu polygpu-ptx polygpu-rewrite) # An installation builds and verifies no kernel without them.
include(backends/common/programs.cmake)
polygpu_add_program_files(sim CXX cuda hip)

# A module is a whole program.
polygpu_read_flags(library library)
polygpu_read_flags(ported ported_program)
polygpu_read_flags(module simulated_module device_source whole_program DIALECT cpp)
set(module_definitions ${library_definitions} ${ported_definitions} ${module_definitions})
list(TRANSFORM module_definitions PREPEND -D)
string(JOIN " " module_options ${module_options} ${module_definitions})
string(JOIN " " module_link_options ${module_link_options})

target_sources(polygpu PRIVATE backends/sim/modules.cpp $<TARGET_OBJECTS:polygpu_rewriting>)
set_property(SOURCE backends/sim/modules.cpp PROPERTY COMPILE_DEFINITIONS
  "POLYGPU_HOST_COMPILER=\"${CMAKE_CXX_COMPILER}\""
  "POLYGPU_MODULE_OPTIONS=\"${module_options}\""
  "POLYGPU_MODULE_LINK_OPTIONS=\"${module_link_options}\"")
