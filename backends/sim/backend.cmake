set_property(GLOBAL PROPERTY POLYGPU_PLATFORM sim)
set_property(GLOBAL PROPERTY POLYGPU_DEVICE_LANGUAGE CXX)
set_property(GLOBAL PROPERTY POLYGPU_BACKEND_HEADERS "${PROJECT_SOURCE_DIR}/backends")
set_property(GLOBAL PROPERTY POLYGPU_SIM_HEADERS "${CMAKE_CURRENT_LIST_DIR}/include")
set_property(GLOBAL PROPERTY POLYGPU_FIND_ROCM "${PROJECT_SOURCE_DIR}/backends/hip/FindRocm.cmake")
target_sources(polygpu PRIVATE
  backends/common/no_fused_split.cpp
  backends/sim/blas.cpp
  backends/sim/card_status.cpp
  backends/sim/faults/explanations.cpp
  backends/sim/faults/registers.cpp
  backends/sim/faults/signals.cpp
  backends/sim/kernel/address_spaces.cpp
  backends/sim/kernel/block_runner.cpp
  backends/sim/kernel/clock.cpp
  backends/sim/kernel/fiber.cpp
  backends/sim/kernel/grid.cpp
  backends/sim/kernel/printing.cpp
  backends/sim/kernel/ptx_state.cpp
  backends/sim/kernel/source_lines.cpp
  backends/sim/kernel/spinning.cpp
  backends/sim/kernel/stack_switch.cpp
  backends/sim/kernel/standstill.cpp
  backends/sim/kernel/stop_reports.cpp
  backends/sim/kernel/tensor_cores.cpp
  backends/sim/kernel/thread_state.cpp
  backends/sim/kernel/warp.cpp
  backends/sim/library_waits.cpp
  backends/sim/library_work.cpp
  backends/sim/machine/address_space.cpp
  backends/sim/machine/capture.cpp
  backends/sim/machine/card_faults.cpp
  backends/sim/machine/config.cpp
  backends/sim/machine/engine.cpp
  backends/sim/machine/graph.cpp
  backends/sim/machine/machine.cpp
  backends/sim/machine/memory_pool.cpp
  backends/sim/machine/properties.cpp
  backends/sim/machine/silent_errors.cpp
  backends/sim/monitor.cpp
  backends/sim/open_blas.cpp
  backends/sim/runtime/copies.cpp
  backends/sim/runtime/copy_ends.cpp
  backends/sim/runtime/devices.cpp
  backends/sim/runtime/errors.cpp
  backends/sim/runtime/fills.cpp
  backends/sim/runtime/graphs/captures.cpp
  backends/sim/runtime/graphs/dot.cpp
  backends/sim/runtime/graphs/executable.cpp
  backends/sim/runtime/graphs/memory.cpp
  backends/sim/runtime/graphs/nodes.cpp
  backends/sim/runtime/graphs/structure.cpp
  backends/sim/runtime/graphs/updates.cpp
  backends/sim/runtime/hints.cpp
  backends/sim/runtime/kernel_limits.cpp
  backends/sim/runtime/kernels.cpp
  backends/sim/runtime/managed.cpp
  backends/sim/runtime/memory.cpp
  backends/sim/runtime/peers.cpp
  backends/sim/runtime/pools.cpp
  backends/sim/runtime/streams.cpp
  backends/sim/runtime/variables.cpp
  backends/sim/runtime/virtual_memory.cpp
  backends/sim/seam.cpp)
# A barrier is cheap only if it ends in tail calls, whatever the build type.
set_source_files_properties(backends/sim/kernel/block_runner.cpp backends/sim/kernel/warp.cpp
  PROPERTIES COMPILE_OPTIONS "-O2;-fno-semantic-interposition")
set_property(SOURCE backends/sim/kernel/source_lines.cpp APPEND PROPERTY COMPILE_DEFINITIONS "POLYGPU_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
set_property(SOURCE backends/sim/kernel/source_lines.cpp PROPERTY INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/tools")
include(backends/sim/modules.cmake)
polygpu_use_boost_context(polygpu)
if(POLYGPU_CHECK)
  include(backends/sim/check/check.cmake)
endif()
