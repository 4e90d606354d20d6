#!/usr/bin/env bash
# Plants faults in a copy of the tree, and sees that tools/check_layers.py and tools/check_unity.py name each.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$root"/{backends,docs,include,samples,src,tools} .

# refuses <what it must say> <check> <folder>
refuses() {
  ! python3 "$root/tools/$2" "$3" >log 2>&1 || { echo "FAILED: $2 did not say '$1'" && exit 1; }
  grep -qF "$1" log || { cat log && echo "FAILED: $2 did not say '$1'" && exit 1; }
}

# planted <file> <header> <what the check must say>
planted() {
  mkdir -p "$(dirname "$1")"
  echo "#include $2" >"$1"
  refuses "$3" check_layers.py .
  rm "$1"
}

python3 "$root/tools/check_layers.py" .
planted src/runtime/memory/new.cpp '"matmul/executor.hpp"' 'new.cpp:1: src/runtime/ may not include src/matmul/executor.hpp'
planted src/runtime/memory/new.cpp '<matmul/executor.hpp>' 'may not include src/matmul/executor.hpp'
planted src/runtime/memory/new.cpp '"../../matmul/executor.hpp"' 'may not include src/matmul/executor.hpp'
planted src/groups/new.cpp '<polygpu/distributed_array.hpp>' 'may not include include/polygpu/distributed_array.hpp'
planted src/patterns/new.cpp '<polygpu/matmul.hpp>' 'src/patterns/ may not include'
planted src/arrays/new.cpp '"sim/vendor.hpp"' 'may not include backends/sim/vendor.hpp'
planted backends/sim/new.cpp '"support/log.hpp"' 'backends/sim/ may not include src/support/log.hpp'
planted include/polygpu/new.hpp '<polygpu/backend/runtime.hpp>' 'include/polygpu/ may not include backends/'
planted tools/bench/new.cpp '"picture.hpp"' 'may not include samples/common/picture.hpp'
planted samples/heat/new.cpp '"support/log.hpp"' 'samples/ may not include src/support/log.hpp'
planted src/matmul/new.cpp '"mistyped.hpp"' 'mistyped.hpp is not a header of the project'
planted src/unlisted/new.cpp '<vector>' 'src/unlisted/new.cpp: it is in no layer'

# shellcheck disable=SC2016 # the backquotes are Markdown's
sed -i '/^| `src\/support\/`/s/ |$/, `src\/runtime\/` |/' docs/architecture.md
refuses 'src/support/ names src/runtime/, which is not below it' check_layers.py .

mkdir Unity
echo 'namespace a { namespace { int half(int n) { return n / 2; } } }' >first.cpp
printf '#include "../%s.cpp"\n' first second >Unity/both.cxx
printf '[{"directory": "%s", "command": "c++ -o both.o -c Unity/both.cxx", "file": "%s/Unity/both.cxx"}]' "$PWD" "$PWD" >compile_commands.json
echo 'namespace b { namespace { double half(double x) { return x / 2; } } }' >second.cpp
python3 "$root/tools/check_unity.py" .
echo 'namespace a { static double half(double x) { return x / 2; } }' >second.cpp
refuses "second.cpp:1: the private 'half' meets" check_unity.py .
echo 'double half(double x);' >shared.hpp
echo '#include "shared.hpp"' >second.cpp
refuses "first.cpp:1: the private 'half' meets" check_unity.py .
echo "Each planted fault was named."
