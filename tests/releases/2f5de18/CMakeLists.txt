# A user's project: against an installed polygpu, or added to a build that has polygpu in it.
cmake_minimum_required(VERSION 3.22)
if(TARGET polygpu::polygpu)
  enable_language(C)
  polygpu_enable_language()
else()
  project(release_2f5de18 C CXX)
  find_package(polygpu 0.1 REQUIRED OPTIONAL_COMPONENTS mpi)
endif()
if(NOT POLYGPU_BACKEND MATCHES "^(cuda|hip|sim)$" OR NOT DEFINED POLYGPU_CHECK)
  message(FATAL_ERROR "polygpu no longer gives POLYGPU_BACKEND and POLYGPU_CHECK")
endif()

# Host code needs the one target alone.
add_library(release-2f5de18-host OBJECT
  arrays.cpp c_api.c collectives.cpp devices.cpp main.cpp memory.cpp modules.cpp patterns.cpp products.cpp streams.cpp
  values.cpp vendor_handles.cpp)
set_target_properties(release-2f5de18-host PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(release-2f5de18-host PUBLIC polygpu::polygpu)

add_executable(release-2f5de18)
polygpu_add_sources(release-2f5de18 kernels.cpp release.hpp)
target_link_libraries(release-2f5de18 PRIVATE release-2f5de18-host)

if(TARGET polygpu::mpi)
  add_executable(release-2f5de18-mpi mpi.cpp)
  target_link_libraries(release-2f5de18-mpi PRIVATE polygpu::mpi)
endif()
