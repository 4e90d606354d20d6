#!/usr/bin/env bash
# Usage: check_symbols.sh PROGRAM
#
# Checks, with no GPU, that HIP's runtime would find the variables of local_variables.cuh in a program for AMD GPUs:
# the host registers each under a name for each of the two files, and the device code has those and no other.
# Also checks that the link has asked for no more than the program needs.
set -euo pipefail
export LC_ALL=C
program=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() { echo "FAILED: $*" && exit 1; }

objcopy --dump-section .hip_fatbin="$scratch/bundle" --dump-section .rodata="$scratch/constants" "$program" "$scratch/copy"
start=$(grep -abo $'\x7fELF' "$scratch/bundle" | sed -n '1s/:.*//p')
tail -c "+$((start + 1))" "$scratch/bundle" >"$scratch/device"

for variable in plain table managed pointed_to kept factor total launches; do
  mangled="_Z[[:alnum:]_]*${#variable}${variable}E?(\.static\.[0-9a-f_]+|\.[0-9]+)?"
  registered=$(tr '\0' '\n' <"$scratch/constants" | grep -aEx "$mangled" | sort -u)
  exported=$(nm --dynamic --defined-only -j "$scratch/device" | { grep -Ex "$mangled" || true; } | sort)
  defined=$(nm --defined-only -j "$scratch/device" | { grep -Ex "$mangled" || true; } | sort)
  [[ $(wc -l <<<"$registered") == 2 ]] || fail "the two files register $variable as: $registered"
  [[ $exported == "$registered" ]] || fail "the host registers $registered, but the device code exports: $exported"
  [[ $defined == "$registered" ]] || fail "the host registers $registered, but the device code has: $defined"
done

[[ $(readelf --program-headers --wide "$program" | grep GNU_STACK) != *RWE* ]] || fail "the stack is executable"
[[ ! $(readelf --dynamic "$program") =~ lib(hipblas|rccl) ]] || fail "it needs ${BASH_REMATCH[0]}, which it does not call"
