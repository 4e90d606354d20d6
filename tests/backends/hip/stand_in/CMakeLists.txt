# Makes bin/on-stand-in-gpu; preload.cpp says what it is. It takes ROCr's, libdrm's and a recent Linux's headers.
find_package(hsa-runtime64 REQUIRED)
include(Topology.cmake)

set(gpu_ids 1001 1002)
math(EXPR memory_bytes "4 << 30")
set(topology "${CMAKE_CURRENT_BINARY_DIR}/topology")
write_topology("${topology}" ${memory_bytes} ${gpu_ids})

add_library(stand-in-gpu MODULE driver.cpp events.cpp kernels.cpp memory.cpp preload.cpp queue.cpp)
list(JOIN gpu_ids , gpu_ids)
target_compile_definitions(stand-in-gpu PRIVATE
  "STAND_IN_GPU_IDS=${gpu_ids}" "STAND_IN_MEMORY_BYTES=${memory_bytes}U" "STAND_IN_TOPOLOGY=\"${topology}\"")
target_compile_features(stand-in-gpu PRIVATE cxx_std_20)
target_include_directories(stand-in-gpu SYSTEM PRIVATE /usr/include/libdrm)
target_link_libraries(stand-in-gpu PRIVATE hsa-runtime64::hsa-runtime64 ${CMAKE_DL_LIBS})
polygpu_enable_warnings(stand-in-gpu)

file(GENERATE OUTPUT "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/on-stand-in-gpu" INPUT on-stand-in-gpu.in
     FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
