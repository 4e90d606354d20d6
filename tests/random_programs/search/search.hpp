// Runs many programs in child processes, and reports those that fail.
#pragma once

#include <polygpu/device.hpp>

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace random_programs {

struct SearchOptions {
  std::size_t first_seed = 1;
  std::size_t count = 200;
  std::size_t jobs = 8;  ///< More than the cores, since programs with a dead link mostly sleep.
  std::size_t hang_seconds = 30;
  std::size_t shrink_seconds = 60;
  bool keeps_going = false;
  bool shows_programs = false;
  bool uses_given_machine = false;
  /// The devices that programs may use. It is called in children only.
  std::function<std::vector<polygpu::Device>()> devices{};
  /// What a command must begin with to replay a seed.
  std::string command{};
};

struct Summary {
  std::size_t passed = 0;
  std::size_t failed = 0;
  std::size_t comparisons = 0;
  /// How many programs had each fault, and how many of those met each kind of error.
  std::map<std::string, std::size_t> programs_with;
};

/// The number of devices that children will find.
std::size_t count_given_devices(const SearchOptions& options);
Summary search_simulated_machines(const SearchOptions& options);
Summary search_given_machine(const SearchOptions& options, std::size_t devices);

}  // namespace random_programs
