cmake_minimum_required(VERSION 3.22)
project(hip_project LANGUAGES CXX HIP)
find_package(hip REQUIRED)

add_library(offset STATIC offset.cpp)
target_compile_definitions(offset PRIVATE OFFSETS=1000,31)
target_link_libraries(offset PRIVATE hip::device)

add_executable(program main.cpp square.hip squares.hip)
target_compile_options(program PRIVATE $<$<COMPILE_LANGUAGE:HIP>:-fgpu-rdc>)
target_link_options(program PRIVATE -fgpu-rdc)
target_link_libraries(program PRIVATE offset hip::host)

if(WITH_LIBRARIES)
  foreach(package IN ITEMS hipblaslt hipfft hiprand hipsparse rccl rocprofiler-sdk-roctx)
    find_package(${package} REQUIRED)
  endforeach()
  add_executable(libraries libraries.cpp)
  target_compile_options(libraries PRIVATE -std=c++14)
  target_link_libraries(libraries PRIVATE
    roc::hipblaslt hip::hipfft hip::hiprand roc::hipsparse roc::rccl rocprofiler-sdk-roctx::rocprofiler-sdk-roctx)
endif()
