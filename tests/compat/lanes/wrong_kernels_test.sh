#!/bin/sh
# Usage: wrong_kernels_test.sh PROGRAM
#
# What the simulator says of the wrong kernels in cuda_lanes.cu. A place is compared by the text of its line.
here=$(dirname "$0")
for kernel in mask_names_lanes_at_barrier lock_is_never_released lane_is_not_in_its_mask; do
  LANES_CASE=$kernel POLYGPU_SIM=patience=1 "$1" 2>&1
done | awk -v source="$here/cuda_lanes.cu" '
  BEGIN { while ((getline line <source) > 0) { sub(/^ +/, "", line); lines[++count] = line } }
  match($0, /\/.*cuda_lanes\.cu:[0-9]+/) {
    number = substr($0, RSTART, RLENGTH)
    sub(/.*:/, "", number)
    $0 = substr($0, 1, RSTART - 1) "<" lines[number] ">" substr($0, RSTART + RLENGTH)
  }
  { print }' | diff "$here/wrong_kernels.txt" -
