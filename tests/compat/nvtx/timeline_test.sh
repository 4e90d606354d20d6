#!/bin/sh
# Usage: timeline_test.sh PROGRAM EDGES GPU_INFO IS_CHECKED
#
# Holds the timelines of the two programs against timeline.txt.
set -eu
program=$1 edges=$2 gpu_info=$3 is_checked=$4
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
export POLYGPU_TRACE="$folder/run.json"

fail() { echo "$1" && exit 1; }

# Prints the events without their times and addresses, and with threads numbered as they appear.
record() {
  "$1" >/dev/null
  "$gpu_info" trace --json "$POLYGPU_TRACE" | grep -q '"unknown_events": *0' || fail "gpu-info does not know the events of $1" >&2
  sed -E 's/,"(ts|dur|pid|handle)":[-+.e0-9]+//g' "$POLYGPU_TRACE" | awk '{
    if (match($0, /"tid":[1-9][0-9]*/)) {
      thread = substr($0, RSTART, RLENGTH)
      if (!(thread in numbers)) numbers[thread] = ++threads
      sub(thread, "\"tid\":" numbers[thread])
    }
    print
  }'
}

record "$program" >"$folder/events.txt"
for range in outer "across threads"; do
  "$gpu_info" trace "$POLYGPU_TRACE" --range "$range" >/dev/null || fail "gpu-info does not find the range '$range'"
done
record "$edges" >>"$folder/events.txt"
diff "$(dirname "$0")/timeline.txt" "$folder/events.txt"

POLYGPU_TRACE="$folder/no folder/run.json" "$program" >/dev/null 2>"$folder/errors" || fail "an unwritable timeline stops the program"
[ "$(grep -c 'POLYGPU_TRACE: cannot write' "$folder/errors")" = 1 ] || fail "an unwritable timeline is not reported once"

if [ "$is_checked" = 1 ]; then
  "$edges" race 2>&1 | grep -q ' race' || fail "NVTX hides a race from the checker"
fi
