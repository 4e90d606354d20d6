// What the rewriter and the compiler drivers need of the operating system: to run a compiler, and its files.
#pragma once

#include <string>
#include <vector>

namespace polygpu::os {

/// A program and its arguments, or some of them. No shell reads it.
using Command = std::vector<std::string>;

Command& operator+=(Command& command, const Command& more);
Command operator+(Command command, const Command& more);

/// Returns the exit status, and appends what is printed to the file `log` if one is named. It throws if the
/// command cannot be run.
int run(Command command, const std::string& log = "");

/// It is empty if it cannot be read.
std::string read_file(const std::string& path);
void write_file(const std::string& path, const std::string& text);

/// Owns a temporary folder, which it removes with all that is in it.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string operator/(const std::string& name) const { return folder_ + '/' + name; }

 private:
  std::string folder_;
};

}  // namespace polygpu::os
