add_library(polygpu_rewriting OBJECT
  arithmetic.cpp attributes.cpp device_bounds.cpp device_declarations.cpp device_side.cpp kernel_head.cpp launcher.cpp rewrite.cpp
  shared_memory_use.cpp variable_templates.cpp variables.cpp)
target_sources(polygpu_rewriting PRIVATE call_graph.cpp cccl.cpp control_flow.cpp indices.cpp run_time_source.cpp
  volatile_names.cpp waiting_loops.cpp warp_width.cpp)
set_target_properties(polygpu_rewriting PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(polygpu_rewriting PUBLIC polygpu_os polygpu_ptx polygpu_source)
polygpu_enable_warnings(polygpu_rewriting)
polygpu_unite_folders(polygpu_rewriting)

add_executable(polygpu-rewrite main.cpp)
target_link_libraries(polygpu-rewrite PRIVATE polygpu_os polygpu_ptx polygpu_rewriting polygpu_source)
polygpu_enable_warnings(polygpu-rewrite)
# A launcher's path must be known while configuring, so it is the same for every configuration.
set_target_properties(polygpu-rewrite PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")
set_property(GLOBAL PROPERTY POLYGPU_REWRITER "${PROJECT_BINARY_DIR}/bin/polygpu-rewrite")
