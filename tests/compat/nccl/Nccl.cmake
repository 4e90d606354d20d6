get_target_property(porting_definitions polygpu::porting INTERFACE_COMPILE_DEFINITIONS)
if(NOT POLYGPU_PORT_HAS_COLLECTIVES IN_LIST porting_definitions)
  polygpu_add_skipped_test(compat/ported-nccl "the toolkit lacks NCCL or RCCL")
  return()
endif()
add_library_test(ported-nccl nccl/main.cpp nccl/mistakes.cpp nccl/rccl.cpp)
polygpu_add_test(compat/ported-nccl KERNELS sh "${CMAKE_CURRENT_SOURCE_DIR}/compare_output.sh" $<TARGET_FILE:ported-nccl>
  "${CMAKE_CURRENT_LIST_DIR}/expected.txt" ${machines} devices=3,schedule=random,peer=none)
add_reports_test(ported-nccl nccl/reports.txt)
