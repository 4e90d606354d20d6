#include "other_process.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <system_error>

namespace bench {
namespace {

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& string) { return string.data(); });
  return pointers;
}

std::vector<std::string> environment_with(std::vector<std::string> variables) {
  for (char* const* inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string_view entry = *inherited;
    const auto has_its_name = [&](const std::string& given) {
      return given.starts_with(entry.substr(0, entry.find('=') + 1));
    };
    if (std::ranges::none_of(variables, has_its_name)) variables.emplace_back(entry);
  }
  return variables;
}

}  // namespace

Json run_in_other_process(const std::vector<std::string>& variables, std::vector<std::string> arguments) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> output(std::tmpfile(), std::fclose);
  if (!output) throw std::system_error(errno, std::generic_category(), "cannot make a temporary file");
  arguments.insert(arguments.begin(), {"polygpu-bench", "--json"});
  std::vector<std::string> environment = environment_with(variables);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(output.get()), STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, "/proc/self/exe", &actions, nullptr,
                                null_terminated(arguments).data(), null_terminated(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start another process");

  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0 || std::fseek(output.get(), 0, SEEK_SET) != 0) {
    throw std::runtime_error("the process that ran it failed");
  }
  return Json::parse(output.get());
}

}  // namespace bench
