#!/bin/sh
# Usage: compare.sh RECORD BACKEND PROGRAM
#
# PTX must give the GPU's results on a simulated AMD GPU too, whose wavefronts hold two of its warps each.
record=$1 backend=$2 program=$3
"$(dirname "$program")/gpu-info" >/dev/null 2>&1 || { echo "skipped: compat/ptx: it needs a device" && exit 77; }
POLYGPU_SIM=vendor=nvidia "$program" compare "$record" || exit
[ "$backend" != sim ] || POLYGPU_SIM=vendor=amd,warp=64 "$program" compare "$record"
