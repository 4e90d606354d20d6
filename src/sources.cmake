target_sources(polygpu PRIVATE
  backends/common/amd_captures.cpp
  backends/common/checker_names.cpp
  backends/common/events_and_graphs.cpp
  backends/common/runtime.cpp
  src/algorithms/operands.cpp
  src/algorithms/run_primitive.cpp
  src/arrays/array_core.cpp
  src/arrays/host_tiles.cpp
  src/arrays/nd/box.cpp
  src/arrays/nd/box_moves.cpp
  src/arrays/nd/grid.cpp
  src/arrays/nd/nd_core.cpp
  src/arrays/nd/point_launches.cpp
  src/arrays/nd/point_pass.cpp
  src/arrays/nd/slabs.cpp
  src/arrays/npy/array_files.cpp
  src/arrays/npy/block_writer.cpp
  src/arrays/npy/elements.cpp
  src/arrays/npy/header.cpp
  src/arrays/npy/input_file.cpp
  src/arrays/npy/reader.cpp
  src/arrays/npy/team_file.cpp
  src/arrays/npy/writer.cpp
  src/arrays/recording.cpp
  src/arrays/row_moves.cpp
  src/arrays/sequence.cpp
  src/arrays/stencil.cpp
  src/arrays/team.cpp
  src/arrays/team_partials.cpp
  src/bindings/boundary.cpp
  src/bindings/devices.cpp
  src/bindings/groups.cpp
  src/bindings/work.cpp
  src/collectives/built_in/built_in_engine.cpp
  src/collectives/built_in/messages.cpp
  src/collectives/built_in/rank_links.cpp
  src/collectives/call_events.cpp
  src/collectives/communicator.cpp
  src/collectives/communicator_state.cpp
  src/collectives/ghosts/ghost_exchange.cpp
  src/collectives/ghosts/ghost_part.cpp
  src/collectives/ghosts/ghost_plan.cpp
  src/collectives/local_messages.cpp
  src/collectives/operands.cpp
  src/collectives/shape.cpp
  src/collectives/split.cpp
  src/collectives/varying_counts.cpp
  src/collectives/vendor/trial.cpp
  src/collectives/vendor/vendor_engine.cpp
  src/collectives/work_log.cpp
  src/diagnostics/bandwidth.cpp
  src/diagnostics/card_status.cpp
  src/diagnostics/cards.cpp
  src/diagnostics/health.cpp
  src/diagnostics/inventory.cpp
  src/diagnostics/pci_facts.cpp
  src/diagnostics/system.cpp
  src/diagnostics/trace_reader.cpp
  src/diagnostics/trace_summary.cpp
  src/diagnostics/trial.cpp
  src/groups/device_group.cpp
  src/groups/distribution.cpp
  src/groups/share.cpp
  src/interop/dlpack.cpp
  src/interop/native.cpp
  src/matmul/array_product.cpp
  src/matmul/blas_gemm.cpp
  src/matmul/blocks/block_plan.cpp
  src/matmul/blocks/over_group.cpp
  src/matmul/blocks/sources.cpp
  src/matmul/device_product.cpp
  src/matmul/executor.cpp
  src/matmul/gemm.cpp
  src/matmul/matmul.cpp
  src/matmul/methods.cpp
  src/matmul/product_streams.cpp
  src/matmul/summa/of_arrays.cpp
  src/matmul/summa/of_sources.cpp
  src/matmul/summa/source_panels.cpp
  src/matmul/summa/summa.cpp
  src/matmul/tile_plan.cpp
  src/matmul/timings.cpp
  src/modules/images.cpp
  src/modules/module.cpp
  src/patterns/pipeline.cpp
  src/patterns/replica_exchange.cpp
  src/patterns/scheduler.cpp
  src/runtime/device/device.cpp
  src/runtime/device/device_state.cpp
  src/runtime/device/discovery.cpp
  src/runtime/device/operation.cpp
  src/runtime/launch/launch.cpp
  src/runtime/launch/partials.cpp
  src/runtime/memory/foreign_blocks.cpp
  src/runtime/memory/matrix.cpp
  src/runtime/memory/matrix_batch.cpp
  src/runtime/memory/memory.cpp
  src/runtime/memory/pool.cpp
  src/runtime/memory/regions.cpp
  src/runtime/memory/trimming.cpp
  src/runtime/stream/callbacks.cpp
  src/runtime/stream/dependencies.cpp
  src/runtime/stream/event.cpp
  src/runtime/stream/graph.cpp
  src/runtime/stream/join.cpp
  src/runtime/stream/stream.cpp
  src/runtime/stream/stream_state.cpp
  src/runtime/trace/host_events.cpp
  src/runtime/trace/trace.cpp
  src/runtime/trace/trace_file.cpp
  src/runtime/trace/trace_labels.cpp
  src/runtime/transfer/copy.cpp
  src/runtime/transfer/copy_batch.cpp
  src/runtime/transfer/host_copy.cpp
  src/runtime/transfer/host_transfers.cpp
  src/runtime/transfer/link_probe.cpp
  src/runtime/transfer/link_state.cpp
  src/runtime/transfer/links.cpp
  src/runtime/transfer/peer_slots.cpp
  src/runtime/transfer/peer_transfers.cpp
  src/runtime/transfer/staging_slots.cpp
  src/support/host_memory.cpp
  src/support/host_workers.cpp
  src/support/log.cpp
  src/support/pci.cpp
  src/support/process.cpp
  src/support/settings.cpp
  src/support/task_group.cpp
  src/support/units.cpp
  src/support/whole_file.cpp)

target_include_directories(polygpu PRIVATE tools) # For what modules share with the compiler drivers.

set(device_sources
  src/arrays/nd/box_kernel.cpp
  src/collectives/built_in/copy_kernel.cpp
  src/collectives/built_in/reduce_kernel.cpp
  src/collectives/ghosts/ghost_kernels.cpp
  src/diagnostics/test_kernels.cpp
  src/groups/speed.cpp
  src/matmul/matrix_core_gemm.cpp
  src/matmul/scalar_gemm.cpp
  src/matmul/split_gemm.cpp
  src/runtime/launch/kernels.cpp)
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

set_source_files_properties(src/runtime/device/discovery.cpp PROPERTIES COMPILE_DEFINITIONS "POLYGPU_VERSION=\"${PROJECT_VERSION}\"")

# spdlog and fmt are compiled into this one file, under other names, so that programs need neither and may bring
# their own versions.
polygpu_find_spdlog(spdlog_headers spdlog_definitions)
polygpu_as_system_options(spdlog_headers)
set_source_files_properties(src/support/log.cpp PROPERTIES
  COMPILE_DEFINITIONS "${spdlog_definitions};FMT_HEADER_ONLY;spdlog=polygpu_spdlog;fmt=polygpu_fmt"
  COMPILE_OPTIONS "${spdlog_headers};-fvisibility=hidden;-O1")

# Likewise the JSON parser.
polygpu_find_json()
get_target_property(json_headers nlohmann_json::nlohmann_json INTERFACE_INCLUDE_DIRECTORIES)
polygpu_as_system_options(json_headers)
set_source_files_properties(src/diagnostics/trace_reader.cpp PROPERTIES
  COMPILE_DEFINITIONS nlohmann=polygpu_nlohmann COMPILE_OPTIONS "${json_headers};-O1")
