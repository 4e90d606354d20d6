# NVTX and ROCTx: what the calls return everywhere, and on the simulator what they put into the timeline.
if(CMAKE_CUDA_COMPILER)
  find_path(POLYGPU_NVTX_INCLUDE nvtx3/nvtx3.hpp HINTS ${CUDAToolkit_INCLUDE_DIRS})
endif()
if(CMAKE_CUDA_COMPILER AND NOT POLYGPU_NVTX_INCLUDE)
  polygpu_add_skipped_test(compat/ported-nvtx "it needs nvtx3.hpp")
  return()
endif()

add_executable(ported-nvtx nvtx/disabled.cpp nvtx/main.cpp nvtx/roctx.cpp)
target_link_libraries(ported-nvtx PRIVATE polygpu::porting ${CMAKE_DL_LIBS})
polygpu_enable_warnings(ported-nvtx)
polygpu_add_test(compat/ported-nvtx sh "${CMAKE_CURRENT_SOURCE_DIR}/compare_output.sh"
  $<TARGET_FILE:ported-nvtx> "${CMAKE_CURRENT_LIST_DIR}/expected.txt" devices=1)

if(POLYGPU_BACKEND STREQUAL "sim")
  add_executable(ported-nvtx-edges nvtx/edges.cpp)
  target_link_libraries(ported-nvtx-edges PRIVATE polygpu::porting)
  polygpu_enable_warnings(ported-nvtx-edges)
  polygpu_add_test(compat/nvtx-timeline sh "${CMAKE_CURRENT_LIST_DIR}/timeline_test.sh"
    $<TARGET_FILE:ported-nvtx> $<TARGET_FILE:ported-nvtx-edges> $<TARGET_FILE:gpu-info> $<BOOL:${POLYGPU_CHECK}>)

  set(folders ${compat_headers} src/compat/dialects/cuda src/compat/dialects/hip)
  list(TRANSFORM folders PREPEND "-I${PROJECT_SOURCE_DIR}/")
  foreach(setting IN ITEMS -UNVTX_DISABLE -DNVTX_DISABLE)
    polygpu_add_test(compat/nvtx-and-nvml-in-c${setting}
      "${CMAKE_CXX_COMPILER}" -x c -std=c99 -Wall -Wextra -Wpedantic -Werror -fsyntax-only ${setting}
      ${folders} "${CMAKE_CURRENT_LIST_DIR}/in_c.c")
  endforeach()
endif()
