# Compiles each mistake of element_mismatch.cpp, and checks that the compiler gives one short error that says why.
#   cmake -DCOMPILER=<g++ or clang++> -DHEADERS=<polygpu's include folder> -P element_mismatch_test.cmake
cmake_minimum_required(VERSION 3.22)

# With the source lines that they quote, g++ and clang need about ten. A list of overloads takes thirty or more.
set(most_lines 14)

function(expect_short_error mistake sentence)
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -E env LC_ALL=C "${COMPILER}" -std=c++20 -fsyntax-only "-I${HEADERS}" -D${mistake}
            "${CMAKE_CURRENT_LIST_DIR}/element_mismatch.cpp"
    RESULT_VARIABLE status ERROR_VARIABLE output)
  string(REGEX MATCHALL "\n" lines "${output}")
  string(REGEX MATCHALL "error: " errors "${output}")
  list(LENGTH lines line_count)
  list(LENGTH errors error_count)
  string(FIND "${output}" "${sentence}" sentence_at)
  if(status EQUAL 0)
    message(SEND_ERROR "${mistake} compiled")
  elseif(sentence_at EQUAL -1)
    message(SEND_ERROR "${mistake} does not say '${sentence}':\n${output}")
  elseif(NOT error_count EQUAL 1 OR line_count GREATER most_lines)
    message(SEND_ERROR "${mistake} gives ${error_count} errors in ${line_count} lines:\n${output}")
  else()
    message(STATUS "${mistake}: one error in ${line_count} lines")
  endif()
endfunction()

foreach(mistake IN ITEMS COPY_BUFFERS COPY_HOST_RANGE_TO_SPAN COPY_TO_READ_ONLY COPY_MATRICES SCATTER_MATRIX
                         GATHER_MATRIX ADD_TO_BATCH RUN_PIPELINE)
  expect_short_error(${mistake} "The element types must match, and the destination be writable.")
endforeach()
expect_short_error(SCATTER_RANGE "the source must have the array's element type")
expect_short_error(GATHER_RANGE "the destination must be writable and have the array's element type")
