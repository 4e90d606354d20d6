# A CUDA project, ported by these lines alone.
cmake_minimum_required(VERSION 3.22)
project(ported-heat LANGUAGES CXX)

if(NOT TARGET polygpu::polygpu)
  find_package(polygpu REQUIRED)
endif()
add_executable(ported-heat)
polygpu_add_sources(ported-heat main.cpp rod.cu)
