#!/bin/sh
# Usage: with_kernels.sh <test> <command>...
#
# Runs the command, unless the GPUs are stand-ins.
if [ "${POLYGPU_TEST_STAND_IN:-}" = 1 ]; then
  echo "skipped: $1: it needs a GPU that executes kernels"
  exit 77
fi
shift
exec "$@"
