#!/usr/bin/env bash
# Usage: check_reports.sh PROGRAM REPORTS ON|OFF
#
# Each line of REPORTS has the name of a mistake that the program can make, its exit status then, and what its
# output must have. The status 66 is the checker's, so those lines count only with ON.
program=$1 reports=$2 is_checked=$3
export POLYGPU_SIM=devices=2,patience=1

try() {
  local mistake=$1 expected=$2 words=$3 output status=0
  output=$("$program" "$mistake" 2>&1) || status=$?
  [[ $status == "$expected" && $output == *"$words"* ]] && return
  printf "%s: expected the status %s and '%s', but got %s and:\n%s\n" "$mistake" "$expected" "$words" $status "$output"
  return 1
}

# Some only wait, so they run side by side.
children=()
while read -r mistake expected words; do
  [[ $expected != 66 || $is_checked == ON ]] || continue
  try "$mistake" "$expected" "$words" &
  children+=($!)
done <"$reports"
failed=$((${#children[@]} == 0))
for child in "${children[@]}"; do wait "$child" || failed=1; done
exit $failed
