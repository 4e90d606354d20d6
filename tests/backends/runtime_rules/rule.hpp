// A rule is a few calls of the vendor's runtime, with what each runtime answers to them.
#pragma once

#include <polygpu/backend/runtime.hpp>

#include <span>
#include <string_view>

/// The vendor's spelling of a name.
#define GPU(name) POLYGPU_VENDOR(name)

namespace rules {

/// In place of the notes, where the vendor says that either answer may come.
inline constexpr std::string_view left_open = "left open";

struct Rule {
  std::string_view name;
  /// Runs in a new process, and tells what it sees by note().
  void (*observe)();
  /// The notes, with ", " between them. An empty one is the same as the one before it.
  std::string_view cuda;
  std::string_view rocm_6{};
  std::string_view rocm_7{};
  int devices = 1;
};

std::span<const Rule> argument_rules();
std::span<const Rule> capture_rules();
std::span<const Rule> fault_rules();
std::span<const Rule> everyday_rules();

void note(std::string_view seen);
/// Notes CUDA's name for the result, without its prefix.
void note(GPU(Error_t) result);
/// For a call that only prepares. If it fails, that is noted and the process ends.
void prepare(GPU(Error_t) result);

}  // namespace rules
