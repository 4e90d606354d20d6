#!/usr/bin/env bash
# Usage: cccl_packages_test.sh CMAKE BUILD
#
# Builds find the simulator's Thrust, CUB and libcu++ where they would find the toolkit's.
# shellcheck source=tests/compat/compilers/install.sh
source "$(dirname "$0")/install.sh"

mkdir project
printf '%s\n' 'cmake_minimum_required(VERSION 3.22)' 'project(found CXX)' 'find_package(CCCL QUIET)' 'find_package(Thrust REQUIRED)' \
  'thrust_create_target(Thrust)' 'find_package(CUB REQUIRED)' 'find_package(hipcub REQUIRED)' 'find_package(rocthrust REQUIRED)' \
  'add_executable(host host.cpp)' 'target_link_libraries(host PRIVATE Thrust CUB::CUB)' >project/CMakeLists.txt
printf '%s\n' '#include <cuda/std/array>' '#include <thrust/version.h>' \
  'int main() { return cuda::std::array<int, 2>{0, THRUST_MAJOR_VERSION}.back() < 2; }' >project/host.cpp
quietly "$cmake" -S project -B built --toolchain "$scratch/package/share/polygpu/toolchain.cmake"
quietly "$cmake" --build built
built/host
grep -q "^Thrust_DIR:PATH=$scratch/package/" built/CMakeCache.txt || fail "it found another Thrust: $(grep Thrust_DIR built/CMakeCache.txt)"

# As CUDA 12 and CUDA 13 have them.
for folder in include include/cccl; do quietly "$CXX" -std=c++17 -fsyntax-only -I"$CUDA_HOME/$folder" -I"$CUDA_HOME/include" project/host.cpp; done
