#!/usr/bin/env bash
# Usage: verify_launcher.sh <folder> <vendors, with commas> <compile command>...
#
# Compiles a file for the simulator. If it has device code, each vendor's compiler then gets it too, with the same
# includes and definitions, and the build fails on what that refuses. Verify.cmake has written into the folder, an
# argument on each line, the commands (<vendor>-<dialect>) and what belongs to the simulator alone (simulator).
set -euo pipefail
readonly folder=$1
IFS=, read -ra vendors <<<"$2"
shift 2
"$@"
[[ " $* " == *" -DPOLYGPU_DEVICE_SOURCE "* ]] || exit 0

is_for_simulator() { grep -qxF -- "$1" "$folder/simulator"; }

options=() dependencies="" linkage=separable
while (($# > 0)); do
  case $1 in
    -c) source=$2 && shift ;;
    -o) object=$2 && shift ;;
    -MF) dependencies=$2 && shift ;;
    -DPOLYGPU_WHOLE_PROGRAM) linkage=whole_program ;;
    -I | -D | -U | -isystem | -include)
      # A precompiled header is the host compiler's own.
      is_for_simulator "$2" || [[ $2 == */cmake_pch.* ]] || options+=("$1" "$2")
      shift
      ;;
    -I* | -D* | -U*) is_for_simulator "${1:2}" || options+=("$1") ;;
  esac
  shift
done

case $source in
  *.cu) dialect=cuda ;;
  *.hip) dialect=hip ;;
  *) dialect=cpp ;;
esac

readonly scratch=$object.verified
trap 'rm -f "$scratch".*' EXIT
for vendor in "${vendors[@]}"; do
  mapfile -t command <"$folder/$vendor-$dialect"
  if [[ $vendor == cuda ]]; then
    # nvcc splits its options at commas.
    command+=("${options[@]//,/\\,}")
    [[ $linkage == whole_program ]] || command+=(-rdc=true)
  else
    command+=("${options[@]}" -fsyntax-only)
    [[ $linkage == whole_program ]] || command+=(-fgpu-rdc)
  fi
  status=0
  "${command[@]}" -MD -MT "$object" -MF "$scratch.d" -o "$scratch.o" -c "$source" 2>"$scratch.log" || status=$?
  cat "$scratch.log" >&2
  if ((status != 0)); then
    rm -f "$object"
    # For a kernel that is given a host lambda, nvcc writes a stub that does not compile. Ul starts a lambda's type.
    if grep -q 'stub\.c:.*error: .*_Z[A-Za-z0-9_]*Ul' "$scratch.log"; then
      echo "polygpu: a lambda that is passed to a kernel needs POLYGPU_DEVICE, or __device__" >&2
    fi
    echo "polygpu: POLYGPU_VERIFY: $source does not build for $vendor" >&2
    exit 1
  fi
  # A header may be included for one vendor alone. The two lists become one rule, since CMake reads only the first.
  if [[ -n $dependencies ]]; then
    { printf '%s \\\n' "$(<"$scratch.d")" && sed '1s/^[^:]*://' "$dependencies"; } >"$scratch.merged"
    mv "$scratch.merged" "$dependencies"
  fi
done
