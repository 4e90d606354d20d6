cmake_minimum_required(VERSION 3.22)
project(cuda_project LANGUAGES C CXX CUDA)
find_package(CUDAToolkit 12 REQUIRED)

set(CMAKE_CXX_STANDARD 14)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_ARCHITECTURES 80-real 90)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_library(kernels STATIC doubling.cu kernels.cu)
set_target_properties(kernels PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)
add_library(countdown SHARED countdown.cu)
add_library(plugin MODULE plugin.cu)
set_target_properties(plugin PROPERTIES PREFIX "")

add_executable(program main.cpp plain.c)
target_link_libraries(program PRIVATE kernels countdown CUDA::cudart_static ${CMAKE_DL_LIBS})

if(WITH_LIBRARIES)
  find_library(nccl_library nccl HINTS "${CUDAToolkit_LIBRARY_DIR}" REQUIRED)
  add_executable(libraries libraries.cpp)
  target_link_libraries(libraries PRIVATE
    CUDA::cublasLt CUDA::cufft CUDA::curand_static CUDA::cusparse CUDA::nvml CUDA::nvToolsExt "${nccl_library}")
endif()
