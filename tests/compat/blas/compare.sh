#!/bin/sh
# Usage: compare.sh RECORD PROGRAM
#
# Compares the routines with the record, and then sees that a record with planted faults is refused.
record=$1 program=$2 name=compat/$(basename "$2")
"$(dirname "$program")/gpu-info" >/dev/null 2>&1 || { echo "skipped: $name: it needs a device" && exit 77; }
# The refused calls are explained too, which would bury a difference.
report=$("$program" compare "$record" 2>&1)
status=$?
[ $status != 77 ] || { echo "skipped: $name: it needs the vendor's BLAS" && exit 77; }
echo "$report" | grep -v -e '^polygpu: BLAS ' -e '^ \*\* On entry'
[ $status = 0 ] || exit 1

# Another status, another digest, and a missing row.
report=$(sed -e 's/^Saxpy a/Saxpy h/' -e 's/^\(Dtrsm [a-z]*\) [^ ]*/\1 0/' -e '/^Lt:GELU /d' "$record" | "$program" compare /dev/stdin 2>&1)
echo "$report" | grep -q '^3 of ' || { echo "$report" && echo "there should be 3 differences" && exit 1; }
