#!/bin/sh
# Runs a script with the first Python that has NumPy.
for python in python3 /usr/bin/python3; do
  if "$python" -c 'import numpy' 2>/dev/null; then exec "$python" "$@"; fi
done
echo "skipped: $1: it needs Python with NumPy"
exit 77
