#!/usr/bin/env bash
# The report that tools/test ends with, of a pretended build folder.
set -u
# shellcheck source=tools/report.sh
source "$(dirname "$0")/../../tools/report.sh"
cd "$(mktemp -d)" || exit 1
trap 'rm -rf "$PWD"' EXIT
failures=0

# expect <present|absent> <text>...
expect() {
  local report text found
  report=$(short_report hip)
  for text in "${@:2}"; do
    [[ $report == *"$text"* ]] && found=present || found=absent
    [[ $found != "$1" ]] || continue
    printf "'%s' is %s in:\n%s\n" "$text" "$found" "$report"
    failures=$((failures + 1))
  done
}

mkdir -p hip/{bin,CMakeFiles/3.28}
printf 'set(CMAKE_HIP_COMPILER_ID "Clang")\nset(CMAKE_HIP_COMPILER_VERSION "22.1")\n' >hip/CMakeFiles/3.28/CMakeHIPCompiler.cmake
echo 'CMAKE_HIP_ARCHITECTURES:STRING=gfx942' >hip/CMakeCache.txt
printf '[1/2] Building\n%s/src/a.cpp:3:1: error: no such thing\n' "$PWD" >hip/build.log
expect present 'preset hip' 'HIP compiler: Clang 22.1' 'built for: gfx942' 'No test has run' ' src/a.cpp:3:1: error: no such thing'
expect absent "$PWD" Building

cat >hip/bin/gpu-info <<'END'
#!/bin/sh
printf '%s\n' 'runtime: HIP 7.2' '' '0 gfx942' '' '0 GPU-5ad1'
END
chmod +x hip/bin/gpu-info
{
  echo '<testcase name="good" time="1" status="run">'
  echo '<testcase name="left out" time="1" status="notrun">'
  printf '<testcase name="a device&apos;s test %d" time="1" status="fail">\n' {1..10}
} >hip/results.xml
expect present 'runtime: HIP 7.2' '0 gfx942' '1 passed, 10 failed, 1 skipped' "a device's test 8" 'and 2 more'
expect absent GPU-5ad1 good 'test 9' 'No test has run'
exit $((failures > 0))
