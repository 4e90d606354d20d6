target_sources(polygpu PRIVATE
  backends/common/checker_names.cpp
  backends/common/runtime.cpp
  src/capi/boundary.cpp
  src/capi/devices.cpp
  src/capi/groups.cpp
  src/capi/work.cpp
  src/core/callbacks.cpp
  src/core/copy.cpp
  src/core/copy_batch.cpp
  src/core/crew.cpp
  src/core/device.cpp
  src/core/device_state.cpp
  src/core/discovery.cpp
  src/core/dlpack.cpp
  src/core/event.cpp
  src/core/foreign_blocks.cpp
  src/core/graph.cpp
  src/core/host_copy.cpp
  src/core/host_transfers.cpp
  src/core/host_workers.cpp
  src/core/launch.cpp
  src/core/link_probe.cpp
  src/core/links.cpp
  src/core/log.cpp
  src/core/matrix.cpp
  src/core/memory.cpp
  src/core/native.cpp
  src/core/operation.cpp
  src/core/peer_transfers.cpp
  src/core/pool.cpp
  src/core/process.cpp
  src/core/regions.cpp
  src/core/settings.cpp
  src/core/staging_slots.cpp
  src/core/stream.cpp
  src/core/stream_state.cpp
  src/core/trace.cpp
  src/core/trace_file.cpp
  src/core/trace_labels.cpp
  src/core/units.cpp
  src/diagnostics/bandwidth.cpp
  src/diagnostics/health.cpp
  src/diagnostics/system.cpp
  src/diagnostics/trace_reader.cpp
  src/diagnostics/trace_summary.cpp
  src/diagnostics/trial.cpp
  src/matmul/array_product.cpp
  src/matmul/blas_gemm.cpp
  src/matmul/executor.cpp
  src/matmul/gemm.cpp
  src/matmul/lanes.cpp
  src/matmul/matmul.cpp
  src/matmul/tile_plan.cpp
  src/modules/images.cpp
  src/modules/module.cpp
  src/multi/array_core.cpp
  src/multi/collectives/built_in_engine.cpp
  src/multi/collectives/communicator.cpp
  src/multi/collectives/communicator_state.cpp
  src/multi/collectives/operands.cpp
  src/multi/collectives/shape.cpp
  src/multi/collectives/vendor_engine.cpp
  src/multi/collectives/work_log.cpp
  src/multi/device_group.cpp
  src/multi/distribution.cpp
  src/multi/host_tiles.cpp
  src/multi/pipeline.cpp
  src/multi/replica_exchange.cpp
  src/multi/row_moves.cpp
  src/multi/scheduler.cpp
  src/multi/share.cpp
  src/npy/header.cpp
  src/npy/reader.cpp
  src/npy/writer.cpp
  src/port/blas.cpp)

set(device_sources
  src/core/kernels.cpp
  src/diagnostics/patterns.cpp
  src/matmul/portable_gemm.cpp
  src/matmul/split_gemm.cpp
  src/multi/collectives/reduce_kernel.cpp
  src/multi/speed.cpp)
target_sources(polygpu PRIVATE ${device_sources})
polygpu_compile_for_device(polygpu ${device_sources})
if(POLYGPU_CHECK)
  # Our kernels touch the user's memory, so they are checked like the user's.
  polygpu_port_target(polygpu)
  foreach(source IN LISTS device_sources)
    polygpu_port_source(polygpu ${source})
  endforeach()
else()
  target_sources(polygpu PRIVATE backends/common/no_checker.cpp)
endif()

# A test links a faulty copy in its place.
set_property(SOURCE src/matmul/executor.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

polygpu_find_dlpack(dlpack_headers)
target_include_directories(polygpu SYSTEM PRIVATE ${dlpack_headers})

set_source_files_properties(src/core/discovery.cpp PROPERTIES COMPILE_DEFINITIONS "POLYGPU_VERSION=\"${PROJECT_VERSION}\"")

# spdlog and fmt are compiled into this one file, under other names, so that programs need neither and may bring
# their own versions.
polygpu_find_spdlog(spdlog_headers spdlog_definitions)
polygpu_as_system_options(spdlog_headers)
set_source_files_properties(src/core/log.cpp PROPERTIES
  COMPILE_DEFINITIONS "${spdlog_definitions};FMT_HEADER_ONLY;spdlog=polygpu_spdlog;fmt=polygpu_fmt"
  COMPILE_OPTIONS "${spdlog_headers};-fvisibility=hidden;-O1")

# Likewise the JSON parser.
polygpu_find_json()
get_target_property(json_headers nlohmann_json::nlohmann_json INTERFACE_INCLUDE_DIRECTORIES)
polygpu_as_system_options(json_headers)
set_source_files_properties(src/diagnostics/trace_reader.cpp PROPERTIES
  COMPILE_DEFINITIONS nlohmann=polygpu_nlohmann COMPILE_OPTIONS "${json_headers};-O1")
