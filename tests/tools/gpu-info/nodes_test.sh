#!/usr/bin/env bash
# Usage: nodes_test.sh MPIEXEC BIN
#
# Runs gpu-info on real ranks, all on this machine. On the simulator, each is a node of its own.
set -euo pipefail
mpiexec=$1 bin=$2
# shellcheck source=tests/common/ranks.sh
source "$(dirname "$0")/../../common/ranks.sh"
skip_unless_ranks_can_run "gpu-info under MPI"
export NO_COLOR=1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# expect STATUS PATTERN COMMAND...: the pattern is for its standard output, without spaces and line ends.
expect() {
  local status=0
  "${@:3}" >"$work/out" 2>"$work/err" || status=$?
  ((status == $1)) && tr -d ' \r\n' <"$work/out" | grep -qE -- "$2" && return
  cat "$work/out" "$work/err" && echo "${*:3}: ended with $status, but expected $1 and $2" && exit 1
}

expect 0 '^\{"version":1,[^{]*"healthy":true' on 3 "$bin/gpu-info" check --json --timeout 120
[[ $(grep -c '"version"' "$work/out") == 1 ]] || { echo "there was more than one report" && exit 1; }
expect 0 '"ranks":3,.*"bytes":4096,.*"rank":2,.*"errors":\[\]\}$' on 3 "$bin/gpu-info" collectives --json --min-size 1K --max-size 4K
[[ $("$bin/gpu-info" --version) == *sim* ]] || exit 0

# with_odd_rank KEYS ARGUMENT...: the second of three ranks has those keys too.
with_odd_rank() {
  local usual=(env "POLYGPU_SIM=devices=2" "$bin/gpu-info" "${@:2}")
  "$mpiexec" -n 1 "${usual[@]}" : -n 1 env "POLYGPU_SIM=devices=2,$1" "$bin/gpu-info" "${@:2}" : -n 1 "${usual[@]}"
}

odd='Theoddoneoutof3nodes:[^,]*\(rank1\)$'
expect 0 'Allof3nodeshavepassed' with_odd_rank seed=2 check --save "$work/typical.json"
expect 0 'link' env POLYGPU_SIM=devices=2 "$bin/gpu-info" check --against "$work/typical.json"
# Each of these is sound when taken by itself, or is so only to the runtime.
expect 1 "wrongnumberofdevices.*$odd" with_odd_rank devices=1 check
expect 1 "device0:slowmemory.*typicalnode.*$odd" with_odd_rank slow_memory=0/1 check
expect 1 "staged.*$odd" with_odd_rank peer=none check
expect 1 "noGPU.*$odd" with_odd_rank driver=missing check --junit "$work/nodes.xml"
[[ $(grep -c '<testsuite ' "$work/nodes.xml") == 3 ]] || { echo "JUnit's file lacks a node" && exit 1; }
expect 0 'mostnodeshaveSimulated.*Allof3' with_odd_rank name=other check
expect 1 '"cause":"ecc_uncorrected","device":1,[^}]*"rank":1' with_odd_rank ecc=1 check --json
expect 1 'Theoddoneout:rank1,' with_odd_rank slow_pcie=0/1,pcie_width=2 collectives --min-size 256K --max-size 256K --iterations 1
expect 0 '(.*2link){2}' on 2 env POLYGPU_SIM=devices=2 "$bin/gpu-info" check --alone

# Without its other half, each rank still checks its node.
cp "$bin/gpu-info" "$work"
expect 0 '(.*12link){2}' on 2 "$work/gpu-info" check
grep -q 'Each rank reports by itself' "$work/err"
