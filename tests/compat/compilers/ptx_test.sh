#!/usr/bin/env bash
# Usage: ptx_test.sh CMAKE BUILD sim|hip
#
# PTX that is not translated stops a build with its name and its line, but only where it is reached.
# shellcheck source=tests/compat/compilers/install.sh
source "$(dirname "$0")/install.sh"
backend=$3

cat >'tensor "cores".cu' <<'END'
#define FENCE(kind) asm volatile("wgmma." #kind ".sync.aligned;")
__device__ inline void unused() { FENCE(fence); }
static __device__ int launches;
template <bool fences>
__global__ void kernel(unsigned long long* out) {
  __shared__ alignas(16) unsigned long long value;
  asm("mov.b64 %0, 1;" : "=l"(value));
  *out = value + ++launches;
  if constexpr (fences) FENCE(fence);
#if __CUDA_ARCH__ >= 900
  FENCE(commit_group);
#endif
}
int main() {
  kernel<FENCES><<<1, 1>>>(nullptr);
  int count = 0;
  return cudaMemcpyFromSymbol(&count, launches, sizeof count);
}
END

# refuses <text> <option>...
refuses() {
  ! polygpu-nvcc "${@:2}" ./*.cu >log 2>&1 || fail "it built with ${*:2}"
  grep -qF -- "$1" log || { cat log && fail "the error does not say '$1'"; }
}

quietly polygpu-nvcc -DFENCES=false -arch=sm_80 -MD -MF rules -dc ./*.cu -o built.o
quietly polygpu-nvcc built.o -o program
grep -q '^built.o *:' rules || fail "the dependencies are not the object's"
grep -q polygpu/ptx/instructions.hpp rules || fail "the dependencies lack what the translation includes"
refuses "\"cores\".cu:9: inline PTX: the instruction 'wgmma.fence.sync.aligned' is not supported" -DFENCES=true -arch=sm_80 -c
if [[ $backend == sim ]]; then
  quietly polygpu-nvcc -DFENCES=false -arch=sm_90 ./*.cu -o program
  grep -q 'built with __CUDA_ARCH__ 700' log || fail "it did not say that it took an older architecture"
  export POLYGPU_ARCHITECTURES=90
fi
refuses "\"cores\".cu:11: inline PTX: the instruction 'wgmma.commit_group.sync.aligned'" -DFENCES=false -DPOLYGPU_CUDA_ARCH=900 -rdc=true
[[ $(ls) == $'built.o\nlog\npackage\nprogram\nrules\ntensor "cores".cu' ]] || fail "files were left behind: $(ls)"
