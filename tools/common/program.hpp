// What every program here has in common: --help, --version, --json and --gpu-devices, and the exit statuses
// 0, 1 (it failed) and 2 (bad usage). CLI11 stays behind this header, out of the way of device compilers.
#pragma once

#include <polygpu/device_group.hpp>
#include <polygpu/scheduler.hpp>

#include <cstddef>
#include <cstdio>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>
#include <vector>

struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A line of a short report.
struct Figure {
  template <class Value>
  Figure(std::string its_name, Value its_value) : name(std::move(its_name)), value(std::move(its_value)) {}

  std::string name;
  std::variant<bool, std::size_t, double, std::string, std::vector<std::size_t>, std::vector<double>> value;
};

/// Owns a program's command line. The variables that options are bound to stay the caller's, and must last
/// until run() returns. The main thread alone uses it.
class Program {
 public:
  Program(const std::string& name, const std::string& description);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  /// An argument without a name. Several are filled in the order in which they were added.
  void operand(const std::string& placeholder, std::string& value, const std::string& help);
  void flag(const std::string& name, bool& value, const std::string& help);
  void option(const std::string& name, std::string& value, const std::string& help);
  void option(const std::string& name, std::size_t& value, const std::string& help);
  /// Whatever `parse` throws is bad usage.
  void option(const std::string& name, const std::string& placeholder,
              const std::function<void(const std::string&)>& parse, const std::string& help);

  /// An option that takes one of some names, each of which stands for a value.
  template <class T>
  void choice(const std::string& name, T& value, const std::vector<std::pair<std::string, T>>& choices,
              const std::string& help) {
    std::string names;
    for (const auto& choice : choices) names += (names.empty() ? "" : "|") + choice.first;
    const auto parse = [&value, choices, names](const std::string& given) {
      for (const auto& choice : choices) {
        if (choice.first == given) {
          value = choice.second;
          return;
        }
      }
      throw UsageError("'" + given + "' is not one of " + names);
    };
    option(name, names, parse, help);
  }

  /// --gpu-scheduling-policy
  void scheduling_option(polygpu::SchedulingPolicy& policy);

  /// Parses the command line, calls `work`, reports what it throws, and returns the exit status.
  int run(int argc, char** argv, const std::function<int()>& work);

  /// Prints a line for each, or with --json an object.
  void report(const std::vector<Figure>& figures, std::FILE* to = stdout) const;

  [[nodiscard]] bool was_given(const std::string& name) const;
  [[nodiscard]] bool wants_json() const;
  /// What --gpu-devices said.
  [[nodiscard]] const std::string& device_list() const;
  /// The devices of --gpu-devices, or else of POLYGPU_DEVICES, or else all. None is started.
  [[nodiscard]] std::vector<polygpu::Device> chosen_devices() const;
  [[nodiscard]] polygpu::DeviceGroup group() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Numbers separated by commas.
std::vector<double> parse_numbers(const std::string& list);

std::vector<std::size_t> tasks_per_device(const polygpu::Scheduler& scheduler);
