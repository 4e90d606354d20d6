include_directories(.)

polygpu_add_launch_code(gpu-info_job job)
polygpu_add_program_for_ranks(gpu-info gpu-info_job
  bandwidth.cpp
  check/command.cpp
  check/finding.cpp
  check/judge_bus.cpp
  check/judge_card.cpp
  check/judge_nodes.cpp
  check/judge_speeds.cpp
  check/junit.cpp
  check/long_test.cpp
  check/memory_test.cpp
  check/node.cpp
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
  status.cpp
  terminal.cpp
  topology.cpp
  trace.cpp
  watch/command.cpp
  watch/prometheus.cpp
  watch/screen.cpp)
# The JSON library is slow to optimize, and only these two go through much data.
target_compile_options(gpu-info_code PRIVATE -O0)
set_source_files_properties(check/stress_test.cpp collectives/timing.cpp PROPERTIES COMPILE_OPTIONS -O2)
