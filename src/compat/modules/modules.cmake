# The driver API's modules and launches, and the run-time compilers, where the toolchain lacks them.
set(module_sources compilers/options.cpp compilers/programs.cpp)
if(platform MATCHES "^(sim|hip)$")
  list(APPEND module_sources compilers/nvrtc.cpp functions.cpp launches.cpp libraries.cpp loading.cpp modules.cpp)
endif()
if(platform MATCHES "^(sim|cuda)$")
  list(APPEND module_sources compilers/hiprtc.cpp hip_calls.cpp)
endif()

if(platform STREQUAL "sim")
  add_ported_sources(modules ${module_sources} on_sim.cpp)
elseif(platform STREQUAL "hip")
  add_ported_sources(modules ${module_sources} on_amd.cpp)
elseif(platform STREQUAL "cuda")
  add_ported_sources(modules ${module_sources})
else()
  return()
endif()
target_compile_options(polygpu_port_modules PRIVATE -O0) # It only passes calls on, and waits for compilers.
