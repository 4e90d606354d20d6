#!/bin/bash
# Usage: edges_test.sh sim|check PROGRAM...
#
# Runs the cases of edges.cu, and looks for each one's error and explanation.
mode=$1
shift
here=$(dirname "$0")
failed=0
ulimit -c 0

# Usage: expect VENDOR CASE STATUS TEXT...
expect() {
  local vendor=$1 name=$2 status=$3 output text
  shift 3
  output=$(POLYGPU_SIM=vendor=$vendor,patience=1 "$program" "$name" "$vendor" 2>&1)
  output+=$'\n'"status $?."
  for text in "status $status." "$@"; do
    [[ $output == *"$text"* ]] && continue
    printf '%s %s as %s lacks "%s":\n%s\n' "$program" "$name" "$vendor" "$text" "$output"
    failed=1
  done
}

# Usage: expect_fault VENDOR CASE STATUS KERNEL TEXT...
expect_fault() {
  local line
  line=$(grep -nE "[;}]  // .*\b$2\b" "$here/faults.cuh" | cut -d: -f1)
  expect "$1" "$2" "$3" "kernel $4 " "block 2, thread 37" "faults.cuh:$line"$'\n' "${@:5}"
}

reported=0
[[ $mode != check ]] || reported=66
for program in "$@"; do
  expect nvidia values 0 cudaSuccess
  expect amd values 0 cudaSuccess
  for name in null wild impossible; do
    expect_fault nvidia $name $reported store_through cudaErrorIllegalAddress
  done
  expect_fault amd null $reported store_through cudaErrorIllegalAddress "null pointer"
  expect_fault nvidia memcpy $reported copy_after_barrier cudaErrorIllegalAddress
  expect_fault nvidia call 0 call_through cudaErrorIllegalAddress "null pointer"
  expect_fault nvidia stack 0 recurse cudaErrorIllegalAddress "stack has overflowed"

  expect_fault nvidia load $reported load_vectors cudaErrorMisalignedAddress "multiple of 16 bytes" "is 4 past"
  expect_fault nvidia store $reported store_pair cudaErrorMisalignedAddress
  expect_fault nvidia double $reported store_double cudaErrorMisalignedAddress
  expect_fault nvidia atomic $reported add_atomically cudaErrorMisalignedAddress
  expect_fault amd atomic $reported add_atomically cudaErrorIllegalAddress misaligned
  for name in load store double; do expect amd $name 0 cudaSuccess; done

  expect nvidia ptx 0 cudaSuccess
  expect_fault nvidia ptx_load $reported load_in_ptx cudaErrorMisalignedAddress "multiple of 8 bytes"
  expect_fault nvidia ptx_shared 0 store_at_an_offset cudaErrorIllegalAddress __cvta_generic_to_shared
  expect nvidia too_many 0 deadlock "ptx.cuh:$(grep -n '// too_many' "$here/ptx.cuh" | cut -d: -f1)" cudaErrorLaunchTimeout
  expect nvidia half_a_warp 0 "barrier 1 for 48 threads" cudaErrorLaunchFailure

  expect nvidia handler $reported $'handled\nhandled\ncudaErrorIllegalAddress'
  expect nvidia host 139
  if [[ $(uname -m) == x86_64 ]]; then
    expect_fault nvidia register $reported copy_register cudaErrorMisalignedAddress
    expect nvidia division $reported cudaSuccess
  fi
  if [[ $mode == check ]]; then
    expect_fault nvidia members 66 add_members "polygpu: misaligned:" double2
    expect nvidia division 66 "polygpu: arithmetic: an integer is divided by zero" values.cuh:
    expect nvidia conversion 66 "polygpu: arithmetic: a floating-point number" "kernel unmarked_conversion"
    expect nvidia shift 66 "polygpu: arithmetic: a shift's count" "kernel unmarked_shift"
  fi
done
exit $failed
