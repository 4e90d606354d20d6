# For polygpu's own targets alone: users' flags stay theirs.
function(polygpu_enable_warnings target)
  set(host -Wall -Wextra -Wshadow -Wnon-virtual-dtor)
  set(nvcc "")
  if(POLYGPU_WARNINGS_AS_ERRORS)
    list(APPEND host -Werror)
    set(nvcc --Werror=all-warnings)
  endif()
  list(JOIN host "," host_for_nvcc)
  # g++ 12 sees overlapping copies and overflows inside std::string and std::vector that are not there.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12")
    set(mistaken -Wno-restrict -Wno-stringop-overflow -Wno-maybe-uninitialized)
  elseif(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    # It warns of what that release's std::stable_sort calls.
    set(mistaken -Wno-deprecated-declarations)
  endif()
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${host};-Wpedantic;${mistaken}>"
    "$<$<COMPILE_LANGUAGE:HIP>:${host}>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${host_for_nvcc};${nvcc}>")
endfunction()
