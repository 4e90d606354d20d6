# Each instruction of inline PTX against a record of a GPU's results.
if(NOT TARGET trial-runner)
  polygpu_add_skipped_test(compat/ptx "it needs CUDA 12.8")
  return()
endif()
add_trials(ptx ptx/instructions.cu sh "${CMAKE_CURRENT_LIST_DIR}/compare.sh" "${CMAKE_CURRENT_LIST_DIR}/gpu_record.txt" ${POLYGPU_BACKEND})
