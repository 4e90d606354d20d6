#!/usr/bin/env bash
# Usage: judge_skips_test.sh JUDGE_SKIPS POLYGPU_TESTS
#
# Plants skips, and sees that only the expected ones get through.
set -u
judge=$1 tests=$2
log=$(mktemp)
trap 'rm -f "$log"' EXIT
failures=0

# expect <status> <command>...
expect() {
  local output status=0
  output=$("${@:2}" 2>&1) || status=$?
  ((status == $1)) && return
  printf '%s: expected status %d, but got %d and:\n%s\n' "${*:2}" "$1" "$status" "${output//skipped:/(skipped)}"
  failures=$((failures + 1))
}

lacks_mpi="echo 'skipped: planted: it needs MPI'"
export POLYGPU_TEST_ALL_INSTALLED=0
expect 0 "$judge" "$log" true
expect 3 "$judge" "$log" sh -c 'exit 3'
expect 137 "$judge" "$log" sh -c 'kill -9 $$'
expect 1 "$judge" "$log" /absent
expect 1 "$judge" "$log" sh -c 'exit 77'
expect 1 "$judge" "$log" echo 'skipped: planted: for no good reason'
expect 1 "$judge" "$log" sh -c "$lacks_mpi; echo 'skipped: planted: for no good reason' >&2"
expect 3 "$judge" "$log" sh -c "$lacks_mpi; exit 3"
expect 1 env POLYGPU_TEST_ALL_INSTALLED=1 "$judge" "$log" sh -c "$lacks_mpi"
expect 1 env POLYGPU_PARTITIONS=4 "$judge" "$log" echo 'skipped: planted: it needs 2 devices'
expect 1 test -s "$log"
expect 77 "$judge" "$log" sh -c "$lacks_mpi"
expect 77 "$judge" "$log" sh -c "$lacks_mpi; exit 77"
expect 0 grep -qx 'planted: it needs MPI' "$log"

# Catch2's cases judge their own, also when they are run by hand. See planted_skips_test.cpp.
for planted in 'a planted skip' 'a planted skip in a child process'; do
  expect 0 env POLYGPU_TEST_PLANTED_SKIP='it needs MPI' "$tests" "$planted"
  expect 77 env POLYGPU_TEST_PLANTED_SKIP='it needs MPI' "$judge" "$log" "$tests" "$planted"
  expect 1 sh -c '"$@" || exit 1' - env POLYGPU_TEST_PLANTED_SKIP='for no good reason' "$tests" "$planted"
done
exit "$failures"
