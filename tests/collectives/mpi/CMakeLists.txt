if(NOT TARGET polygpu::mpi OR NOT MPIEXEC_EXECUTABLE)
  add_test(NAME mpi COMMAND sh -c "echo 'skipped: mpi: MPI was not found'; exit 77")
  set_tests_properties(mpi PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

add_executable(polygpu-mpi-tests ranks_test.cpp)
target_link_libraries(polygpu-mpi-tests PRIVATE polygpu_test_support polygpu::mpi)
polygpu_enable_warnings(polygpu-mpi-tests)

add_test(NAME mpi COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/launch_test.sh" "${MPIEXEC_EXECUTABLE}" "$<TARGET_FILE_DIR:matmul>")
set_tests_properties(mpi PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 PROCESSORS 2)
