# What comes to a verdict from plain values. The tests link it too, to judge machines that cannot be simulated.
add_library(gpu-info_judging STATIC)
polygpu_give_program_sources(gpu-info_judging
  check/finding.cpp
  check/judge_bus.cpp
  check/judge_card.cpp
  check/judge_nodes.cpp
  check/judge_speeds.cpp
  check/node.cpp
  status.cpp
  terminal.cpp)

polygpu_add_launch_code(gpu-info_job job)
polygpu_add_program_for_ranks(gpu-info gpu-info_job
  bandwidth.cpp
  check/command.cpp
  check/junit.cpp
  check/long_test.cpp
  check/memory_test.cpp
  check/occupancy.cpp
  check/report.cpp
  check/specification.cpp
  check/speed_probe.cpp
  check/stress_test.cpp
  check/survey.cpp
  collectives/command.cpp
  collectives/odd_rank.cpp
  collectives/timing.cpp
  list.cpp
  main.cpp
  processes.cpp
  topology.cpp
  trace.cpp
  watch/command.cpp
  watch/prometheus.cpp
  watch/screen.cpp)
target_link_libraries(gpu-info_code PUBLIC gpu-info_judging)
# The JSON library is slow to optimize, and only these two go through much data.
target_compile_options(gpu-info_code PRIVATE -O0)
target_compile_options(gpu-info_judging PRIVATE -O0)
set_source_files_properties(check/stress_test.cpp collectives/timing.cpp PROPERTIES COMPILE_OPTIONS -O2)
