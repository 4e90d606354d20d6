#!/usr/bin/env bash
# Usage: setup_test.sh [without-permission]
#
# How tools/run chooses a backend, on pretended machines.
set -u
setup=$(realpath "$(dirname "$0")/../../tools/setup.sh")
POLYGPU_TEST_ROOT=$(mktemp -d)
export POLYGPU_TEST_ROOT
trap 'rm -rf "$POLYGPU_TEST_ROOT"' EXIT
cd "$POLYGPU_TEST_ROOT" || exit 1
failures=0

# expect <status> <text> <shell functions that stand in for the machine's programs>
expect() {
  local output status=0
  output=$(bash -O extglob -c "source '$setup'; install_packages() { :; }; nvidia-smi() { false; }; $3; choose_preset" 2>&1) || status=$?
  if [[ $status != "$1" || $output != *"$2"* ]]; then
    echo "expected status $1 and '$2', but got status $status and: $output"
    failures=$((failures + 1))
  fi
}

plug_in() {
  mkdir -p dev sys/bus/pci/devices/card
  echo "$1" >sys/bus/pci/devices/card/vendor
  echo "$2" >sys/bus/pci/devices/card/class
}

if [[ ${1:-} == without-permission ]]; then
  ((EUID != 0)) || { echo "skipped: a GPU without permission: root may open any file" && exit 77; }
  plug_in 0x1002 0x120000
  touch dev/kfd
  chmod 0 dev/kfd
  expect 1 'render group' :
  exit "$failures"
fi

expect 0 'using the sim backend' :
plug_in 0x10de 0x040300 # a card's audio function
expect 0 'using the sim backend' :
plug_in 0x10de 0x030200
expect 1 'Install or load the driver' :
expect 1 'no nvcc' 'nvidia-smi() { :; }; has_nvcc() { false; }'
expect 0 'using the cuda backend' 'nvidia-smi() { :; }; has_nvcc() { :; }'
plug_in 0x1002 0x120000
expect 1 'no /dev/kfd' :
touch dev/kfd
expect 1 'no HIP compiler' 'has_rocm() { false; }'
expect 0 'using the hip backend' 'has_rocm() { :; }'
exit "$failures"
