add_library(checker-cases STATIC)
polygpu_add_sources(checker-cases
  api_cases.cpp flag_cases.cu kernel_cases.cu ptx_cases.cu runtime_cases.cu thread_cases.cu uninitialized_cases.cu)
polygpu_enable_warnings(checker-cases)
target_compile_options(checker-cases PRIVATE -O1)
find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_FOUND AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  target_link_libraries(checker-cases PRIVATE OpenMP::OpenMP_CXX)
endif()

add_executable(missing-wait)
polygpu_add_sources(missing-wait missing_wait.cu)

add_executable(unoptimized-transform)
polygpu_add_sources(unoptimized-transform unoptimized_transform.cpp)
target_compile_options(unoptimized-transform PRIVATE -O0)
polygpu_add_test(backends/checker-sees-an-unoptimized-transform $<TARGET_FILE:unoptimized-transform>)

add_library(checked-extension MODULE)
polygpu_add_sources(checked-extension extension.cu)
polygpu_add_test(backends/checker-in-a-python-extension
  sh "${with_python}" "${CMAKE_CURRENT_SOURCE_DIR}/extension_test.py" $<TARGET_FILE:checked-extension>)

add_executable(checker-oracle oracle/generator.cpp oracle/main.cpp oracle/model.cpp)
polygpu_add_sources(checker-oracle oracle/interpreter.cu)
polygpu_enable_warnings(checker-oracle)
target_compile_options(checker-oracle PRIVATE -O1)
polygpu_add_test(backends/checker-agrees-with-an-oracle $<TARGET_FILE:checker-oracle> 3000)

# The sample, with an executor whose products do not wait for their tiles.
set(executor "${PROJECT_SOURCE_DIR}/src/matmul/executor.cpp")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${executor}")
file(READ "${executor}" sound)
string(REPLACE "compute.wait(slot->filled);" "static_cast<void>(slot);" faulty "${sound}")
if(faulty STREQUAL sound)
  message(FATAL_ERROR "The wait to take out of ${executor} has changed")
endif()
file(CONFIGURE OUTPUT faulty_executor.cxx CONTENT "@faulty@" @ONLY)
polygpu_add_program(matmul-without-a-wait "${CMAKE_CURRENT_BINARY_DIR}/faulty_executor.cxx")
target_link_libraries(matmul-without-a-wait PRIVATE matmul_code polygpu_ranks_alone)
target_include_directories(matmul-without-a-wait PRIVATE "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/backends")
target_compile_options(matmul-without-a-wait PRIVATE -O0)

target_sources(polygpu-tests PRIVATE checker_test.cpp)
target_link_libraries(polygpu-tests PRIVATE checker-cases)
add_dependencies(polygpu-tests missing-wait matmul-without-a-wait)
