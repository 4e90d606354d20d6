// Small programs, each in a wrong and a right form.
#pragma once

#include <polygpu/checker.hpp>

#include <optional>
#include <vector>

namespace test {

enum class Form : bool { wrong, right };

struct Case {
  const char* name;
  /// What the wrong form is reported as; none if there is no such form.
  std::optional<polygpu::checker::Kind> kind;
  void (*run)(Form);
};

std::vector<Case> api_cases();
std::vector<Case> flag_cases();
std::vector<Case> kernel_cases();
/// None, where the compiler has no OpenMP that the checker can follow.
std::vector<Case> openmp_cases();
std::vector<Case> ptx_cases();
std::vector<Case> runtime_cases();
std::vector<Case> thread_cases();
std::vector<Case> uninitialized_cases();

/// Loses device 0 while a kernel runs on it. That kernel then touches memory that the host has freed or
/// reused.
void outlive_the_device();
/// Device 1 reads a copy of what the first kernel of device 0 is to write. True if only device 0 fails.
bool read_the_first_result_on_a_peer();

}  // namespace test
