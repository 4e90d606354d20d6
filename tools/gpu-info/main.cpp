// What is in this machine, how fast it is, and whether it is healthy.
#include <polygpu/units.hpp>
#include <polygpu/version.hpp>

#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "commands.hpp"
#include "common/launcher.hpp"
#include "job.hpp"

namespace {

struct Command {
  std::string_view name;
  const char* description;
  Action (*prepare)(Program&);
  /// Such a command gives a verdict, and under a launcher one for all nodes.
  bool judges = false;
};

constexpr std::array<Command, 7> commands{{
    {"processes", "Lists the processes on each GPU, with their memory.", processes_command},
    {"topology", "Shows how the GPUs are linked, and the route that data takes.", topology_command},
    {"bandwidth", "Measures transfers to, from, within and between the GPUs.", bandwidth_command},
    {"collectives", "Measures all-reduce and its kin, by message size.", collectives_command, true},
    {"check", "Exits with 1 if a GPU or a link is faulty, slow or missing.", check_command, true},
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
  constexpr std::size_t name_columns = 13;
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

void size_option(Program& program, const std::string& name, std::size_t& bytes, const std::string& help) {
  const auto parse = [&bytes](const std::string& size) {
    bytes = pg::parse_bytes(size);
    if (bytes < sizeof(float)) throw UsageError("a transfer needs at least 4 bytes");
  };
  program.option(name, "SIZE", parse, help);
}

bool is_simulated() { return pg::backend_name() == "sim"; }

void mention_simulated_speeds() {
  if (is_simulated())
    std::fputs("The devices are simulated: these are a CPU's speeds, and say nothing about a GPU.\n", stderr);
}

int main(int argc, char** argv) {
  std::vector<char*> arguments(argv, argv + argc);
  const Command* command = take_command(arguments);
  const bool judges = command != nullptr && command->judges;

  // A reader that has seen enough is no failure. A verdict that is cut off must not pass, though.
  if (!judges) std::signal(SIGPIPE, [](int) { _exit(0); });
  Program program("gpu-info", command != nullptr ? command->description : overview());
  bool stays_alone = false;
  if (judges) program.flag("--alone", stays_alone, "Under mpiexec or srun, ignore the other ranks");
  const auto prepare = command != nullptr ? command->prepare : list_command;
  const Action action = prepare(program);
  return program.run(static_cast<int>(arguments.size()), arguments.data(), [&] {
    if (judges && !stays_alone && has_other_ranks()) job::join(argv);
    return action();
  });
}
