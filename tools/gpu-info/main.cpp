// What is in this machine, how fast it is, and whether it is healthy.
#include <polygpu/version.hpp>

#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "commands.hpp"

namespace {

struct Command {
  std::string_view name;
  const char* description;
  Action (*prepare)(Program&);
};

constexpr std::array<Command, 5> commands{{
    {"topology", "Shows how the GPUs are linked, and the route that data takes.", topology_command},
    {"bandwidth", "Measures transfers to, from, within and between the GPUs.", bandwidth_command},
    {"check", "Tries each GPU and link, and exits with 1 if one is faulty.", check_command},
    {"watch", "Follows utilisation, memory, temperature and power.", watch_command},
    {"trace", "Sums up a timeline that POLYGPU_TRACE wrote.", trace_command},
}};

/// Finds the first argument that names a command, and removes it. Null if there is none.
const Command* take_command(std::vector<char*>& arguments) {
  for (auto argument = arguments.begin() + 1; argument != arguments.end(); ++argument) {
    for (const Command& command : commands) {
      if (command.name != *argument) continue;
      arguments.erase(argument);
      return &command;
    }
  }
  return nullptr;
}

std::string overview() {
  constexpr std::size_t name_columns = 11;
  std::string text = "Lists the GPUs. Each of its commands has a --help of its own:\n";
  for (const Command& command : commands)
    text += "\n  " + std::string(command.name).append(name_columns - command.name.size(), ' ') +
            command.description;
  return text + '\n';
}

}  // namespace

Json new_report() { return {{"version", 1}, {"backend", pg::backend_name()}}; }

std::vector<pg::Device> require_devices(const Program& program, Json on_failure) {
  std::vector<pg::Device> devices = program.chosen_devices();
  if (!devices.empty()) return devices;
  on_failure["error"] = pg::discover().problem;
  if (program.wants_json()) print_json(on_failure);
  throw std::runtime_error("no GPU: " + pg::discover().problem);
}

void seconds_option(Program& program, const std::string& name, std::chrono::nanoseconds& value,
                    const std::string& help) {
  const auto parse = [&value](const std::string& text) {
    const std::vector<double> seconds = parse_numbers(text);
    constexpr double one_millisecond = 0.001;
    constexpr double one_day = 86400;
    const bool is_valid = seconds.size() == 1 && seconds[0] >= one_millisecond && seconds[0] <= one_day;
    if (!is_valid) throw UsageError("'" + text + "' is not a number of seconds from 0.001 to 86400");
    value = std::chrono::round<std::chrono::nanoseconds>(std::chrono::duration<double>(seconds[0]));
  };
  program.option(name, "SECONDS", parse, help);
}

int main(int argc, char** argv) {
  std::vector<char*> arguments(argv, argv + argc);
  const Command* command = take_command(arguments);

  // A reader that has seen enough is no failure. A check that is cut off must not pass, though.
  if (command == nullptr || command->prepare != check_command) std::signal(SIGPIPE, [](int) { _exit(0); });
  Program program("gpu-info", command != nullptr ? command->description : overview());
  const auto prepare = command != nullptr ? command->prepare : list_command;
  const Action action = prepare(program);
  return program.run(static_cast<int>(arguments.size()), arguments.data(), action);
}
