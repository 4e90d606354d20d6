#!/bin/sh
# Usage: compare_output.sh PROGRAM EXPECTED MACHINE...
#
# Runs the program on each simulated machine, which a GPU ignores.
program=$1 expected=$2
shift 2
for machine in "$@"; do
  output=$(POLYGPU_SIM=$machine "$program")
  status=$?
  [ $status = 77 ] && echo "skipped: $(basename "$program"): it needs 1 device(s)" && exit 77
  printf '%s\n' "$output" | diff "$expected" - && [ $status = 0 ] && continue
  echo "on $machine, with status $status"
  exit 1
done
