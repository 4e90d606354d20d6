#!/bin/sh
# Usage: mistakes_test.sh PROGRAM HAS_CHECKER
program=$1

# reports <mistake> <what the report must say>
reports() {
  output=$("$program" "$1" 2>&1) && echo "$1 went unnoticed" && exit 1
  printf '%s\n' "$output" | grep -q "$2" || { echo "$1 gave no '$2': $output" && exit 1; }
}
"$program" none || exit 1
reports host "curandGenerate writes 16 bytes of outputPtr, which is ordinary host memory"
reports short "curandGenerate writes 20 bytes of outputPtr, but its allocation ends after 16"
[ "$2" = 0 ] || reports race "polygpu: race"
