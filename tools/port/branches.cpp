#include "branches.hpp"

#include <vector>

#include "conditions.hpp"
#include "gaps.hpp"

namespace port {
namespace {

using namespace polygpu::source;

/// Ordered, so that `and` is the lesser of two, and `or` the greater.
enum class Truth : std::uint8_t { no, maybe, yes };

Truth truth_of(Value value) {
  if (!value) return Truth::maybe;
  return *value != 0 ? Truth::yes : Truth::no;
}

Truth opposite_of(Truth truth) {
  if (truth == Truth::maybe) return truth;
  return truth == Truth::yes ? Truth::no : Truth::yes;
}

/// One of the ways in which a file is preprocessed.
struct Pass {
  Targets target;
  bool is_for_device;
  bool is_default;  ///< Macros that the project never sets are undefined, and the architecture is the usual
                    ///< one.
};

constexpr Macro defined_somehow{true};

Macro architecture_in(const Pass& pass) {
  if (!pass.is_for_device) return undefined_macro;
  // The simulator turns to 700 if a file does not build for 900.
  if (pass.target == hip || (pass.target == sim && pass.is_default)) return {true, 700};
  return defined_somehow;
}

/// docs/porting.md has the table.
std::optional<Macro> predefined(const Token& name, const Pass& pass, bool is_cuda_file) {
  const auto unless_on_nvidia = [&](std::int64_t ours) {
    return pass.target == cuda ? defined_somehow : Macro{true, ours};
  };
  if (is_any_of(name, {"WIN32", "WIN64", "_WIN32", "_WIN64", "_MSC_VER", "__ANDROID__", "__APPLE__",
                       "__CYGWIN__", "__MINGW32__", "__QNX__"}))
    return undefined_macro;
  if (is_any_of(name, {"__linux__", "__unix__", "__GNUC__", "__cplusplus", "__has_include"}))
    return defined_somehow;
  if (is_any_of(name, {"__CUDACC__", "__NVCC__"}) && is_cuda_file) return Macro{true, 1};
  if (name == "__CUDA_ARCH__") return architecture_in(pass);
  if (name == "__HIP_DEVICE_COMPILE__" && !pass.is_for_device) return undefined_macro;
  if (is_any_of(name, {"CUDART_VERSION", "CUDA_VERSION"})) return unless_on_nvidia(12000);
  if (name == "__CUDACC_VER_MAJOR__") return unless_on_nvidia(12);
  if (name == "__CUDACC_VER_MINOR__") return unless_on_nvidia(0);
  if (name == "__HIP_PLATFORM_NVIDIA__" && pass.target == hip) return undefined_macro;
  if (name == "__HIP_PLATFORM_AMD__") return pass.target == hip ? Macro{true, 1} : undefined_macro;
  if (pass.target != hip && (name.text.starts_with("__gfx") || name.text.starts_with("__AMDGCN")))
    return undefined_macro;
  return std::nullopt;
}

bool may_come_from_a_library(std::string_view name) {
  return name.starts_with('_') || name.starts_with("CU") || name.starts_with("HIP") ||
         name.starts_with("NCCL") || name.starts_with("THRUST");
}

/// Follows the directives of one file, in one pass.
class Preprocessor {
 public:
  Preprocessor(const Pass& pass, bool is_cuda_file, const Project& project)
      : pass_(pass), is_cuda_file_(is_cuda_file), project_(project) {}

  [[nodiscard]] Truth is_building() const { return open_.empty() ? Truth::yes : open_.back().is_building; }

  void follow(const Code& directive, bool is_include_guard) {
    const Token& keyword = directive[1];
    if (is_any_of(keyword, {"if", "ifdef", "ifndef"})) {
      open_.push_back({.is_still_open = is_building()});
      enter_branch(is_include_guard ? Truth::yes : condition_of(directive));
    } else if (is_any_of(keyword, {"elif", "else"}) && !open_.empty()) {
      enter_branch(keyword == "else" ? Truth::yes : condition_of(directive));
    } else if (keyword == "endif" && !open_.empty()) {
      open_.pop_back();
    } else if (is_any_of(keyword, {"define", "undef"}) && is_building() != Truth::no) {
      const Macro macro = keyword == "undef" ? undefined_macro : Macro{true, value_of(directive, 3, macros_)};
      own_macros_[directive[2].text] = is_building() == Truth::yes ? macro : Macro{};
    }
  }

 private:
  struct Conditional {
    Truth is_still_open;  ///< Whether it is reached, and no branch of it has been taken.
    Truth is_building = Truth::no;
  };

  void enter_branch(Truth condition) {
    Conditional& innermost = open_.back();
    innermost.is_building = std::min(innermost.is_still_open, condition);
    innermost.is_still_open = std::min(innermost.is_still_open, opposite_of(condition));
  }

  [[nodiscard]] Truth condition_of(const Code& directive) const {
    if (is_any_of(directive[1], {"if", "elif"})) return truth_of(value_of(directive, 2, macros_));
    const Truth is_defined = truth_of(find(directive[2].text).is_defined);
    return directive[1] == "ifdef" ? is_defined : opposite_of(is_defined);
  }

  [[nodiscard]] Macro find(std::string_view name) const {
    if (const auto own = own_macros_.find(name); own != own_macros_.end()) return own->second;
    if (const auto given = predefined({.text = name}, pass_, is_cuda_file_)) return *given;
    const bool may_be_set = !pass_.is_default || may_come_from_a_library(name) || project_.may_define(name);
    return may_be_set ? Macro{} : undefined_macro;
  }

  [[nodiscard]] std::optional<bool> has_include(std::string_view header) const {
    const auto gap = gap_of_header(header);
    if (gap && (gap->targets & pass_.target) != none) return false;
    return std::nullopt;
  }

  Pass pass_;
  bool is_cuda_file_;
  const Project& project_;
  Macros macros_{[this](std::string_view name) { return find(name); },
                 [this](std::string_view header) { return has_include(header); }};
  std::map<std::string_view, Macro> own_macros_;
  std::vector<Conditional> open_;
};

/// Also a default, such as `#ifndef TILE` before `#define TILE 16`, if the build leaves it alone.
bool is_include_guard(const Code& directive, const Code& next, const Project& project) {
  const Token& name = next[2];
  const bool asks_for_it = directive.reads(1, {"ifndef", name.text}) ||
                           directive.reads(1, {"if", "!", "defined", "(", name.text, ")"});
  return next[1] == "define" && asks_for_it && !project.build_words.contains(name.text);
}

}  // namespace

Branches::Branches(const Code& code, std::string_view path, const Project& project) {
  std::vector<Code> directives;
  for (const auto& tokens : code.directives()) directives.emplace_back(code.text(), tokens);
  const bool is_cuda_file = path.ends_with(".cu") || path.ends_with(".cuh");

  const auto add_pass = [&](const Pass& pass) {
    Preprocessor preprocessor(pass, is_cuda_file, project);
    for (std::size_t i = 0; i < directives.size(); ++i) {
      const Code& directive = directives[i];
      preprocessor.follow(
          directive, i + 1 < directives.size() && is_include_guard(directive, directives[i + 1], project));
      if (!is_any_of(directive[1], {"if", "ifdef", "ifndef", "elif", "else", "endif"})) continue;
      Reach& reach = by_first_line_[directive[0].line + 1];
      if (pass.is_default && preprocessor.is_building() == Truth::yes)
        reach.by_default = reach.by_default | pass.target;
      if (preprocessor.is_building() != Truth::no) reach.at_most = reach.at_most | pass.target;
    }
  };
  by_first_line_[0] = {all, all};
  for (const auto& [target, name] : target_names) {
    for (const bool is_for_device : {false, true}) {
      for (const bool is_default : {false, true}) add_pass({target, is_for_device, is_default});
    }
  }
}

void Branches::narrow_to(Reach of_file) {
  for (auto& [line, reach] : by_first_line_) reach = reach & of_file;
}

std::size_t Branches::start_of_stretch(std::size_t line) const {
  return std::prev(by_first_line_.upper_bound(line))->first;
}

Reach Branches::reach_of(std::size_t line) const { return by_first_line_.at(start_of_stretch(line)); }

}  // namespace port
