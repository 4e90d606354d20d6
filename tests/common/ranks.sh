# shellcheck shell=bash disable=SC2154
# For tests that run several MPI ranks on this machine. They set $mpiexec, and $bin to the programs' folder.

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_hwloc_base_binding_policy=none
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_vader_single_copy_mechanism=none
export PMIX_MCA_pcompress_base_silence_warning=1 NCCL_SOCKET_IFNAME=lo NCCL_IB_DISABLE=1
# MPI keeps memory to the end.
export ASAN_OPTIONS=detect_leaks=0

# skip_unless_ranks_can_run TEST
skip_unless_ranks_can_run() {
  "$bin/gpu-info" >/dev/null 2>&1 || { echo "skipped: $1: it needs a device" && exit 77; }
  [[ $(ldd "$bin/matmul") != *libtsan* ]] || { echo "skipped: $1: MPI's own threads are not built for the thread sanitizer" && exit 77; }
}

# on RANKS COMMAND...: NCCL accepts several ranks on one GPU if it takes them for different machines.
on() {
  # shellcheck disable=SC2016 # for each rank's own shell
  "$mpiexec" -n "$1" bash -c 'NCCL_HOSTID=rank${OMPI_COMM_WORLD_RANK:-$PMI_RANK} exec "$@"' - "${@:2}"
}
