#!/usr/bin/env bash
# Usage: consumers_test.sh BUILD OTHER_BUILD
#
# Builds and runs a matmul outside the checkout in each way that a project can get polygpu. The two builds are of
# the sim preset and of the check preset.
set -euo pipefail
build=$(realpath "$1") other=$(realpath "$2")
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$here/consumer" .

quietly() { "$@" >log 2>&1 || { cat log && exit 1; }; }

# consume <folder> <options for CMake>...
consume() {
  quietly cmake -S consumer -B "$1" -G Ninja "${@:2}"
  quietly cmake --build "$1" --parallel "$(nproc)"
  "$1/consumer"
}

echo "from a tarball that was moved"
quietly cpack --config "$build/CPackConfig.cmake" -B packages
tar -xzf packages/polygpu-sim-*.tar.gz
mv polygpu-sim-*/ moved
[[ -z $(find moved -xtype l) ]] # No link leads to a program that was not built.
consume installed -DCMAKE_PREFIX_PATH="$PWD/moved"
dpkg-deb --extract packages/polygpu-sim_*.deb root
root/opt/polygpu-sim/bin/gpu-info check

echo "with the vendors' compilers"
bash "$here/verify_test.sh" -G Ninja -DCMAKE_PREFIX_PATH="$PWD/moved"
bash "$here/verify_test.sh" -G "Unix Makefiles" -DCHECKOUT="$here/../.." -DPOLYGPU_CHECK=ON

echo "the code that was written for a release"
for release in "$here"/../releases/*/; do
  name=release-$(basename "$release")
  quietly cmake -S "$release" -B "$name" -G Ninja -DCMAKE_PREFIX_PATH="$PWD/moved"
  quietly cmake --build "$name" --parallel "$(nproc)"
  "$name/$name" "$release/stored/timeline.json"
done

echo "beside another backend"
quietly cmake --install "$other" --prefix moved
if cmake -S consumer -B undecided -DCMAKE_PREFIX_PATH="$PWD/moved" >log 2>&1; then exit 1; fi
grep -q 'built for: check, sim' log
consume checked -DCMAKE_PREFIX_PATH="$PWD/moved" -DPOLYGPU_CHECK=ON
consume plain -DCMAKE_PREFIX_PATH="$PWD/moved" -DPOLYGPU_BACKEND=sim

echo "from C, through pkg-config"
for flavour in sim check; do
  # shellcheck disable=SC2046 # it gives several options
  cc -std=c99 -pedantic -Wall -Werror consumer/consumer.c -o in-c $(PKG_CONFIG_PATH=moved/lib/pkgconfig pkg-config --cflags --libs polygpu-$flavour)
  ./in-c
done

echo "through FetchContent, as a shared library"
consume fetched -DREPOSITORY="file://$(git -C "$here" rev-parse --show-toplevel)" -DTAG="$(git -C "$here" rev-parse HEAD)" \
  -DBUILD_SHARED_LIBS=ON -DCMAKE_DISABLE_FIND_PACKAGE_Catch2=ON -DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON
[[ -z $(find fetched/_deps -maxdepth 1 -iname '*catch2*' -o -iname '*cli11*') ]]
python3 "$here/from_python.py" "$(find fetched -name libpolygpu.so)"
