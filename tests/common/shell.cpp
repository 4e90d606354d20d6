#include "shell.hpp"

#include <sys/wait.h>

#include <polygpu/version.hpp>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace test {

Finished run(const std::string& command) {
  std::string variables =
      "POLYGPU_SIM POLYGPU_DEVICES POLYGPU_PARTITIONS POLYGPU_PEER POLYGPU_LOG POLYGPU_TRACE";
  // On real GPUs, these say which ones we may use.
  if (polygpu::backend_name() == "sim")
    variables += " CUDA_VISIBLE_DEVICES HIP_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES";
  return run_on_this_machine("unset " + variables + "; " + command);
}

Finished run_on_this_machine(const std::string& command) {
  const TemporaryFolder folder;
  const std::string line =
      "(" + command + ") >" + quoted_for_shell(folder / "out") + " 2>" + quoted_for_shell(folder / "err");
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, folder.read("out"), folder.read("err")};
}

std::string quoted_for_shell(const std::string& text) {
  std::string safe = "'";
  for (const char letter : text) safe += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return safe + "'";
}

std::string program(const std::string& name) {
  return quoted_for_shell(std::filesystem::canonical("/proc/self/exe").parent_path() / name);
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "polygpu test XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryFolder::write(const std::string& name, const std::string& content) const {
  std::ofstream(path_ / name, std::ios::binary) << content;
  return path_ / name;
}

std::string TemporaryFolder::read(const std::string& name) const {
  std::ostringstream content;
  content << std::ifstream(path_ / name, std::ios::binary).rdbuf();
  return content.str();
}

std::ptrdiff_t TemporaryFolder::entries() const {
  return std::distance(std::filesystem::directory_iterator(path_), {});
}

}  // namespace test
