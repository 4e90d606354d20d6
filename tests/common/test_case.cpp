#include "test_case.hpp"

#include <cstdio>
#include <cstdlib>

#include "catch.hpp"
#include "skips.hpp"

namespace test {
namespace {

std::string current_test_name() { return Catch::getResultCapture().getCurrentTestName(); }

/// `skip` is "TEST: REASON". It is judged here too, so that a run by hand is as strict as one under CTest.
void print_and_judge(const std::string& skip) {
  std::puts((std::string(skip_prefix) + skip).c_str());
  // The test may be about to kill its own process.
  std::fflush(stdout);
  const std::optional<std::string> objection = objection_to_skip(skip);
  INFO(objection.value_or(""));
  CHECK_FALSE(objection.has_value());
}

/// A child's skips are its parent's.
Finished passing_on_skips(const Finished& child) {
  for (const std::string& skip : skips_in(child.out)) print_and_judge(skip);
  return child;
}

std::string command_for_child(const std::string& environment) {
  std::string filter;
  for (const char letter : current_test_name()) {
    // These mean something in a Catch2 filter.
    if (std::string_view(",[]\\").find(letter) != std::string_view::npos) filter += '\\';
    filter += letter;
  }
  return "POLYGPU_TEST_CHILD=1 " + environment + " " + program("polygpu-tests") + " " +
         quoted_for_shell(filter);
}

}  // namespace

void report_skip(const std::string& reason) { print_and_judge(current_test_name() + ": " + reason); }

void report_skipped_part(const std::string& part, const std::string& reason) {
  print_and_judge(current_test_name() + " (" + part + "): " + reason);
}

bool is_child() { return std::getenv("POLYGPU_TEST_CHILD") != nullptr; }

std::string run_in_child(const std::string& environment) {
  const Finished child = passing_on_skips(run(command_for_child(environment)));
  INFO(environment << "\n" << child.out << child.err);
  CHECK(child.status == 0);
  // Catch2 says so only if the filter matched, and something was asserted.
  CHECK(child.out.find("All tests passed") != std::string::npos);
  return child.out;
}

void run_in_children(const std::vector<std::string>& environments) {
  for (const std::string& environment : environments) run_in_child(environment);
}

Finished try_in_child_on_this_machine(const std::string& environment) {
  return passing_on_skips(run_on_this_machine(command_for_child(environment)));
}

}  // namespace test
