#!/usr/bin/env bash
# Usage: checker_test.sh CMAKE BUILD
#
# The checker works in a library that the host's compiler has linked with nothing but -lcudart.
# shellcheck source=tests/compat/compilers/install.sh
source "$(dirname "$0")/install.sh"

echo 'int read_result(bool); int main(int count, char**) { return read_result(count > 1) != 1; }' >main.cpp
quietly polygpu-nvcc -c -Xcompiler -fPIC "$here/racing.cu"
quietly "$CXX" -shared -o libracing.so racing.o -L"$CUDA_HOME/lib64" -lcudart
quietly "$CXX" -o program main.cpp "$PWD/libracing.so"

quietly ./program
[[ ! -s log ]] || fail "a sound program was reported: $(<log)"
! ./program races >log 2>&1 || fail "the race was missed"
line=$(grep -n 'the racing read' "$here/racing.cu" | cut -d : -f 1)
grep -q "racing.cu:$line" log || fail "the report does not name the read: $(<log)"

thread_functions_of() { nm --dynamic --defined-only "$1" | grep -oE ' (pthread|sem)_\w+$'; }
diff <(thread_functions_of "$CUDA_HOME/lib64/libpolygpu-check.so") <(thread_functions_of libracing.so) ||
  fail "interposed_thread_functions in check.cmake is not what threads.cpp defines"
