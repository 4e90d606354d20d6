#!/usr/bin/env bash
# Usage: refusals_test.sh REFUSALS TOO_MANY_CONSTANTS
set -euo pipefail
here=$(dirname "$0")

POLYGPU_SIM=vendor=nvidia "$1" 2>&1 | diff "$here/refusals_as_nvidia.txt" -
POLYGPU_SIM=vendor=amd,fill=zero "$1" 2>&1 | diff "$here/refusals_as_amd.txt" -

POLYGPU_SIM=vendor=amd "$2"
if refusal=$(POLYGPU_SIM=vendor=nvidia "$2" 2>&1); then exit 1; fi
[[ $refusal == *"has 65537 bytes of __constant__ variables in its file"* ]]
