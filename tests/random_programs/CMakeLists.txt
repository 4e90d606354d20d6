polygpu_add_program(random-programs
  choices.cpp generator.cpp machine.cpp main.cpp model.cpp names.cpp program.cpp
  execution/executor.cpp execution/judge.cpp execution/run_program.cpp execution/verdict.cpp
  operations/arrays.cpp operations/collectives.cpp operations/copies.cpp operations/graphs.cpp operations/launches.cpp
  operations/lifetimes.cpp operations/patterns.cpp operations/products.cpp operations/waits.cpp
  search/child.cpp search/search.cpp search/shrinker.cpp
  DEVICE kernels.cpp)
target_include_directories(random-programs PRIVATE . ../../backends)
target_link_libraries(random-programs PRIVATE polygpu_test_suppressions)
# Only the model's loops and the kernels see much data.
target_compile_options(random-programs PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
set_property(SOURCE kernels.cpp model.cpp APPEND PROPERTY COMPILE_OPTIONS -O2)

set(programs $<TARGET_FILE:random-programs>)
if(POLYGPU_BACKEND STREQUAL "sim")
  set(quick_count 300)
  set(long_count 1500)
  if(POLYGPU_CHECK OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    set(quick_count 60)
    set(long_count 300)
    # A program with large buffers takes seconds there.
    list(APPEND programs --hang-seconds 120)
  endif()
  polygpu_add_test(random_programs/quick ${programs} --count ${quick_count})
  polygpu_add_test(random_programs/long ${programs} --seed 1001 --count ${long_count})
  polygpu_add_test(random_programs/given-machine ${programs} --given-machine --count ${quick_count})
  set_property(TEST random_programs/long random_programs/given-machine APPEND PROPERTY LABELS slow)
else()
  polygpu_add_test(random_programs/given-machine ${programs} --given-machine --count 500)
  polygpu_add_test(random_programs/given-machine-in-partitions
    env POLYGPU_PARTITIONS=4 ${programs} --given-machine --count 500)
endif()
