if(NOT TARGET polygpu::mpi OR NOT MPIEXEC_EXECUTABLE)
  polygpu_add_skipped_test(collectives/mpi "it needs MPI")
  return()
endif()

add_executable(polygpu-mpi-tests ranks_test.cpp)
target_include_directories(polygpu-mpi-tests PRIVATE "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/backends")
target_link_libraries(polygpu-mpi-tests PRIVATE polygpu_test_array_checks polygpu::mpi)
if(POLYGPU_BACKEND STREQUAL "sim")
  polygpu_add_sources(polygpu-mpi-tests ../vendor/simulated_nccl.cpp)
endif()
polygpu_enable_warnings(polygpu-mpi-tests)

polygpu_add_test(collectives/mpi SLOW
  bash "${CMAKE_CURRENT_SOURCE_DIR}/launch_test.sh" "${MPIEXEC_EXECUTABLE}" "$<TARGET_FILE_DIR:matmul>")
set_tests_properties(collectives/mpi PROPERTIES PROCESSORS 2 ENVIRONMENT "${measures_memory}")
