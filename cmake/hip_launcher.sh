#!/usr/bin/env bash
# Usage: hip_launcher.sh <clang's major version> <compile command>...
#
# Compiles a HIP file, and mends two faults of clang's with device variables that are local to the file.
#
# - With -fgpu-rdc, clang renames such a variable X to X.static.<hash> once it has seen host code use it. Device
#   code that came earlier in the file still refers to X, which is then undefined, or is a second variable.
# - Before version 17, a variable in an anonymous namespace is hidden from the host, and the optimizer takes its
#   initial value for final.
#
# A file that may be affected is compiled again, and its LLVM IR is mended on the way. That must come before the
# optimizer, which assumes that two names are two variables.
set -euo pipefail
readonly clang_version=$1
shift
readonly command=("$@")
readonly name='_Z[A-Za-z0-9_$]*' anonymous=_GLOBAL__N_1

# Prints the argument that follows -o.
output_of() {
  while (($# > 1)) && [[ $1 != -o ]]; do shift; done
  if (($# > 1)); then printf '%s\n' "$2"; fi
}

# The host's stand-in for a variable has the old name, so a second mention of it may be the device code's.
may_use_old_names() {
  local variable
  while read -r variable; do
    (($(grep -aoP "\Q$variable\E(?!\.static\.)" "$object" | wc -l) > 1)) && return
  done < <(grep -aoP "\x00\K$name(?=\.static\.)" "$object" | sort -u)
  return 1
}

may_hide_variables() {
  ((clang_version < 17)) && grep -aq $anonymous "$object" && grep -aqE '__hipRegister(Managed)?Var' "$object"
}

# Prints a sed script for the device's IR: it drops each X, and points its uses to X.static.<hash>.
merge_old_names() {
  local variable suffix
  sed -n "s/^@\($name\)\(\.static\.[0-9a-f_]*\) = .*/\1 \2/p" "$1" | while read -r variable suffix; do
    printf '%s\n' "/^@$variable = /d" "s/@$variable\([^A-Za-z0-9_$.]\|\$\)/@$variable$suffix\1/g"
  done
}

# Prints a sed script for the device's IR, and adds to the host's: they export each variable of an anonymous
# namespace. That namespace gets a name that no other file has, and of the same length, which mangled names spell out.
export_hidden_variables() {
  local variable exported own_namespace
  own_namespace=N$(realpath "$object" | md5sum | cut -c "1-$((${#anonymous} - 1))")
  sed -n "s/^@\($name${anonymous}[A-Za-z0-9_$]*\) = internal .*addrspace([14]) .*/\1/p" "$1" | while read -r variable; do
    exported=${variable//$anonymous/$own_namespace}
    printf '%s\n' "/^@$variable\(\.managed\)\? = /{s/ = internal / = protected /; s/\(addrspace([14])\) global /\1 externally_initialized global /}" \
      "s/@$variable\([^A-Za-z0-9_$]\|\$\)/@$exported\1/g"
    printf '%s\n' "s/ c\"$variable\\\\00\"/ c\"$exported\\\\00\"/" >>"$scratch/host.sed"
  done
}

# Runs one of clang's own compile commands in two halves, from source to IR and from there on.
compile_with_mending() {
  local ir=$scratch/mended.ll options=() action=() dependencies=() output="" source=()
  while (($# > 0)); do
    case $1 in
      -emit-obj | -emit-llvm-bc) action=("$1") ;;
      -dependency-file) dependencies=("$1" "$2") && shift ;;
      -o) output=$2 && shift ;;
      -x) source=("$1" "$2" "$3") && shift 2 ;;
      -discard-value-names | -emit-llvm-uselists | -disable-llvm-verifier) ;;
      *) options+=("$1") ;;
    esac
    shift
  done
  "${options[@]}" "${dependencies[@]}" -emit-llvm -disable-llvm-passes -o "$ir" "${source[@]}"
  local script=$scratch/host.sed
  if [[ " ${options[*]} " == *" -fcuda-is-device "* ]]; then
    script=$scratch/device.sed
    merge_old_names "$ir" >"$script"
    if ((clang_version < 17)); then export_hidden_variables "$ir" >>"$script"; fi
  fi
  sed -i -f "$script" "$ir"
  "${options[@]}" "${action[@]}" -o "$output" -x ir "$ir"
}

"${command[@]}"
object=$(output_of "${command[@]}")
readonly object
export LC_ALL=C
if [[ ! -f $object ]] || ! { may_use_old_names || may_hide_variables; }; then exit 0; fi

scratch=$(mktemp -d)
readonly scratch
trap '(($? == 0)) || rm -f "$object"; rm -rf "$scratch"' EXIT
: >"$scratch/host.sed"

# -### prints the commands that clang would run, quoted as for a shell but for backticks. Warnings have been shown.
TMPDIR=$scratch "${command[@]}" -w '-###' 2>&1 | grep '^ "' >"$scratch/jobs"
mapfile -t lines <"$scratch/jobs"
job=()
for line in "${lines[@]}"; do
  eval "job=(${line//\`/\\\`})"
  if [[ ${job[1]} == -cc1 && ($line == *' "-fcuda-is-device" '* || -s $scratch/host.sed) ]]; then
    compile_with_mending "${job[@]}"
  else
    "${job[@]}"
  fi
done
