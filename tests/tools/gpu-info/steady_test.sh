#!/usr/bin/env bash
# Usage: steady_test.sh GPU_INFO RUNS
#
# On a host with four busy loops to each core, a healthy simulated machine and one of unlike cards must pass every
# check, and one with a slow card must fail every one.
set -euo pipefail
gpu_info=$1 runs=$2

# expect STATUS RUNS MACHINE
expect() {
  local run report status
  for ((run = 1; run <= $2; ++run)); do
    status=0
    report=$(POLYGPU_SIM=$3 "$gpu_info" check) || status=$?
    ((status == $1)) || { echo "$report" && echo "$3: run $run ended with $status" && exit 1; }
  done
  echo "$3: $2 of $2 runs ended with $1"
}

# An idle host has its own noise: threads wake each other at once.
expect 0 "$runs" devices=4

loops=()
trap 'kill "${loops[@]}"' EXIT
for ((count = 0; count < 4 * $(nproc); ++count)); do
  while :; do :; done &
  loops+=($!)
done

expect 0 "$runs" devices=4
expect 0 "$runs" name=big/big/small/old,speed=1/1/0.3/0.1,warp=32/32/64/32,memory=1GiB/1GiB/256MiB/128MiB,peer=pairs
expect 1 $((runs / 10)) speed=1/1/0.05/1
