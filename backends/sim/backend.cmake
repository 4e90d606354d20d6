set_target_properties(polygpu PROPERTIES POLYGPU_DEVICE_LANGUAGE CXX)
target_include_directories(polygpu PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_LIST_DIR}/include>" PRIVATE backends/sim)
target_sources(polygpu PRIVATE
  backends/common/no_fused_split.cpp
  backends/sim/address_space.cpp
  backends/sim/api_copies.cpp
  backends/sim/api_devices.cpp
  backends/sim/api_graphs.cpp
  backends/sim/api_kernels.cpp
  backends/sim/api_memory.cpp
  backends/sim/api_streams.cpp
  backends/sim/blas.cpp
  backends/sim/block_runner.cpp
  backends/sim/config.cpp
  backends/sim/engine.cpp
  backends/sim/fiber.cpp
  backends/sim/grid.cpp
  backends/sim/machine.cpp
  backends/sim/seam.cpp)
polygpu_use_boost_context(polygpu)
