// Usage: judge-skips LOG COMMAND...
//
// Runs a test for CTest. If the test fails, or skips what it should not, so does this. After expected skips
// it adds them to LOG, and exits with the status that CTest shows as "Skipped".
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <stdexcept>

#include "skips.hpp"

namespace {

constexpr int skipped_status = 77;
/// A shell's status for a program that a signal ended is this plus the signal's number.
constexpr int signalled_status = 128;

struct Outcome {
  int status = 0;
  std::string output;
};

/// Passes the output on as it comes, so that CTest has it even if the test hangs.
Outcome run_and_echo(char** command) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::runtime_error("cannot make a pipe");
  const auto [read_end, write_end] = ends;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&actions, write_end, stream);
  pid_t child = 0;
  const int error = posix_spawnp(&child, command[0], &actions, nullptr, command, environ);
  posix_spawn_file_actions_destroy(&actions);
  close(write_end);
  if (error != 0)
    throw std::runtime_error("cannot run " + std::string(command[0]) + ": " + std::strerror(error));

  Outcome outcome;
  std::array<char, BUFSIZ> chunk{};
  for (ssize_t size = 0; (size = read(read_end, chunk.data(), chunk.size())) > 0;) {
    outcome.output.append(chunk.data(), static_cast<std::size_t>(size));
    std::fwrite(chunk.data(), 1, static_cast<std::size_t>(size), stdout);
    std::fflush(stdout);
  }
  int status = 0;
  if (waitpid(child, &status, 0) != child) throw std::runtime_error("lost track of the test");
  if (WIFSIGNALED(status)) std::printf("The test was ended by a signal: %s\n", strsignal(WTERMSIG(status)));
  outcome.status = WIFSIGNALED(status) ? signalled_status + WTERMSIG(status) : WEXITSTATUS(status);
  return outcome;
}

int judge(const Outcome& outcome, const char* log) {
  if (outcome.status != 0 && outcome.status != skipped_status) return outcome.status;
  const std::vector<std::string> skips = test::skips_in(outcome.output);
  if (skips.empty() && outcome.status == 0) return 0;
  if (skips.empty())
    throw std::runtime_error("the test exited with 77, but printed no 'skipped: TEST: REASON'");
  for (const std::string& skip : skips) {
    if (const auto objection = test::objection_to_skip(skip)) throw std::runtime_error(*objection);
  }
  // One write for each line keeps those of parallel tests apart.
  for (const std::string& skip : skips) std::ofstream(log, std::ios::app) << skip + '\n';
  return skipped_status;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 3) throw std::runtime_error("Usage: judge-skips LOG COMMAND...");
    return judge(run_and_echo(argv + 2), argv[1]);
  } catch (const std::runtime_error& error) {
    std::printf("%s\n", error.what());
    return 1;
  }
}
