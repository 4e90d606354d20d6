#!/usr/bin/env bash
# Usage: verify_test.sh <option for CMake that finds polygpu>...
#
# Builds a project with POLYGPU_VERIFY: right code passes, and what a vendor's compiler refuses fails the build.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch/a project/include"
cd "$scratch/a project"
options=("$@")

fail() { cat log && echo "FAILED: $*" && exit 1; }
configure() { cmake -S . -B build "${options[@]}" "$@" >log 2>&1; }
build() { cmake --build build --parallel "$(nproc)" --target "$1" >log 2>&1; }
says() { tr -s ' \n' ' ' <log | grep -q "$1" || fail "it does not say '$1'"; }

cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(verified CXX)
if(CHECKOUT)
  add_subdirectory("${CHECKOUT}" polygpu)
else()
  find_package(polygpu REQUIRED)
endif()
add_library(ported OBJECT)
polygpu_add_sources(ported plain.cu plain.hip)
target_include_directories(ported PRIVATE include)
target_compile_definitions(ported PRIVATE "PAIR=1, 2" "GREETING=\"good day\"")
add_library(lambdas OBJECT)
polygpu_add_sources(lambdas lambdas.cpp)
END
cat >plain.cu <<'END'
#ifdef __HIP_PLATFORM_AMD__
#include "for_amd.h"
#endif
__global__ void greet(int* out) {
  __shared__ alignas(16) int pair[2];
  const int values[] = {PAIR};
  asm volatile("prefetch.global.L2 [%0];" : : "l"(out));
  *out = pair[0] = values[1] + sizeof GREETING;
}
END
echo '__global__ void lanes(int* out) { *out = __shfl(*out, 0); }' >plain.hip
touch include/for_amd.h

# with_body <statements>: what the function in lambdas.cpp does.
with_body() {
  printf '%s\n' '#include <polygpu/kernel.hpp>' 'int on_host();' \
    "void run(const polygpu::Stream& stream, int* out) { $1 }" >lambdas.cpp
}
with_body 'polygpu::parallel_for(stream, 1, [=] POLYGPU_DEVICE(std::size_t i) { out[i] = 1; });'

! configure -DPOLYGPU_VERIFY='cuda;opencl' || fail "it took an unknown vendor"
says "has 'opencl', but must be a list of cuda and hip"
configure -DPOLYGPU_VERIFY=cuda -DCMAKE_CUDA_COMPILER="$scratch/no-nvcc" || fail "a missing compiler is an error"
says 'NOT be verified for cuda. nvcc was not found'

configure -DPOLYGPU_VERIFY='cuda;hip' -UCMAKE_CUDA_COMPILER || fail "it does not configure"
says 'will be verified for cuda.*will be verified for hip'
{ build ported && build lambdas; } || fail "right code does not build"
build ported
! grep -q 'plain\.' log || fail "it builds again with no change"

echo '#error this is for AMD' >include/for_amd.h
for _ in first again; do
  ! build ported || fail "a changed header is not verified"
  says 'this is for AMD.*plain.cu does not build for hip'
done

# refuses <what nvcc says> <statements>
refuses() {
  with_body "$2"
  ! build lambdas || fail "it built: $2"
  says "$1.*lambdas.cpp does not build for cuda"
}
refuses 'calling a __host__ function' \
  'polygpu::parallel_for(stream, 1, [=] POLYGPU_DEVICE(std::size_t i) { out[i] = on_host(); });'
refuses 'calling a __host__ function' \
  'polygpu::parallel_for(stream, 1, [=] POLYGPU_HOST_DEVICE(std::size_t i) { out[i] = on_host(); });'
refuses '\(needs POLYGPU_DEVICE\|closure type\)' \
  'polygpu::parallel_for(stream, 1, [=](std::size_t i) { out[i] = 1; });'
refuses 'generic lambda' \
  '[&](auto one) { polygpu::parallel_for(stream, 1, [=] POLYGPU_DEVICE(std::size_t i) { out[i] = one; }); }(1);'
