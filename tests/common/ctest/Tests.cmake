# How a test reaches CTest. Each runs under judge-skips, which holds its skips to ../../expected_skips.txt.
set(skip_log "${PROJECT_BINARY_DIR}/Testing/skips.txt")

function(polygpu_add_skip_judge)
  get_property(preset GLOBAL PROPERTY POLYGPU_PLATFORM)
  if(POLYGPU_CHECK)
    set(preset check)
  elseif(preset STREQUAL "sim" AND CMAKE_CXX_FLAGS MATCHES "-fsanitize=(a|t)(ddress|hread)")
    set(preset ${CMAKE_MATCH_1}san)
  endif()
  file(READ expected_skips.txt expected_skips)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS expected_skips.txt)
  configure_file(common/this_build.hpp.in generated/this_build.hpp @ONLY)

  add_library(polygpu_test_skips STATIC common/skips.cpp)
  target_include_directories(polygpu_test_skips PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
  target_compile_features(polygpu_test_skips PUBLIC cxx_std_20)
  target_compile_options(polygpu_test_skips PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  add_executable(judge-skips common/judge_skips.cpp)
  target_link_libraries(judge-skips PRIVATE polygpu_test_skips)
  polygpu_enable_warnings(polygpu_test_skips)
  polygpu_enable_warnings(judge-skips)

  # CTest names the tests that were skipped, and this adds why.
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/CTestCustom.cmake" @ONLY CONTENT [=[
set(CTEST_CUSTOM_PRE_TEST [["@CMAKE_COMMAND@" -E rm -f "@skip_log@"]])
set(CTEST_CUSTOM_POST_TEST [["@CMAKE_COMMAND@" "-DLOG=@skip_log@" -P "@CMAKE_CURRENT_FUNCTION_LIST_DIR@/PrintSkips.cmake"]])
]=])
endfunction()

# Builds what the tests without the label slow need, and no more.
add_custom_target(quick-tests)

# polygpu_add_test(<folder>/<name> [SLOW] [KERNELS] <command>...), in place of add_test. Name a program as
# $<TARGET_FILE:program>. KERNELS is for a test that looks at what kernels have done.
function(polygpu_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "SLOW;KERNELS" "" "")
  if(test_KERNELS)
    list(PREPEND test_UNPARSED_ARGUMENTS sh "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../with_kernels.sh" ${name})
  endif()
  add_test(NAME ${name} COMMAND judge-skips "${skip_log}" ${test_UNPARSED_ARGUMENTS})
  string(REGEX MATCH "^[^/]+" labels ${name})
  if(test_SLOW)
    list(APPEND labels slow)
  else()
    string(REGEX MATCHALL "<TARGET_FILE[A-Z_]*:[^>]+" programs "${ARGN}")
    list(TRANSFORM programs REPLACE ".*:" "")
    add_dependencies(quick-tests judge-skips ${programs})
  endif()
  # These take longer than test cases, so they start first.
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 LABELS "${labels}" COST 10)
  set_property(GLOBAL APPEND PROPERTY POLYGPU_JUDGED_TESTS ${name})
endfunction()

# Stands in for a test that this build lacks something for.
function(polygpu_add_skipped_test name reason)
  polygpu_add_test(${name} "${CMAKE_COMMAND}" -E echo "skipped: ${name}: ${reason}")
endfunction()

# Adds a failing test for each that was added in this folder, or below, in a way that would hide its skips.
function(polygpu_refuse_unjudged_tests folder)
  get_property(judged GLOBAL PROPERTY POLYGPU_JUDGED_TESTS)
  get_property(tests DIRECTORY "${folder}" PROPERTY TESTS)
  foreach(name IN LISTS tests)
    if(NOT name IN_LIST judged)
      polygpu_add_test(unjudged/${name} sh -c "echo 'Add ${name} with polygpu_add_test, not add_test.' && false")
    endif()
  endforeach()
  get_property(subfolders DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    polygpu_refuse_unjudged_tests("${subfolder}")
  endforeach()
endfunction()

# Gives CTest each Catch2 case of the program, which it is asked for when CTest starts.
function(polygpu_add_test_cases program)
  file(GLOB folders RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *)
  list(FILTER folders EXCLUDE REGEX "\\.")
  set(list_names --list-test-names-only)
  if(Catch2_VERSION VERSION_GREATER_EQUAL 3)
    set(list_names --list-tests --verbosity quiet)
  endif()
  set(script "${CMAKE_CURRENT_BINARY_DIR}/${program}-cases.cmake")
  file(GENERATE OUTPUT "${script}" CONTENT "
set(program [[$<TARGET_FILE:${program}>]])
set(judge [[$<TARGET_FILE:judge-skips>]] [[${skip_log}]])
set(folders ${folders})
set(list_names ${list_names})
set(backend ${POLYGPU_BACKEND})
include([[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/AddCases.cmake]])
")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${script}")
  add_dependencies(quick-tests ${program})
endfunction()
