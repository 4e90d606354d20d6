// Where a test case runs: here, in child processes with other settings, or not at all.
#pragma once

#include <polygpu/device.hpp>
#include <polygpu/version.hpp>

#include <string>
#include <vector>

#include "shell.hpp"
#include "skips.hpp"

/// Ends the test, saying why, unless the condition holds. It fails unless expected_skips.txt has that skip.
#define SKIP_UNLESS(condition, reason) \
  if (const bool is_met = (condition); !is_met) return test::report_skip(reason)

#define NEEDS_DEVICES(count)                                              \
  SKIP_UNLESS(!polygpu::discover().devices.empty(), "it needs a device"); \
  SKIP_UNLESS(polygpu::discover().devices.size() >= (count), "it needs " #count " devices")

/// For a test that looks at what a kernel has done.
#define NEEDS_KERNELS() SKIP_UNLESS(!test::is_on_stand_in(), "it needs a GPU that executes kernels")

#define NEEDS_SIMULATOR() SKIP_UNLESS(polygpu::backend_name() == "sim", "it needs the simulator")

#define NEEDS_REAL_GPU()                                                \
  SKIP_UNLESS(polygpu::backend_name() != "sim", "it needs a real GPU"); \
  NEEDS_DEVICES(1)

/// Runs the rest of the test in a new process for each of the given environments ("A=1 B=2"), in place of
/// this one.
#define IN_ENVIRONMENTS(...) \
  if (!test::is_child()) return test::run_in_children({__VA_ARGS__})

/// The same, for environments that describe a simulated machine.
#define ON_SIMULATED(...) \
  NEEDS_SIMULATOR();      \
  IN_ENVIRONMENTS(__VA_ARGS__)

namespace test {

/// Says that the current test, or the rest of it, does not run. The reason must have no ": " in it.
void report_skip(const std::string& reason);
/// The same for one named part of a test that goes on.
void report_skipped_part(const std::string& part, const std::string& reason);

bool is_child();
/// Runs the current test again in a child process, which must pass, and returns what it printed.
std::string run_in_child(const std::string& environment);
void run_in_children(const std::vector<std::string>& environments);
/// The same on the machine that the tests were given, where the caller judges how the child ended.
Finished try_in_child_on_this_machine(const std::string& environment);

}  // namespace test
