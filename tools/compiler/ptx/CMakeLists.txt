# Translates inline PTX, for the simulator's rewriter, for AMD GPUs and for polygpu-port.
add_library(polygpu_ptx OBJECT asm_statement.cpp matching.cpp operands.cpp reader.cpp table.cpp translation.cpp
  vector_operators.cpp)
set_target_properties(polygpu_ptx PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(polygpu_ptx PUBLIC polygpu_source)
target_compile_options(polygpu_ptx PRIVATE -O1)
polygpu_enable_warnings(polygpu_ptx)
polygpu_unite_folders(polygpu_ptx)

add_executable(polygpu-ptx amd_main.cpp)
target_link_libraries(polygpu-ptx PRIVATE polygpu_os polygpu_ptx polygpu_source)
polygpu_enable_warnings(polygpu-ptx)
# A launcher's path must be known while configuring, so it is the same for every configuration.
set_target_properties(polygpu-ptx PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}/bin>")
set_property(GLOBAL PROPERTY POLYGPU_PTX_LAUNCHER "${PROJECT_BINARY_DIR}/bin/polygpu-ptx")
