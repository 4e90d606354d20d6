#!/usr/bin/env bash
# Usage: launch_test.sh MPIEXEC BIN [RANKS...]
#
# Runs the communicator's tests and the samples on real ranks, all on this machine.
set -euo pipefail
mpiexec=$1 bin=$2 counts=("${@:3}")
((${#counts[@]} > 0)) || counts=(2 3)
"$bin/gpu-info" >/dev/null 2>&1 || { echo "skipped: mpi: it needs 1 device(s)" && exit 77; }
[[ $(ldd "$bin/matmul") != *libtsan* ]] || { echo "skipped: mpi: MPI's own threads are not built for the thread sanitizer" && exit 77; }

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_hwloc_base_binding_policy=none
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_vader_single_copy_mechanism=none
export PMIX_MCA_pcompress_base_silence_warning=1 NCCL_SOCKET_IFNAME=lo NCCL_IB_DISABLE=1
# MPI keeps memory to the end.
export ASAN_OPTIONS=detect_leaks=0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# on RANKS COMMAND...: NCCL accepts several ranks on one GPU if it takes them for different machines.
on() {
  # shellcheck disable=SC2016 # for each rank's own shell
  "$mpiexec" -n "$1" bash -c 'NCCL_HOSTID=rank${OMPI_COMM_WORLD_RANK:-$PMI_RANK} exec "$@"' - "${@:2}"
}

# expect PATTERN COMMAND...
expect() {
  "${@:2}" >"$work/out" 2>&1 || echo "status $?" >>"$work/out"
  tr -d ' \n' <"$work/out" | grep -qE -- "$1" || { cat "$work/out" && echo "${*:2}: expected $1" && exit 1; }
}

for ranks in "${counts[@]}"; do
  [[ $ranks == "${counts[0]}" ]] && filter='*' || filter='~[long]'
  on "$ranks" "$bin/polygpu-mpi-tests" "$filter"
  expect "\"ranks\":$ranks,\"transport\":\"${POLYGPU_TEST_TRANSPORT:-}.*}$" on "$ranks" "$bin/training" --json --steps 20
done

expect '"rows_per_device":\[75,25\].*}$' on 2 "$bin/matmul" --size 100 --weights 3,1 --json
expect 'cannotread/absent.*status1$' on 2 "$bin/matmul" --a /absent --b /absent
if [[ $("$bin/matmul" --version) == *sim* ]]; then
  expect '"index":2.*"index":3.*"index":2.*}$' on 3 "$bin/matmul" --size 9 --gpu-devices 2,3 --json
  # shellcheck disable=SC2016
  expect 'GPU3".*GPU2".*}$' on 2 bash -c 'CUDA_VISIBLE_DEVICES=$((3 - ${NCCL_HOSTID#rank})) exec "$@"' - "$bin/matmul" --size 9 --json
  # shellcheck disable=SC2016
  expect 'rank1:nodevice.*status1$' on 2 bash -c 'POLYGPU_SIM=devices=$((1 - ${NCCL_HOSTID#rank})) exec "$@"' - "$bin/matmul" --size 9
fi
sh "$(dirname "$0")/../../tools/with_numpy.sh" "$(dirname "$0")/matmul_test.py" "$mpiexec" "$bin/matmul" || (($? == 77))
