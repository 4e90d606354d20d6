#!/usr/bin/env bash
# Usage: POLYGPU_SIM=... all_on_machine.sh BIN
#
# Runs the tests that take any machine, and the samples that check themselves.
set -euo pipefail
echo "on $POLYGPU_SIM"
"$1/polygpu-tests" '[device]'
"$1/matmul" --size 150 --memory-limit 100KB >/dev/null
for sample in ported-heat ported-histogram; do "$1/$sample" >/dev/null; done
