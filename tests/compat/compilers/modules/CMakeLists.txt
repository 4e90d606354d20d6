cmake_minimum_required(VERSION 3.22)
project(modules LANGUAGES C CXX CUDA)
find_package(CUDAToolkit REQUIRED)

add_library(scale OBJECT scale.cu)
set_target_properties(scale PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 75-virtual)

add_executable(program main.c)
target_link_libraries(program PRIVATE CUDA::cuda_driver CUDA::nvrtc)
