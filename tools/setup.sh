# shellcheck shell=bash
# Shared by tools/run, tools/test and .ci/run: choosing a backend, installing what it needs, and building.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 1
PATH=$PATH:$PWD/build/tools/cmake/data/bin

readonly presets=(cuda hip sim hip-nvidia check asan tsan)

say() { printf 'polygpu: %s\n' "$*" >&2; }

die() {
  say "$@"
  exit 1
}

have() { command -v "$1" >/dev/null; }

is_preset() { [[ " ${presets[*]} " == *" $1 "* ]]; }

# Runs apt-get as root. Fails where there is no apt, or no way to become root.
as_root_apt() {
  local sudo=()
  have apt-get || return 1
  if ((EUID != 0)); then
    have sudo || return 1
    sudo -n true 2>/dev/null || { [[ -t 0 ]] && id -nG | grep -qwE 'sudo|admin|wheel'; } || return 1
    sudo=(sudo)
  fi
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@" >&2
}

# Installs those of the Debian packages that are missing, if it can. The build fetches the libraries otherwise.
install_packages() {
  local package missing=()
  have dpkg-query || return 0
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if as_root_apt update; then
    say "installing ${missing[*]}"
    as_root_apt install -y --no-install-recommends "${missing[@]}" && return 0
  fi
  say "cannot install ${missing[*]}; the build will fetch the libraries that it needs into build/"
}

has_recent_cmake() {
  have cmake && printf '3.22\n%s\n' "$(cmake --version | sed -n 's/^cmake version //p')" | sort -CV
}

install_dependencies() {
  local packages=(libspdlog-dev libcli11-dev nlohmann-json3-dev libdlpack-dev libstb-dev)
  have "${CXX:-c++}" || packages+=(g++)
  has_recent_cmake || packages+=(cmake)
  have ninja || packages+=(ninja-build)
  [[ $1 == cuda || $1 == hip* ]] || packages+=(libboost-context-dev libkissfft-dev libopenblas-dev)
  [[ $1 != hip* ]] || has_rocm || packages+=(hipcc libamdhip64-dev librocprim-dev rocm-device-libs)
  install_packages "${packages[@]}" "${@:2}"

  have "${CXX:-c++}" || die "there is no C++ compiler. Install or load g++ 11 or later, or set CXX."
  if ! has_recent_cmake; then
    say "fetching CMake 3.28.4 into build/tools"
    PATH=$PWD/build/tools/cmake/data/bin:$PATH
    has_recent_cmake || python3 -m pip install --quiet --target build/tools cmake==3.28.4 >&2 ||
      die "CMake 3.22 or later is needed, and could not be fetched. Install or load it."
    hash -r
  fi
}

has_nvcc() {
  [[ -n ${CUDACXX:-} ]] || have nvcc || compgen -G "${CUDA_HOME:-${CUDA_PATH:-/usr/local/cuda}}/bin/nvcc" >/dev/null || [[ -x /opt/cuda/bin/nvcc ]]
}

has_rocm() { have hipconfig || compgen -G "${ROCM_PATH:-/opt/rocm*}/include/hip" >/dev/null; }

# The root of the file system to look for GPUs in; the tests give a pretended one.
readonly machine=${POLYGPU_TEST_ROOT:-}

# Whether a display controller or an accelerator of that PCI vendor is plugged in.
has_card_of() {
  local device
  for device in "$machine"/sys/bus/pci/devices/*; do
    [[ -r $device/vendor && $(<"$device/vendor") == "$1" && $(<"$device/class") == 0x@(03|12)* ]] && return 0
  done
  return 1
}

# Prints the preset that this machine can run. A GPU that cannot be used is an error, not a reason for the simulator.
choose_preset() {
  local instead="To use simulated devices instead, run: $0 sim"
  if [[ -e $machine/dev/nvidiactl ]] || has_card_of 0x10de || { have nvidia-smi && nvidia-smi -L &>/dev/null; }; then
    if [[ -e $machine/dev/nvidiactl && ! -w $machine/dev/nvidiactl ]]; then
      die "there is an NVIDIA GPU, but you may not open /dev/nvidiactl. Join the group that owns it. $instead"
    fi
    nvidia-smi -L &>/dev/null ||
      die "there is an NVIDIA GPU, but nvidia-smi cannot reach it. Install or load the driver; in a container or a batch job, ask for a GPU. $instead"
    has_nvcc || die "there is an NVIDIA GPU, but no nvcc. Install or load the CUDA toolkit, 12 or 13, or set CUDA_HOME. $instead"
    say "found an NVIDIA GPU: using the cuda backend"
    echo cuda
  elif [[ -e $machine/dev/kfd ]] || has_card_of 0x1002; then
    [[ -e $machine/dev/kfd ]] || die "there is an AMD GPU, but no /dev/kfd. Load the amdgpu driver; in a container, pass /dev/kfd and /dev/dri in. $instead"
    [[ -w $machine/dev/kfd ]] || die "there is an AMD GPU, but you may not open /dev/kfd. Join the render group and log in again. $instead"
    has_rocm || install_packages hipcc libamdhip64-dev librocprim-dev rocm-device-libs
    has_rocm || die "there is an AMD GPU, but no HIP compiler. Install or load ROCm, or set ROCM_PATH. $instead"
    say "found an AMD GPU: using the hip backend"
    echo hip
  else
    say "found no GPU: using the sim backend, whose devices run on the CPU"
    echo sim
  fi
}

# configure <preset> <ON or OFF, for the tests>
configure() {
  local preset=$1 options=(-DPOLYGPU_BUILD_TESTS="$2")
  [[ -f build/$preset/CMakeCache.txt ]] || ! have ninja || options+=(-G Ninja)
  # shellcheck disable=SC2086 # the variable holds several options
  cmake --preset "$preset" "${options[@]}" ${POLYGPU_CMAKE_OPTIONS:-} >&2
}

# build <preset> <ON or OFF, for the tests> [<target>...]
build() {
  say "building in build/$1"
  configure "$1" "$2"
  cmake --build --preset "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:3}" >&2
}
