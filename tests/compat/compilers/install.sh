# shellcheck shell=bash
# The start of each test here, whose arguments begin with CMAKE BUILD. It installs the package in a scratch folder,
# moves it, and sets the variables that a user would.
set -euo pipefail
cmake=$1 build=$2
# shellcheck disable=SC2034 # the tests use it
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"$cmake" --install "$build" --prefix installed >/dev/null
mv installed package
export PATH=$scratch/package/bin:$PATH CUDA_HOME=$scratch/package/share/polygpu/cuda ROCM_PATH=$scratch/package/share/polygpu/rocm
[[ ! -e $ROCM_PATH/lib/libpolygpu.so ]] || export LD_LIBRARY_PATH=$ROCM_PATH/lib:${LD_LIBRARY_PATH:-}

fail() { echo "FAILED: $*" && exit 1; }

# quietly <command>...: shows what it printed only if it fails.
quietly() { "$@" >"$scratch/log" 2>&1 || { cat "$scratch/log" && fail "$*"; }; }
