# Sets POLYGPU_ROCM_ROOT, the folder with include/hip, and POLYGPU_HIP_VERSION. It is an error if there is none,
# unless polygpu_rocm_is_optional is set.

# polygpu_find_rocm_clang(<variable> <option for find_program>...)
macro(polygpu_find_rocm_clang variable)
  # A distribution's ROCm uses the distribution's clang, at the version that its device libraries were built with.
  set(polygpu_clang_names clang++)
  if(POLYGPU_ROCM_ROOT STREQUAL "/usr")
    execute_process(COMMAND hipcc --version OUTPUT_VARIABLE polygpu_hipcc ERROR_QUIET)
    if(polygpu_hipcc MATCHES "clang version ([0-9]+)")
      list(PREPEND polygpu_clang_names "clang++-${CMAKE_MATCH_1}")
    endif()
  endif()
  find_program(${variable} NAMES ${polygpu_clang_names} HINTS "${POLYGPU_ROCM_ROOT}/llvm/bin" "${POLYGPU_ROCM_ROOT}/lib/llvm/bin" ${ARGN})
endmacro()

find_program(POLYGPU_HIPCONFIG hipconfig HINTS ENV ROCM_PATH PATH_SUFFIXES bin)
if(POLYGPU_HIPCONFIG)
  execute_process(COMMAND "${POLYGPU_HIPCONFIG}" --path OUTPUT_VARIABLE polygpu_hip_path OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
file(GLOB polygpu_rocm_releases /opt/rocm-*)
list(SORT polygpu_rocm_releases COMPARE NATURAL ORDER DESCENDING)
find_path(POLYGPU_ROCM_ROOT include/hip/hip_version.h
          PATHS ENV ROCM_PATH ${polygpu_hip_path} /opt/rocm ${polygpu_rocm_releases} /usr NO_DEFAULT_PATH)
if(NOT POLYGPU_ROCM_ROOT AND polygpu_rocm_is_optional)
  return()
elseif(NOT POLYGPU_ROCM_ROOT)
  message(FATAL_ERROR "HIP was not found. Install ROCm, 5.2 to 7 (Debian and Ubuntu: hipcc libamdhip64-dev librocprim-dev rocm-device-libs), or set ROCM_PATH.")
endif()

file(STRINGS "${POLYGPU_ROCM_ROOT}/include/hip/hip_version.h" polygpu_hip_lines REGEX "#define HIP_VERSION_(MAJOR|MINOR|PATCH) ")
string(REGEX MATCHALL "[0-9]+" polygpu_hip_numbers "${polygpu_hip_lines}")
list(JOIN polygpu_hip_numbers . POLYGPU_HIP_VERSION)
include(FindPackageMessage)
find_package_message(polygpu_hip "Found HIP ${POLYGPU_HIP_VERSION} in ${POLYGPU_ROCM_ROOT}" "${POLYGPU_ROCM_ROOT}")
