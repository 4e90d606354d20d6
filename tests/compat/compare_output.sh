#!/bin/sh
# Usage: compare_output.sh PROGRAM EXPECTED MACHINE...
#
# Runs the program on each simulated machine, which a GPU ignores.
program=$1 expected=$2
shift 2
# With no GPU, HIP 5.2 crashes before main in a program that has a __managed__ variable.
"$(dirname "$program")/gpu-info" >/dev/null 2>&1 || { echo "skipped: $(basename "$program"): it needs a device" && exit 77; }
for machine in "$@"; do
  output=$(POLYGPU_SIM=$machine "$program")
  status=$?
  [ $status != 77 ] || { echo "$output" && exit 77; }
  { [ -z "$output" ] || printf '%s\n' "$output"; } | diff "$expected" - && [ $status = 0 ] && continue
  echo "on $machine, with status $status"
  exit 1
done
