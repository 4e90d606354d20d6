target_compile_definitions(polygpu-tests PRIVATE "POLYGPU_SAVED_NODE=\"${CMAKE_CURRENT_SOURCE_DIR}/node-1.json\"")

if(CMAKE_CUDA_COMPILER)
  polygpu_add_test(tools/gpu-info-against-nvidia-smi SLOW
    sh "${with_python}" "${CMAKE_CURRENT_SOURCE_DIR}/nvidia_smi_test.py" $<TARGET_FILE:gpu-info>)
endif()
if(TARGET gpu-info-mpi AND MPIEXEC_EXECUTABLE)
  polygpu_add_test(tools/gpu-info-mpi SLOW
    bash "${CMAKE_CURRENT_SOURCE_DIR}/nodes_test.sh" "${MPIEXEC_EXECUTABLE}" "$<TARGET_FILE_DIR:gpu-info>")
  set_tests_properties(tools/gpu-info-mpi PROPERTIES PROCESSORS 2)
else()
  polygpu_add_skipped_test(tools/gpu-info-mpi "it needs MPI")
endif()
