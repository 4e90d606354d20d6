# shellcheck shell=bash
# What tools/test tells about a machine with GPUs. Each function takes the build folder first.

readonly most_lines_listed=8

# Everything that we might ask its owner for.
long_report() {
  local command
  for command in gpu-info{,\ topology,\ check,\ bandwidth,\ watch\ --count\ 1} polygpu-bench; do
    printf '\n== %s\n' "$command"
    # shellcheck disable=SC2086 # a command has several words
    timeout 1200 "$1"/bin/$command || echo "It ended with status $?."
  done
  printf '\n== The tests\n'
  cat "$1/Testing/Temporary/LastTest.log"
}

# Indents the first lines of its input, and counts the rest.
list_some() {
  awk -v most=$most_lines_listed 'NR <= most { print "  " substr($0, 1, 160) } END { if (NR > most) print "  and " NR - most " more" }'
}

report_compilers() {
  local file
  for file in "$1"/CMakeFiles/*/CMake{CXX,CUDA,HIP}Compiler.cmake; do
    [[ -f $file ]] || continue
    awk -F '[_"]' '/^set\(CMAKE_[A-Z]+_COMPILER_ID "/ { name = $2 " compiler: " $5 } /^set\(CMAKE_[A-Z]+_COMPILER_VERSION "/ { print name, $5 }' "$file"
  done
  [[ ! -f $1/CMakeCache.txt ]] || sed -n 's/^CMAKE_\(CUDA\|HIP\)_ARCHITECTURES:[A-Z]*=/built for: /p' "$1/CMakeCache.txt"
}

report_tests() {
  local results=$1/results.xml
  count() { grep -c "<testcase .* status=\"$1\"" "$results"; }
  echo "tests: $(count run) passed, $(count fail) failed, $(count notrun) skipped"
  sed -n 's/.*<testcase name="\([^"]*\)".* status="fail".*/\1/p' "$results" | sed "s/&apos;/'/g; s/&lt;/</g; s/&gt;/>/g" | list_some
}

# short_report <build folder> <launcher>...: it has neither UUIDs nor the user's paths, so it can be pasted anywhere.
short_report() (
  set +e
  echo '---- To report a bug, paste from here ----'
  echo "source: $(git describe --always --dirty 2>/dev/null || echo 'not in git'), preset ${1##*/}"
  echo "system: $(sed -n 's/^PRETTY_NAME="\(.*\)"/\1, /p' /etc/os-release 2>/dev/null)$(uname -srm)"
  report_compilers "$1"
  if [[ -f $1/results.xml ]]; then
    # Its first two paragraphs: the software, and the devices.
    timeout 120 "${@:2}" "$1/bin/gpu-info" 2>&1 | awk '/^$/ && ++paragraphs == 2 { exit } NF'
    report_tests "$1"
  else
    echo 'No test has run. The first errors of the build:'
    grep -E -A 1 'CMake Error|error[: ]' "$1/build.log" | grep -v '^--$' | sed "s|$PWD/||g; s|${HOME:-~}/|~/|g" | list_some
  fi
  echo '---- to here ----'
)
