# The build compiles what must compile, and the test what must not.
add_library(polygpu_element_mismatch OBJECT element_mismatch.cpp)
target_link_libraries(polygpu_element_mismatch PRIVATE polygpu::polygpu)
polygpu_enable_warnings(polygpu_element_mismatch)
polygpu_add_test(runtime/element-mismatch SLOW
  "${CMAKE_COMMAND}" "-DCOMPILER=${CMAKE_CXX_COMPILER}" "-DHEADERS=${PROJECT_SOURCE_DIR}/include"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/element_mismatch_test.cmake")
