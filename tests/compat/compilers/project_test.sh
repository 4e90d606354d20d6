#!/usr/bin/env bash
# Usage: project_test.sh CMAKE BUILD cuda|hip
#
# Builds that project with its own Makefile, and with its own CMake file, and runs both results.
# shellcheck source=tests/compat/compilers/install.sh
source "$(dirname "$0")/install.sh"
project=$3

# A host file may include any of these as C++14, where this toolkit has them.
headers=(cuda_runtime.h cuda_fp16.h cublas_v2.h) folder=$CUDA_HOME/include options=()
# On AMD GPUs that type is ROCm's, whose header only clang compiles.
[[ $(polygpu-hipcc --version) == *"builds for hip,"* ]] || headers+=(cuda_bf16.h)
if [[ $project == hip ]]; then
  headers=(hip/hip_runtime.h hip/hip_fp16.h hip/hip_bf16.h hipblas/hipblas.h) folder=$ROCM_PATH/include
  read -ra options <<<"$("$ROCM_PATH/bin/hipconfig" --cpp_config)"
fi
printf '#include <%s>\n' "${headers[0]}" >headers.cpp
for header in "${headers[@]}"; do
  [[ ! -f $folder/$header ]] || echo "#include <$header>" >>headers.cpp
done
quietly "$CXX" -std=c++14 -fsyntax-only -I"$folder" "${options[@]}" headers.cpp

# A failed build must end even if nobody reads its errors.
echo 'int wrong = ;' >wrong.hip
timeout 120 polygpu-hipcc -c wrong.hip 2>&1 | true || (($? != 124)) || fail "a failed build did not end"

cp -r "$here/$project" with-make
quietly make -C with-make NVCC=polygpu-nvcc HIPCC=polygpu-hipcc
make -C with-make --silent --question || fail "make would build again"
touch with-make/project.hpp
[[ $(make -C with-make --dry-run) =~ kernels.cu|squares.hip ]] || fail "a header's change would go unseen"

# The simulator has all the libraries, if the packages that they rest on are installed.
with_libraries=OFF
[[ ${POLYGPU_TEST_ALL_INSTALLED:-} != 1 || ! $(polygpu-hipcc --version) =~ "builds for "(sim|check) ]] || with_libraries=ON

cp -r "$here/$project" "source folder"
quietly env -u CXX -u CUDA_HOME -u ROCM_PATH "$cmake" -S "source folder" -B with-cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
  -DWITH_LIBRARIES=$with_libraries --toolchain "$scratch/package/share/polygpu/toolchain.cmake"
quietly env -u CUDA_HOME -u ROCM_PATH "$cmake" --build with-cmake
[[ $with_libraries == OFF ]] || quietly with-cmake/libraries

# Tools run these commands by themselves.
command=$(sed -n 's/^ *"command": "\(.*\(doubling.cu\|square.hip\).*\)",$/\1/p' with-cmake/compile_commands.json | sed 's/\\\(.\)/\1/g')
find with-cmake \( -name doubling.cu.o -o -name square.hip.o \) -delete
(cd with-cmake && quietly sh -c "$command")
[[ $(find with-cmake -name doubling.cu.o -o -name square.hip.o) ]] || fail "compile_commands.json does not make the object"

if [[ ${POLYGPU_TEST_STAND_IN:-} == 1 ]]; then
  echo "skipped: the $project project (running it): it needs a GPU that executes kernels"
elif ! gpu-info &>/dev/null; then
  echo "skipped: the $project project (running it): it needs a device"
else
  for result in with-make with-cmake; do
    (cd $result && ./program ./plugin.so) | diff "$here/$project/expected.txt" - || fail "the program from $result"
  done
fi
