# A folder for each release, with a user's code that must keep working. Those folders are never edited.
add_subdirectory(2f5de18)
set(release "${CMAKE_CURRENT_SOURCE_DIR}/2f5de18")

foreach(target IN ITEMS release-2f5de18 release-2f5de18-host release-2f5de18-mpi)
  if(TARGET ${target})
    polygpu_enable_warnings(${target})
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  endif()
endforeach()
target_link_libraries(release-2f5de18 PRIVATE polygpu_test_suppressions)
target_compile_options(release-2f5de18-host PRIVATE "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-pedantic-errors>")
set_target_properties(release-2f5de18-host PROPERTIES UNITY_BUILD ${POLYGPU_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)

polygpu_add_test(releases/2f5de18-is-unchanged bash "${CMAKE_CURRENT_SOURCE_DIR}/unchanged_test.sh" "${release}")
polygpu_add_test(releases/2f5de18-build-names
  "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DBUILD=${CMAKE_BINARY_DIR}" -P "${release}/build_names.cmake")

polygpu_add_test(releases/2f5de18-api SLOW KERNELS $<TARGET_FILE:release-2f5de18> "${release}/stored/timeline.json")
polygpu_add_test(releases/2f5de18-api-on-partitions SLOW KERNELS env POLYGPU_PARTITIONS=4 POLYGPU_SIM=devices=1,memory=2GiB
  $<TARGET_FILE:release-2f5de18> "${release}/stored/timeline.json")

foreach(part IN ITEMS without-a-device on-a-device simulated-machines)
  set(needs "")
  if(part STREQUAL "on-a-device")
    set(needs KERNELS)
  endif()
  polygpu_add_test(releases/2f5de18-programs-${part} SLOW ${needs}
    sh "${with_python}" "${release}/programs.py" $<TARGET_FILE_DIR:gpu-info> ${part})
endforeach()

if(TARGET release-2f5de18-mpi AND MPIEXEC_EXECUTABLE)
  polygpu_add_test(releases/2f5de18-mpi SLOW
    bash "${CMAKE_CURRENT_SOURCE_DIR}/mpi_test.sh" "${MPIEXEC_EXECUTABLE}" $<TARGET_FILE:release-2f5de18-mpi>)
else()
  polygpu_add_skipped_test(releases/2f5de18-mpi "it needs MPI")
endif()
