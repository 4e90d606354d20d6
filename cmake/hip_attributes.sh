#!/usr/bin/env bash
# Usage: hip_attributes.sh <compile command>...
#
# nvcc takes a standard attribute after a qualifier, as in `__shared__ alignas(16) char x[4]`, but clang does not. So
# where clang refuses one, the command is run again, and clang reads a copy of that file in which the attribute has a
# spelling that may stand anywhere. Messages and debuggers still name the file itself.
set -euo pipefail
scratch=$(mktemp -d)
readonly scratch
trap 'rm -rf "$scratch"' EXIT

# An alignas after a class key is in its right place, and is kept.
readonly respellings='
  s/\b(struct|class|union)( +)alignas\b/\1\2\n/g
  s/\balignas\b/_Alignas/g
  s/\n/alignas/g
  s/\[\[ *nodiscard( *\([^]]*\))? *\]\]/__attribute__((warn_unused_result))/g
  s/\[\[ *maybe_unused *\]\]/__attribute__((unused))/g
  s/\[\[ *(noreturn|deprecated[^]]*)\]\]/__attribute__((\1))/g
  s/\[\[ *gnu::([^]]*)\]\]/__attribute__((\1))/g'

# Prints LINE:FILE for each misplaced attribute, and for the macros that it came from.
misplaced_attributes() {
  sed -E 's/\x1b\[[0-9;]*m//g' "$scratch/log" | awk '
    /: (error|warning): / { is_misplaced = /: error: .*(attribute list cannot appear here|misplaced attributes)/ }
    is_misplaced && /: (error|note: expanded from macro)/' | sed -En 's/^(.*):([0-9]+):[0-9]+: (error|note): .*/\2:\1/p'
}

options=()

# Fails if there is nothing more to respell.
respell() {
  local line file copy has_changed=false
  while IFS=: read -r line file; do
    [[ -f $file ]] || continue
    copy=$scratch/$(realpath "$file" | md5sum | cut -d ' ' -f 1)
    if [[ ! -f $copy ]]; then
      cat "$file" >"$copy"
      options+=(-Xclang -remap-file -Xclang "$file;$copy")
    fi
    sed -E "$line{$respellings;}" "$copy" >"$scratch/respelled"
    cmp -s "$copy" "$scratch/respelled" || has_changed=true
    mv "$scratch/respelled" "$copy"
  done < <(misplaced_attributes)
  $has_changed
}

until "$@" "${options[@]}" 2>"$scratch/log"; do
  status=$?
  if ! respell; then
    cat "$scratch/log" >&2 || true # its reader may have gone
    exit "$status"
  fi
  options+=(-Wno-c11-extensions)
  export CCACHE_DISABLE=1 # A cache would not see the copies.
done
cat "$scratch/log" >&2
