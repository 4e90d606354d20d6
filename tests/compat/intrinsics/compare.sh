#!/bin/sh
# Usage: compare.sh RECORD PROGRAM
#
# Compares the intrinsics with the record, and then sees that a record with planted faults is refused.
record=$1 program=$2
export POLYGPU_SIM=vendor=nvidia
"$(dirname "$program")/gpu-info" >/dev/null 2>&1 || { echo "skipped: compat/intrinsics: it needs a device" && exit 77; }
"$program" compare "$record" || exit

# Another hash, a result that is 16 ulps off, a missing row, and one too many.
report=$(sed -e 's/^\(__vadd4(a, b)\t\).*/\11/' -e '/^float: expf(x)/s/ 3f800000 / 3f800010 /' -e 's/^__popc(a)/__gone(a)/' "$record" |
  "$program" compare /dev/stdin) && { echo "the planted faults went unnoticed" && exit 1; }
echo "$report" | grep -q '^4 of ' || { echo "$report" && echo "there should be 4 differences" && exit 1; }
