#!/bin/sh
# Usage: compare_reports.sh PROGRAM EXPECTED
#
# Runs the program's cases for the simulator. Their output includes the library's own lines on standard error, but not
# the checker's reports, which the program judges itself.
output=$(POLYGPU_SIM=devices=4 "$1" simulator 2>&1)
status=$?
printf '%s\n' "$output" | grep -E '^polygpu: (illegal address|cu)|^[a-z][^:]*: [0-9a-zA-Z]+$' | diff "$2" - && [ $status = 0 ] && exit
printf '%s\nstatus %s\n' "$output" $status
exit 1
