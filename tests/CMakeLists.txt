polygpu_find_catch2()
include(common/ctest/Tests.cmake)
polygpu_add_skip_judge()
set(with_python "${CMAKE_CURRENT_SOURCE_DIR}/common/with_python.sh")

# Linked as an object, since nothing refers to it and an archive's member would be left out.
add_library(polygpu_test_suppressions OBJECT common/thread_sanitizer.cpp)
polygpu_enable_warnings(polygpu_test_suppressions)
target_link_libraries(images PRIVATE polygpu_test_suppressions) # This sample reads failures from futures.

add_library(polygpu_test_support STATIC
  common/collective_checks.cpp common/device_data.cpp common/ghost_checks.cpp common/products.cpp common/shell.cpp common/support.cpp common/test_case.cpp)
target_include_directories(polygpu_test_support PUBLIC common)
target_link_libraries(polygpu_test_support PUBLIC polygpu::polygpu PRIVATE polygpu_test_skips ${CMAKE_DL_LIBS})
target_link_libraries(polygpu_test_support INTERFACE $<TARGET_OBJECTS:polygpu_test_suppressions>)
polygpu_enable_warnings(polygpu_test_support)
polygpu_unite_folders(polygpu_test_support)
# The suite spends its time in the library, and Catch2 is slow to compile.
target_compile_options(polygpu_test_support PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-O0>)
set_property(SOURCE common/array_kernels.cpp common/kernels.cpp common/products.cpp APPEND PROPERTY COMPILE_OPTIONS -O2)
if(TARGET Catch2::Catch2WithMain)
  target_link_libraries(polygpu_test_support PUBLIC Catch2::Catch2WithMain)
else()
  target_sources(polygpu_test_support PRIVATE common/catch2_main.cpp)
  target_link_libraries(polygpu_test_support PUBLIC Catch2::Catch2)
endif()

# Compiled once for all programs that test the algorithms and arrays.
add_library(polygpu_test_algorithms STATIC)
polygpu_add_sources(polygpu_test_algorithms common/algorithm_kernels.cpp common/point_kernels.cpp)
set_target_properties(polygpu_test_algorithms PROPERTIES CUDA_SEPARABLE_COMPILATION OFF)
target_include_directories(polygpu_test_algorithms PUBLIC common)
target_compile_options(polygpu_test_algorithms PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
polygpu_enable_warnings(polygpu_test_algorithms)

add_library(polygpu_test_array_checks STATIC common/array_checks.cpp)
target_link_libraries(polygpu_test_array_checks PUBLIC polygpu_test_algorithms polygpu_test_support)
polygpu_enable_warnings(polygpu_test_array_checks)

add_library(interrupted-write MODULE tools/common/interrupted_write.cpp)
set_target_properties(interrupted-write PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
# It is also loaded into programs that have no sanitizer.
target_compile_options(interrupted-write PRIVATE -fno-sanitize=all)
target_link_options(interrupted-write PRIVATE -fno-sanitize=all)
polygpu_enable_warnings(interrupted-write)

add_executable(polygpu-tests
  algorithms/array_algorithms_test.cpp
  algorithms/lost_device_test.cpp
  algorithms/odd_types_test.cpp
  algorithms/span_algorithms_test.cpp
  arrays/array_shape_test.cpp
  arrays/distributed_array_test.cpp
  arrays/nd_array_test.cpp
  arrays/npy/array_files_test.cpp
  arrays/npy/npy_test.cpp
  arrays/recording_test.cpp
  arrays/shared_order_test.cpp
  backends/architectures_test.cpp
  backends/blas_dialect_test.cpp
  backends/collectives_test.cpp
  backends/monitor_status_test.cpp
  backends/monitor_test.cpp
  backends/tile_layouts_test.cpp
  bindings/capi_test.cpp
  collectives/communicator_test.cpp
  collectives/composing_test.cpp
  collectives/ghost_exchange_test.cpp
  common/planted_skips_test.cpp
  diagnostics/card_status_test.cpp
  diagnostics/system_test.cpp
  diagnostics/trace_test.cpp
  groups/device_group_test.cpp
  groups/distribution_test.cpp
  interop/interop_test.cpp
  matmul/array_product_test.cpp
  matmul/gemm_epilogue_test.cpp
  matmul/gemm_test.cpp
  matmul/matmul_in_blocks_test.cpp
  matmul/matmul_test.cpp
  matmul/tile_plan_test.cpp
  modules/module_test.cpp
  patterns/pipeline_test.cpp
  patterns/replica_exchange_test.cpp
  patterns/scheduler_test.cpp
  runtime/device/device_test.cpp
  runtime/device/process_test.cpp
  runtime/launch/kernel_test.cpp
  runtime/launch/tile_test.cpp
  runtime/memory/cache_test.cpp
  runtime/memory/matrix_test.cpp
  runtime/memory/memory_test.cpp
  runtime/stream/capture_test.cpp
  runtime/stream/graph_test.cpp
  runtime/stream/lost_dependency_test.cpp
  runtime/stream/stream_test.cpp
  runtime/stream/wait_test.cpp
  runtime/transfer/copy_batch_test.cpp
  runtime/transfer/copy_test.cpp
  runtime/transfer/dead_link_test.cpp
  runtime/transfer/host_memory_test.cpp
  runtime/transfer/link_test.cpp
  runtime/transfer/peer_transfers_test.cpp
  samples/matmul_program_test.cpp
  samples/samples_test.cpp
  support/half_test.cpp
  support/host_memory_test.cpp
  support/units_test.cpp
  tools/bench_test.cpp
  tools/bench/measure_test.cpp
  ../tools/bench/measure.cpp
  tools/common/output_file_test.cpp
  tools/common/sampled_error_test.cpp
  tools/gpu-info/check_test.cpp
  tools/gpu-info/collectives_test.cpp
  tools/gpu-info/commands_test.cpp
  tools/gpu-info/judge_test.cpp
  tools/gpu-info/status_test.cpp
  tools/port_tool_test.cpp
  tools/programs_test.cpp)
set_target_properties(polygpu-tests PROPERTIES CUDA_SEPARABLE_COMPILATION OFF)
polygpu_add_sources(polygpu-tests algorithms/odd_kernels.cpp common/array_kernels.cpp common/kernels.cpp runtime/launch/tile_kernels.cpp)
if(POLYGPU_BACKEND STREQUAL "sim")
  target_sources(polygpu-tests PRIVATE backends/sim/sim_test.cpp collectives/vendor/vendor_rules_test.cpp tools/compiler/rewrite_test.cpp)
  target_sources(polygpu-tests PRIVATE tools/compiler/driver_test.cpp tools/compiler/ptx_test.cpp)
  polygpu_add_sources(polygpu-tests collectives/vendor/simulated_nccl.cpp)
  target_compile_definitions(polygpu-tests PRIVATE "POLYGPU_PTX_TRIALS=\"${CMAKE_CURRENT_SOURCE_DIR}/compat/ptx\"")
  target_link_libraries(polygpu-tests PRIVATE polygpu_driver)
  add_library(polygpu_fuzz_target OBJECT tools/compiler/fuzz_ptx.cpp tools/compiler/fuzz_rewriter.cpp)
  target_link_libraries(polygpu_fuzz_target PRIVATE polygpu_rewriting)
endif()
target_include_directories(polygpu-tests PRIVATE ../src ../tools ../backends ../backends/${POLYGPU_BACKEND})
target_include_directories(polygpu-tests SYSTEM PRIVATE ${dlpack_headers})
target_link_libraries(polygpu-tests PRIVATE gpu-info_judging polygpu_test_array_checks nlohmann_json::nlohmann_json)
# polygpu-bench takes long to build, so only slow tests run it.
add_dependencies(polygpu-tests interrupted-write gpu-info matmul polygpu-port heat images monte_carlo particles poisson tempering training video)
target_compile_definitions(polygpu-tests PRIVATE "POLYGPU_NAMES_PAGE=\"${PROJECT_SOURCE_DIR}/docs/porting-names.md\"")
target_compile_definitions(polygpu-tests PRIVATE "POLYGPU_AMD_TILE_LAYOUTS=\"${CMAKE_CURRENT_SOURCE_DIR}/backends/amd_tile_layouts.txt\"")
# It sees gpu-info's own names, which the other tests use for other things.
set_source_files_properties(tools/gpu-info/judge_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
polygpu_enable_warnings(polygpu-tests)
polygpu_unite_folders(polygpu-tests)
# Its folders are small.
set_target_properties(polygpu-tests PROPERTIES UNITY_BUILD_MODE BATCH UNITY_BUILD_BATCH_SIZE 13)

polygpu_add_test_cases(polygpu-tests)

polygpu_add_test(common/unexpected-skips-fail
  bash "${CMAKE_CURRENT_SOURCE_DIR}/common/judge_skips_test.sh" $<TARGET_FILE:judge-skips> $<TARGET_FILE:polygpu-tests>)
polygpu_add_test(samples/matmul-against-numpy SLOW KERNELS
  sh "${with_python}" --numpy "${CMAKE_CURRENT_SOURCE_DIR}/samples/numpy_test.py" $<TARGET_FILE:matmul>)
# Sanitizers and the checker add to a process's memory, and so do the staging slots of a GPU.
set(measures_memory POLYGPU_TEST_MEASURES_MEMORY=0)
if(POLYGPU_BACKEND STREQUAL "sim" AND NOT POLYGPU_CHECK AND NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  set(measures_memory POLYGPU_TEST_MEASURES_MEMORY=1)
endif()
set_tests_properties(samples/matmul-against-numpy PROPERTIES ENVIRONMENT ${measures_memory})
polygpu_add_test(tools/setup bash "${CMAKE_CURRENT_SOURCE_DIR}/tools/setup_test.sh")
polygpu_add_test(tools/setup-without-permission bash "${CMAKE_CURRENT_SOURCE_DIR}/tools/setup_test.sh" without-permission)
polygpu_add_test(tools/report bash "${CMAKE_CURRENT_SOURCE_DIR}/tools/report_test.sh")
add_subdirectory(docs)
if(NOT POLYGPU_HIP_PLATFORM STREQUAL "nvidia")
  add_subdirectory(backends/runtime_rules)
endif()
add_subdirectory(collectives/mpi)
add_subdirectory(compat)
if(CMAKE_HIP_COMPILER)
  polygpu_add_test(backends/amd-matrix-code sh "${with_python}" "${CMAKE_CURRENT_SOURCE_DIR}/backends/hip/matrix_code_test.py"
    "${CMAKE_HIP_COMPILER}" $<TARGET_FILE:ported-matrices> "$<TARGET_OBJECTS:polygpu>")
endif()
add_subdirectory(random_programs)
add_subdirectory(runtime/transfer)
add_subdirectory(releases)
add_subdirectory(tools/gpu-info)
if(POLYGPU_BUILD_STAND_IN)
  add_subdirectory(backends/hip/stand_in)
endif()
if(POLYGPU_BACKEND STREQUAL "sim")
  add_subdirectory(backends/sim)
  add_subdirectory(backends/sim/faults)
endif()
if(POLYGPU_CHECK)
  add_subdirectory(backends/sim/check)
endif()
polygpu_refuse_unjudged_tests("${CMAKE_CURRENT_SOURCE_DIR}")
