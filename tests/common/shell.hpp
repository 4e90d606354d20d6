// Running programs, and the files that they read and write.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace test {

struct Finished {
  int status;  ///< -1 if a signal ended the shell.
  std::string out;
  std::string err;
};

/// Runs a shell command on the default machine: without the variables that choose and describe devices.
Finished run(const std::string& command);
/// Runs a shell command on whatever machine the tests were given.
Finished run_on_this_machine(const std::string& command);

std::string quoted_for_shell(const std::string& text);
/// The path of a program that was built beside the tests, quoted for the shell.
std::string program(const std::string& name);

/// Owns a new folder, and removes it with all that it holds. Its name has spaces, to catch missing quotes.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] std::string operator/(const std::string& name) const { return path_ / name; }
  [[nodiscard]] std::string write(const std::string& name, const std::string& content) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  [[nodiscard]] std::ptrdiff_t entries() const;

 private:
  std::filesystem::path path_;
};

}  // namespace test
