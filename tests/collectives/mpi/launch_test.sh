#!/usr/bin/env bash
# Usage: launch_test.sh MPIEXEC BIN [RANKS...]
#
# Runs the communicator's tests and the samples on real ranks, all on this machine.
set -euo pipefail
mpiexec=$1 bin=$2 counts=("${@:3}")
((${#counts[@]} > 0)) || counts=(2 3)
# shellcheck source=tests/common/ranks.sh
source "$(dirname "$0")/../../common/ranks.sh"
skip_unless_ranks_can_run "collectives under MPI"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# expect PATTERN COMMAND...
expect() {
  "${@:2}" >"$work/out" 2>&1 || echo "status $?" >>"$work/out"
  tr -d ' \n' <"$work/out" | grep -qE -- "$1" || { cat "$work/out" && echo "${*:2}: expected $1" && exit 1; }
}

for ranks in "${counts[@]}"; do
  [[ $ranks == "${counts[0]}" ]] && filter='*' || filter='~[long]'
  on "$ranks" "$bin/polygpu-mpi-tests" "$filter"
  expect "\"ranks\":$ranks,\"transport\":\"${POLYGPU_TEST_TRANSPORT:-}.*}$" on "$ranks" "$bin/training" --json --steps 20
  expect "\"ranks\":$ranks,\"particles\":3000,.*}$" on "$ranks" "$bin/particles" --json --particles 3000 --steps 4
done

on 6 "$bin/polygpu-mpi-tests" '[grid]'

# A run is saved on two ranks, and goes on on three.
expect '"ranks":2,.*"converged":false.*}$' on 2 "$bin/poisson" --json --size 17 --iterations 12 --save "$work/x.npy"
expect '"ranks":3,.*"converged":true.*}$' on 3 "$bin/poisson" --json --size 17 --restart "$work/x.npy"

expect '"rows_per_device":\[75,25\].*}$' on 2 "$bin/matmul" --size 100 --weights 3,1 --json
expect 'cannotread/absent.*status1$' on 2 "$bin/matmul" --a /absent --b /absent
if [[ $("$bin/matmul" --version) == *sim* ]]; then
  expect '"index":2.*"index":3.*"index":2.*}$' on 3 "$bin/matmul" --size 9 --gpu-devices 2,3 --json
  # shellcheck disable=SC2016
  expect 'GPU3".*GPU2".*}$' on 2 bash -c 'CUDA_VISIBLE_DEVICES=$((3 - ${NCCL_HOSTID#rank})) exec "$@"' - "$bin/matmul" --size 9 --json
  # shellcheck disable=SC2016
  expect 'rank1:nodevice.*status1$' on 2 bash -c 'POLYGPU_SIM=devices=$((1 - ${NCCL_HOSTID#rank})) exec "$@"' - "$bin/matmul" --size 9
fi
sh "$(dirname "$0")/../../common/with_python.sh" --numpy "$(dirname "$0")/matmul_test.py" "$mpiexec" "$bin/matmul"
