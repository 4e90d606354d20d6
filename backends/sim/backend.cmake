set_property(GLOBAL PROPERTY POLYGPU_PLATFORM sim)
set_property(GLOBAL PROPERTY POLYGPU_DEVICE_LANGUAGE CXX)
target_sources(polygpu PRIVATE
  backends/common/no_fused_split.cpp
  backends/sim/address_space.cpp
  backends/sim/api_copies.cpp
  backends/sim/api_devices.cpp
  backends/sim/api_errors.cpp
  backends/sim/api_graphs.cpp
  backends/sim/api_kernels.cpp
  backends/sim/api_memory.cpp
  backends/sim/api_peers.cpp
  backends/sim/api_pools.cpp
  backends/sim/api_streams.cpp
  backends/sim/blas.cpp
  backends/sim/block_runner.cpp
  backends/sim/config.cpp
  backends/sim/engine.cpp
  backends/sim/fiber.cpp
  backends/sim/grid.cpp
  backends/sim/machine.cpp
  backends/sim/monitor.cpp
  backends/sim/printing.cpp
  backends/sim/properties.cpp
  backends/sim/seam.cpp
  backends/sim/variables.cpp)
# A barrier is cheap only if it ends in tail calls, whatever the build type.
set_source_files_properties(backends/sim/block_runner.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fno-semantic-interposition")
include(backends/sim/modules.cmake)
polygpu_use_boost_context(polygpu)
if(POLYGPU_CHECK)
  include(backends/sim/check/check.cmake)
endif()
