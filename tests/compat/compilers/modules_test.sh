#!/usr/bin/env bash
# Usage: modules_test.sh CMAKE BUILD
#
# Modules from both drivers, loaded by a C program that CMake links, and by one in HIP.
# shellcheck source=tests/compat/compilers/install.sh
source "$(dirname "$0")/install.sh"

quietly env -u CXX -u CUDA_HOME -u ROCM_PATH "$cmake" -S "$here/modules" -B with-cmake \
  --toolchain "$scratch/package/share/polygpu/toolchain.cmake"
quietly env -u CUDA_HOME -u ROCM_PATH "$cmake" --build with-cmake
quietly polygpu-hipcc --genco "$here/modules/scale.cu" -o scale.co
quietly polygpu-hipcc -x c++ "$here/modules/hip_main.cpp" -o hip-program
quietly polygpu-nvcc "$here/modules/own_kernel.cu" -lcuda -o own-kernel

if [[ ${POLYGPU_TEST_STAND_IN:-} == 1 ]]; then
  echo "skipped: the drivers' modules (running them): it needs a GPU that executes kernels"
elif ! gpu-info &>/dev/null; then
  echo "skipped: the drivers' modules (running them): it needs a device"
else
  quietly with-cmake/program "$(find with-cmake -name 'scale*.ptx')"
  quietly ./hip-program scale.co
  quietly ./own-kernel
fi
