#!/usr/bin/env bash
# Usage: cccl_test.sh CMAKE BUILD sim|check|cuda [FOLDER]
#
# Builds the programs here with the installed polygpu-nvcc, and with the CCCL of the package or of that folder.
tests=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/compat/compilers/install.sh
source "$tests/../compilers/install.sh"
flavour=$3
options=(-std=c++17 --extended-lambda -O1 ${4:+"-I$4"})

sources=(thrust.cu cub.cu libcudacxx.cu main.cpp)
[[ $flavour != check ]] || sources+=(faults.cu)
printf '%s\n' "${sources[@]/#/$tests/}" | quietly xargs -P "$(nproc)" -n 1 polygpu-nvcc "${options[@]}" -c
! grep 'was built with __CUDA_ARCH__ 700' log || fail "it did not build for the newest architecture"
quietly polygpu-nvcc thrust.o cub.o libcudacxx.o main.o -o package/bin/algorithms
sh "$tests/../compare_output.sh" package/bin/algorithms "$tests/expected.txt" devices=2 devices=1,schedule=random vendor=amd,warp=64,devices=2
[[ $flavour == check ]] || exit 0

quietly polygpu-nvcc faults.o -o faults
# reports <mistake> <what the report must say>
reports() {
  local status=0 line
  POLYGPU_SIM=patience=1 ./faults "$1" >log 2>&1 || status=$?
  grep -q "polygpu: $2" log || fail "$1 gave no '$2': $(<log)"
  ((status == 66)) || fail "$1 gave status $status"
  line=$(grep -n "// $1\$" "$tests/faults.cu" | cut -d : -f 1) || return 0
  grep -q "faults.cu:$line\$" log || fail "the report of $1 does not name line $line: $(<log)"
}
quietly ./faults none
reports reuse race
reports functor race
reports stream race
reports unwritten uninitialized
reports bounds out-of-bounds
reports latch deadlock
