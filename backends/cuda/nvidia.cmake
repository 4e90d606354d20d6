# What the cuda backend shares with the hip backend on an NVIDIA GPU.
set_property(GLOBAL PROPERTY POLYGPU_DEVICE_LANGUAGE CUDA)
set_property(GLOBAL PROPERTY POLYGPU_LANGUAGE_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/EnableCuda.cmake")
polygpu_enable_language()

set_target_properties(polygpu PROPERTIES CUDA_SEPARABLE_COMPILATION OFF CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
target_compile_definitions(polygpu PRIVATE "POLYGPU_VENDOR_LIBRARY_DIR=\"${CUDAToolkit_LIBRARY_DIR}\"")
# A program's kernels are launched by the library, so the two must have one runtime between them.
set(cuda_runtime CUDA::cudart_static)
if(BUILD_SHARED_LIBS OR CMAKE_CUDA_RUNTIME_LIBRARY STREQUAL "Shared")
  set(cuda_runtime CUDA::cudart)
  set_target_properties(polygpu PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
endif()
target_link_libraries(polygpu PUBLIC ${cuda_runtime})
target_sources(polygpu PRIVATE backends/cuda/contexts.cpp backends/cuda/modules.cpp backends/cuda/monitor.cpp)
list(GET CUDAToolkit_INCLUDE_DIRS 0 toolkit_headers)
target_compile_definitions(polygpu PRIVATE "POLYGPU_VENDOR_INCLUDE_DIR=\"${toolkit_headers}\"")
list(JOIN CMAKE_CUDA_ARCHITECTURES , architectures)
set_property(SOURCE backends/cuda/monitor.cpp PROPERTY COMPILE_DEFINITIONS "POLYGPU_ARCHITECTURES=\"${architectures}\"")
