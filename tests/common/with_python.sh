#!/bin/sh
# Usage: with_python.sh [--numpy] SCRIPT ARGUMENT...
#
# Runs a test with the first Python that suits it, or says that it was skipped.
probe='import sys; sys.exit(sys.version_info < (3, 9))' need=Python
if [ "$1" = --numpy ]; then
  probe='import numpy' need='Python with NumPy'
  shift
fi
for python in python3 /usr/bin/python3; do
  if "$python" -c "$probe" 2>/dev/null; then exec "$python" "$@"; fi
done
echo "skipped: $(basename "$1"): it needs $need"
exit 77
