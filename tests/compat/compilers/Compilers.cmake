# polygpu-nvcc and polygpu-hipcc, as they are installed.
function(add_compilers_test name script)
  polygpu_add_test(compat/compilers-${name} SLOW
    bash "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${script}" "${CMAKE_COMMAND}" "${PROJECT_BINARY_DIR}" ${ARGN})
  set_tests_properties(compat/compilers-${name} PROPERTIES
    ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS};LDFLAGS=${CMAKE_CXX_FLAGS}")
endfunction()

add_compilers_test(cuda-project project_test.sh cuda)
add_compilers_test(hip-project project_test.sh hip)
if(CMAKE_HIP_COMPILER OR (POLYGPU_BACKEND STREQUAL "sim" AND NOT POLYGPU_CHECK))
  add_compilers_test(ptx ptx_test.sh ${POLYGPU_BACKEND})
endif()
if(POLYGPU_CHECK)
  add_compilers_test(checker checker_test.sh)
elseif(POLYGPU_BACKEND STREQUAL "sim")
  add_compilers_test(command-line command_line_test.sh)
  if(cccl_packages)
    add_compilers_test(cccl-packages cccl_packages_test.sh)
  else()
    polygpu_add_skipped_test(compat/compilers-cccl-packages "it needs CCCL")
  endif()
endif()
