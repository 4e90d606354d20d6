#!/usr/bin/env bash
# Usage: command_line_test.sh CMAKE BUILD
#
# What the drivers make of their options, on the simulator.
# shellcheck source=tests/compat/compilers/install.sh
source "$(dirname "$0")/install.sh"

# prints <text> <command>...
prints() {
  local output
  output=$("${@:2}" 2>&1) || fail "${*:2}: $output"
  [[ $output == *"$1"* ]] || fail "${*:2} printed '$output', not '$1'"
}

# refuses <status> <text> <command>...
refuses() {
  local output status=0
  output=$("${@:3}" 2>&1) || status=$?
  [[ $status == "$1" && $output == *"$2"* ]] || fail "${*:3} ended with $status and '$output', not with $1 and '$2'"
}

cat >show.cu <<'END'
#include <cstdio>
#ifdef __CUDA_ARCH__
#include "device_only.h"
#endif
__global__ void show() {
#ifdef __CUDA_ARCH__
  register int architecture = __CUDA_ARCH__;  // not C++17
  const char* text = u8"" TEXT;               // not C++20
  printf("%d %s %d\n", architecture, text, NUMBER);
#endif
}
int main() {
  show<<<1, 1>>>();
  return cudaDeviceSynchronize();
}
END
echo '#define NUMBER 1' >device_only.h

# ---- Compiling, linking and running at once, with options from a file that another system has saved
printf '\xef\xbb\xbf-std=c++14\r\n"-DTEXT=\\"a, b\\""\r\n' >"my options"
prints '860 a, b 1' polygpu-nvcc --options-file "my options" -lcudart -arch=sm_86 show.cu -run
[[ $(ls) == $'a.out\ndevice_only.h\nmy options\npackage\nshow.cu' ]] || fail "files were left behind: $(ls)"

# ---- The architecture is the newest that a simulated device could run
text='-DTEXT=""'
prints 'ARCHITECTURE=80 ' polygpu-nvcc -dryrun -gencode arch=compute_75,code=sm_75 -gencode arch=compute_80,code=sm_80 \
  -gencode arch=compute_120,code=sm_120 show.cu
prints 'ARCHITECTURE=70 ' polygpu-nvcc -dryrun -arch sm_52 show.cu
prints 'ARCHITECTURE=75 ' env POLYGPU_ARCHITECTURES=75 polygpu-nvcc -dryrun -arch sm_90a show.cu
refuses 2 "has 'gfx942'" env POLYGPU_ARCHITECTURES=gfx942 polygpu-nvcc show.cu

# ---- Dependencies and ccache must both see what only device code includes
prints device_only.h polygpu-nvcc "$text" -MM show.cu
prints 'show.o: show.cu' polygpu-hipcc "$text" -MM show.cu
if command -v ccache >/dev/null; then
  export CCACHE_DIR=$scratch/cache
  for compiler in polygpu-nvcc polygpu-hipcc; do
    for number in 2 3 2; do
      echo "#define NUMBER $number" >device_only.h
      touch -d '1 minute ago' device_only.h
      quietly ccache $compiler "$text" -O0 -c show.cu -o show.o
      prints "900  $number" polygpu-nvcc show.o -run
    done
  done
  hits=$(ccache --print-stats | awk '/cache_hit/ { sum += $2 } END { print sum }')
  ((hits == 2)) || fail "ccache had $hits hits, not 2"
else
  echo "skipped: the drivers (with a cache): it needs ccache"
fi

# ---- As in Open MPI's header, a class that is never used needs a function that is not linked.
cat >unused.cu <<'END'
void elsewhere();
struct Unused {
  virtual void call();
};
inline void Unused::call() { elsewhere(); }
int main() {}
END
quietly polygpu-nvcc unused.cu -o unused

# ---- Mistakes
refuses 2 "unknown option '--frobnicate'" polygpu-nvcc --frobnicate show.cu
refuses 1 "-frobnicate" polygpu-hipcc -frobnicate show.cu
refuses 2 "--optix-ir asks for" polygpu-nvcc --optix-ir show.cu
refuses 2 "-emit-llvm asks for" polygpu-hipcc -emit-llvm show.cu
refuses 2 "-dlink cannot make a module" polygpu-nvcc -dlink -cubin show.o
refuses 2 "has no device code" polygpu-nvcc -fatbin host.cpp
refuses 2 "would overwrite the source" polygpu-nvcc -c show.cu -o ./show.cu
refuses 2 "there are 2 sources" polygpu-nvcc -c show.cu show.cu -o both.o
refuses 1 "absent.cu" polygpu-nvcc absent.cu
refuses 1 "cannot run absent++" polygpu-nvcc -ccbin absent++ show.cu
refuses 1 "-lcudnn" polygpu-nvcc -lcudnn
refuses 1 "show.cu:8" polygpu-nvcc -c show.cu -o failed.o
[[ -z $(find . -maxdepth 1 -name 'failed.o*') ]] || fail "a failed build left files behind"

# ---- What build systems ask
prints 'release 12.0, V12.0.0' "$CUDA_HOME/bin/nvcc" --version
prints 'HIP version: 6.2' "$ROCM_PATH/bin/hipcc" --version
prints "$("$CXX" -dumpversion)" polygpu-nvcc .c -Xcompiler -dumpversion
prints compute_90 polygpu-nvcc --list-gpu-arch
prints amd "$ROCM_PATH/bin/hipconfig" --platform
