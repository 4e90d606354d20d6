#!/usr/bin/env bash
# Usage: package_test.sh CMAKE BUILD BACKEND
#
# Installs the package, moves it, and builds the ported samples against it as a user would.
set -euo pipefail
cmake=$1 build=$2 backend=$3
samples=$(cd "$(dirname "$0")/../../samples" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() { echo "FAILED: $*" && exit 1; }

"$cmake" --install "$build" --prefix installed >/dev/null
mv installed "moved package"
configure() { "$cmake" -S "$1" -B "$2" -DCMAKE_BUILD_TYPE=Debug -DCMAKE_PREFIX_PATH="$scratch/moved package" "${@:3}" >log 2>&1 || { cat log && exit 1; }; }

mkdir "both samples"
cp -r "$samples"/ported-{cuda,hip} "both samples"
printf '%s\n' 'cmake_minimum_required(VERSION 3.22)' 'project(both C)' 'find_package(polygpu 0.1 REQUIRED)' \
  'add_subdirectory(ported-cuda)' 'add_subdirectory(ported-hip)' >"both samples/CMakeLists.txt"
configure "both samples" both
"$cmake" --build both
if [[ ${POLYGPU_TEST_STAND_IN:-} == 1 ]]; then
  echo "skipped: the package (running the ported samples): it needs a GPU that executes kernels"
elif "moved package/bin/gpu-info" >/dev/null 2>&1; then
  both/ported-cuda/ported-heat
  both/ported-hip/ported-histogram
else
  echo "skipped: the package (running the ported samples): it needs a device"
fi
[[ $backend == sim ]] || exit 0

mkdir components
# shellcheck disable=SC2016 # the variable is CMake's
printf '%s\n' 'cmake_minimum_required(VERSION 3.22)' 'project(components CXX)' \
  'find_package(polygpu REQUIRED COMPONENTS ${WANTED})' >components/CMakeLists.txt
# lacks <component> <what CMake must say> [<option>]
lacks() {
  ! (configure components lacking -DWANTED="$1" "${@:3}") >/dev/null || fail "it found the component $1"
  tr -s ' \n' ' ' <log | grep -q "$2" || { cat log && fail "the error does not say '$2'"; }
}
lacks mpy "no component 'mpy'"
mpi_targets=$(find "moved package" -name mpi-targets.cmake)
if [[ -n $mpi_targets ]]; then
  lacks mpi 'needs MPI 3 or later' -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON
  rm "$mpi_targets"
fi
lacks mpi 'built without MPI'

mkdir faulty
printf '%s\n' 'cmake_minimum_required(VERSION 3.10)' 'project(faulty CXX)' 'find_package(polygpu REQUIRED)' \
  'add_executable(faulty)' 'polygpu_add_sources(faulty main.cu)' >faulty/CMakeLists.txt
touch faulty/main.cu
configure faulty refused

# refuses <what the compiler must say> <line>...
refuses() {
  printf '%s\r\n' "${@:2}" >faulty/main.cu
  find refused -name '*.cu.o' -delete
  ! "$cmake" --build refused >log 2>&1 || fail "it built: ${*:2}"
  grep -q "$1" log || { cat log && fail "the error does not say '$1'"; }
}
refuses 'main.cu:5:.*undeclared_name' $'\xef\xbb\xbf// caf\xe9' '__global__ void k(int) {}' 'int main() { k<<<1,' '1>>>(' 'undeclared_name); }'
refuses 'assembly other than PTX' '__global__ void k() { asm volatile("s_endpgm"); }'
refuses 'dynamic parallelism' '__global__ void k(int n) { if (n) k<<<1, 1>>>(n - 1); }'
refuses 'cudaBindTexture' 'void bind() { cudaBindTexture(nullptr, nullptr, nullptr, nullptr); }'
