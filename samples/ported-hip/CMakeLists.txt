# A HIP project, ported by these lines alone.
cmake_minimum_required(VERSION 3.22)
project(histogram LANGUAGES CXX)

if(NOT TARGET polygpu::polygpu)
  find_package(polygpu REQUIRED)
endif()
add_executable(histogram)
polygpu_add_sources(histogram main.hip)
