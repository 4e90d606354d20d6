#include "skips.hpp"

#include <fnmatch.h>
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <sstream>
#include <stdexcept>

#include "this_build.hpp"

namespace test {
namespace {

using Facts = std::map<std::string, bool>;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool exists(const char* path) { return access(path, F_OK) == 0; }

/// None of these asks polygpu, so that a library which fails to find the GPU cannot excuse its own tests.
Facts facts_of_this_run() {
  Facts facts;
  for (const char* preset : {"sim", "check", "asan", "tsan", "cuda", "hip", "hip-nvidia"})
    facts[preset] = this_build::preset == preset;
  const bool is_simulator = !facts["cuda"] && !facts["hip"] && !facts["hip-nvidia"];
  // WSL has /dev/dxg for both vendors.
  const bool has_driver = exists(facts["hip"] ? "/dev/kfd" : "/dev/nvidiactl") || exists("/dev/dxg");
  const bool is_divided = !variable("POLYGPU_PARTITIONS").empty() && variable("POLYGPU_PARTITIONS") != "1";
  const bool simulates_one = ("," + variable("POLYGPU_SIM") + ",").find(",devices=1,") != std::string::npos;

  facts["simulator"] = is_simulator;
  facts["no-gpu"] = !is_simulator && !has_driver && !is_on_stand_in();
  facts["stand-in"] = is_on_stand_in();
  facts["one-device"] = !is_divided && (!is_simulator || simulates_one) && !is_on_stand_in();
  facts["all-installed"] = variable("POLYGPU_TEST_ALL_INSTALLED") == "1";
  facts["carried"] = !exists(this_build::source_folder);
  facts["clang"] = this_build::compiler.ends_with("Clang");
  facts["root"] = geteuid() == 0;
  return facts;
}

bool all_hold(const std::string& conditions, const Facts& facts) {
  bool holds = true;
  std::istringstream words(conditions);
  for (std::string word; words >> word;) {
    const bool is_denied = word.starts_with('!');
    const auto fact = facts.find(word.substr(is_denied ? 1 : 0));
    if (fact == facts.end()) throw std::runtime_error("expected_skips.txt: there is no fact '" + word + "'");
    holds = holds && fact->second != is_denied;
  }
  return holds;
}

/// The patterns of the table's lines that hold.
std::vector<std::string> expected_patterns(const Facts& facts) {
  constexpr std::string_view separator = " | ";
  std::vector<std::string> patterns;
  std::istringstream lines(this_build::expected_skips);
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    const std::size_t middle = line.find(separator);
    if (middle == std::string::npos)
      throw std::runtime_error("expected_skips.txt: '" + line + "' is not FACTS | TEST: REASON");
    if (all_hold(line.substr(0, middle), facts)) patterns.push_back(line.substr(middle + separator.size()));
  }
  return patterns;
}

}  // namespace

bool is_on_stand_in() { return variable("POLYGPU_TEST_STAND_IN") == "1"; }

std::vector<std::string> skips_in(const std::string& output) {
  std::vector<std::string> skips;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(skip_prefix)) skips.push_back(line.substr(skip_prefix.size()));
  }
  return skips;
}

std::optional<std::string> objection_to_skip(const std::string& skip) {
  const Facts facts = facts_of_this_run();
  for (const std::string& pattern : expected_patterns(facts)) {
    if (fnmatch(pattern.c_str(), skip.c_str(), 0) == 0) return std::nullopt;
  }
  std::string objection = "unexpected skip: " + skip + "\nThe facts of this run are:";
  for (const auto& [name, holds] : facts) {
    if (holds) objection += " " + name;
  }
  return objection + ". Give the test what it needs, or list the skip in tests/expected_skips.txt.";
}

}  // namespace test
