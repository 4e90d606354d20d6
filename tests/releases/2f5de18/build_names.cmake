# Usage: cmake -DSOURCE=<polygpu's source> -DBUILD=<a build of it> -P build_names.cmake
#
# The presets, options and scripts that users name. The targets and functions are used by CMakeLists.txt.
cmake_minimum_required(VERSION 3.22)

foreach(kind IN ITEMS configure build test)
  execute_process(COMMAND "${CMAKE_COMMAND}" --list-presets=${kind} WORKING_DIRECTORY "${SOURCE}" OUTPUT_VARIABLE presets)
  foreach(preset IN ITEMS sim check asan tsan cuda hip hip-nvidia)
    if(NOT presets MATCHES "\"${preset}\"")
      message(SEND_ERROR "There is no longer a ${kind} preset '${preset}'")
    endif()
  endforeach()
endforeach()

set(options BACKEND CHECK BUILD_PROGRAMS BUILD_TESTS INSTALL WARNINGS_AS_ERRORS UNITY_BUILD MPI PINNED_DEPENDENCIES
  OFFLINE_DEPENDENCIES)
file(READ "${BUILD}/CMakeCache.txt" cache)
if(cache MATCHES "\nPOLYGPU_BACKEND:STRING=hip\n")
  list(APPEND options HIP_PLATFORM)
endif()
foreach(option IN LISTS options)
  # One that was given, but that the project does not know, has the type UNINITIALIZED.
  if(NOT cache MATCHES "\nPOLYGPU_${option}:(BOOL|STRING|PATH)=")
    message(SEND_ERROR "There is no longer an option POLYGPU_${option}")
  endif()
endforeach()

foreach(script IN ITEMS run test)
  execute_process(COMMAND "${SOURCE}/tools/${script}" --help OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
endforeach()
