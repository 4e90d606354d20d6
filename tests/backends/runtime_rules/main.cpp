// Usage: runtime-rules cuda|rocm-6|rocm-7
//
// Checks that the runtime which this was built for answers as the tables say that the named one does. The
// same tables hold for NVIDIA's runtime, for AMD's, and for the simulator as each of them.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <system_error>

#include "rule.hpp"

namespace rules {
namespace {

constexpr unsigned seconds_until_hang = 20;
constexpr std::string_view separator = ", ";

/// In the process of a rule: where its notes go.
int notes_pipe = -1;

/// The notes that `observe` makes in a new process, and how that ended if not well.
std::string notes_of(const std::function<void()>& observe) {
  std::array<int, 2> ends{};
  std::cout.flush();
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "starting a process");
  if (child == 0) {
    // Where core files are allowed, ROCm 7 writes one at a fault, and then aborts as ROCm 6 does.
    const rlimit no_core_file{};
    setrlimit(RLIMIT_CORE, &no_core_file);
    notes_pipe = ends[1];
    alarm(seconds_until_hang);
    observe();
    _exit(0);
  }
  close(ends[1]);
  std::string notes;
  for (char letter = 0; read(ends[0], &letter, 1) == 1;) notes += letter;
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  if (status == 0) return notes.substr(0, notes.size() - separator.size());
  if (!WIFSIGNALED(status)) return notes + "exits with an error";
  return notes + (WTERMSIG(status) == SIGALRM ? "hangs" : "the process dies");
}

// This process never calls the runtime, which would not survive a fork.
int count_devices() {
  return std::stoi(notes_of([] {
    int count = 0;
    note(std::to_string(GPU(GetDeviceCount)(&count) == GPU(Success) ? count : 0));
  }));
}

enum class Runtime : std::uint8_t { cuda, rocm_6, rocm_7 };

std::string_view expected_of(const Rule& rule, Runtime runtime) {
  if (runtime == Runtime::rocm_7 && !rule.rocm_7.empty()) return rule.rocm_7;
  return runtime == Runtime::cuda || rule.rocm_6.empty() ? rule.cuda : rule.rocm_6;
}

bool all_hold(Runtime runtime) {
  const int devices = count_devices();
  if (devices == 0) {
    std::cout << "skipped: the runtime's rules: it needs a device\n";
    return true;
  }
  int broken = 0;
  for (const auto table : {everyday_rules(), argument_rules(), capture_rules(), fault_rules()}) {
    for (const Rule& rule : table) {
      if (expected_of(rule, runtime) == left_open) continue;
      if (devices < rule.devices) {
        std::cout << "skipped: the runtime's rules (" << rule.name << "): it needs 2 devices\n";
        continue;
      }
      const std::string seen = notes_of(rule.observe);
      std::cout << rule.name << ": " << seen << '\n';
      if (seen == expected_of(rule, runtime)) continue;
      std::cout << "  WRONG: the table has " << expected_of(rule, runtime) << '\n';
      ++broken;
    }
  }
  return broken == 0;
}

}  // namespace

void note(std::string_view seen) { dprintf(notes_pipe, "%s", std::string(seen).append(separator).c_str()); }

void note(GPU(Error_t) result) {
  static const std::map<int, std::string_view> names{
#define PG_ERROR(cuda, hip, number, text) {number, #cuda},
#include <polygpu/backend/names.inc>
  };
  constexpr std::string_view prefix = "Error";
  const auto found = names.find(static_cast<int>(result));
  if (found == names.end()) return note(std::to_string(static_cast<int>(result)));
  note(found->second.substr(found->second.starts_with(prefix) ? prefix.size() : 0));
}

void prepare(GPU(Error_t) result) {
  if (result == GPU(Success)) return;
  note("could not prepare");
  note(result);
  _exit(0);
}

}  // namespace rules

int main(int argc, char** argv) try {
  using enum rules::Runtime;
  const std::map<std::string_view, rules::Runtime> runtimes{
      {"cuda", cuda}, {"rocm-6", rocm_6}, {"rocm-7", rocm_7}};
  if (argc != 2 || !runtimes.contains(argv[1])) {
    std::cerr << "usage: runtime-rules cuda|rocm-6|rocm-7\n";
    return 2;
  }
  return rules::all_hold(runtimes.at(argv[1])) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "runtime-rules: " << error.what() << '\n';
  return 1;
}
