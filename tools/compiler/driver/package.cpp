#include "compiler/driver/package.hpp"

#include <filesystem>
#include <sstream>

namespace polygpu::driver {

Package Package::of_this_program() {
  const std::filesystem::path folder =
      std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
  const std::string file = folder / "compilers/settings.txt";
  if (!std::filesystem::exists(file))
    throw std::runtime_error("there is no " + file +
                             "; run this program from where `cmake --install` has put it");
  return {os::read_file(file), folder};
}

Package::Package(std::string_view text, const std::string& folder) {
  constexpr std::string_view placeholder = "{package}";
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos) continue;
    std::string value = line.substr(equals + 1);
    if (const std::size_t at = value.find(placeholder); at != std::string::npos)
      value.replace(at, placeholder.size(), folder);
    values_[line.substr(0, equals)].push_back(value);
  }
  if (one("version") != "1")
    throw std::runtime_error("the package's settings.txt has version " + one("version") +
                             ", but this program reads version 1");
}

Target Package::target() const {
  const std::string platform = one("platform");
  if (platform == "sim") return Target::simulator;
  return platform == "hip" ? Target::amd : Target::nvidia;
}

Command Package::all(const std::string& key) const {
  const auto found = values_.find(key);
  return found != values_.end() ? found->second : Command{};
}

std::string Package::one(const std::string& key) const {
  const Command values = all(key);
  if (values.size() != 1)
    throw std::runtime_error("the package's settings.txt must have one line for '" + key +
                             "'; install polygpu again");
  return values.front();
}

}  // namespace polygpu::driver
