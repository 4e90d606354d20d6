# A HIP project, ported by these lines alone.
cmake_minimum_required(VERSION 3.22)
project(ported-histogram LANGUAGES CXX)

if(NOT TARGET polygpu::polygpu)
  find_package(polygpu REQUIRED)
endif()
add_executable(ported-histogram)
polygpu_add_sources(ported-histogram main.hip)
