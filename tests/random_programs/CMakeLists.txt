polygpu_add_program(random-programs
  choices.cpp generator.cpp machine.cpp main.cpp model.cpp names.cpp program.cpp
  execution/executor.cpp execution/judge.cpp execution/run_program.cpp execution/verdict.cpp
  operations/algorithms.cpp operations/arrays.cpp operations/collectives.cpp operations/copies.cpp operations/fields.cpp
  operations/graphs.cpp operations/launches.cpp
  operations/lifetimes.cpp operations/patterns.cpp operations/products.cpp operations/waits.cpp
  search/child.cpp search/search.cpp search/shrinker.cpp
  DEVICE kernels.cpp)
target_include_directories(random-programs PRIVATE . ../../backends)
target_link_libraries(random-programs PRIVATE polygpu_test_algorithms polygpu_test_suppressions)
# Only the model's loops and the kernels see much data.
target_compile_options(random-programs PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
set_property(SOURCE kernels.cpp model.cpp APPEND PROPERTY COMPILE_OPTIONS -O2)

set(programs $<TARGET_FILE:random-programs>)
if(POLYGPU_BACKEND STREQUAL "sim")
  set(count 1500)
  set(count_on_given_machine 300)
  if(POLYGPU_CHECK OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    set(count 300)
    set(count_on_given_machine 60)
    # A program with large buffers takes seconds there.
    list(APPEND programs --hang-seconds 120)
  endif()
  polygpu_add_test(random_programs/random-machines SLOW ${programs} --count ${count})
  polygpu_add_test(random_programs/given-machine SLOW ${programs} --given-machine --count ${count_on_given_machine})
else()
  polygpu_add_test(random_programs/given-machine SLOW KERNELS ${programs} --given-machine --count 500)
  polygpu_add_test(random_programs/given-machine-in-partitions SLOW KERNELS
    env POLYGPU_PARTITIONS=4 ${programs} --given-machine --count 500)
endif()
