#include "gaps.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <sstream>
#include <vector>

#include "compiler/source/code.hpp"
#include "names.hpp"

namespace port {
namespace {

using polygpu::source::has_any_of;
using Strings = std::initializer_list<std::string_view>;

bool starts_with_any_of(std::string_view text, Strings prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

/// Whether the word is a prefix and then a capitalized name, as cudaMalloc is for "cuda".
bool has_vendor_prefix(std::string_view word, Strings prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) {
    return word.size() > prefix.size() + 1 && word.starts_with(prefix) &&
           std::isupper(static_cast<unsigned char>(word[prefix.size()])) != 0;
  });
}

/// One group of missing_names.toml. Its members are the keys there.
class Group {
 public:
  Group& reason(std::string_view sentences) {
    reason_ = sentences;
    return *this;
  }

  Group& headers(Strings patterns) {
    const auto is_hips = [](std::string_view header) {
      return starts_with_any_of(header, {"hip", "rccl", "roc"});
    };
    is_of_cuda_ = !std::ranges::all_of(patterns, is_hips);
    is_of_hip_ = std::ranges::any_of(patterns, is_hips);
    return *this;
  }

  Group& platforms(Strings lacking) {
    for (const auto& [target, name] : target_names) {
      if (std::ranges::count(lacking, name) != 0) platforms_ = platforms_ | target;
    }
    return *this;
  }

  Group& names(const char* patterns) {
    std::istringstream list(patterns);
    for (std::string pattern; list >> pattern;) patterns_.push_back(pattern);
    return *this;
  }

  [[nodiscard]] std::optional<Gap> gap_of(const std::string& name) const {
    // A lone star says nothing of which names are that header's.
    const auto matches = [&](const std::string& pattern) {
      return pattern != "*" && fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
    };
    if (std::ranges::none_of(patterns_, matches)) return std::nullopt;
    if (platforms_ != none) return Gap{platforms_, reason_};
    const bool is_hips = is_of_hip_ && (!is_of_cuda_ || has_any_of(name, {"hip", "HIP", "amd"}));
    return Gap{is_hips ? not_hip : not_cuda, reason_};
  }

 private:
  std::string reason_;
  std::vector<std::string> patterns_;
  Targets platforms_ = none;
  bool is_of_cuda_ = false;
  bool is_of_hip_ = false;
};

struct Missing {
  Missing() {
    const auto start_group = [](std::vector<Group>& groups) -> Group& { return groups.emplace_back(); };
#include "missing.inc"
  }

  std::vector<Group> missing;
  std::vector<Group> missing_headers;
};

const Missing& missing_list() {
  static const Missing list;
  return list;
}

std::optional<Gap> first_gap(const std::vector<Group>& groups, const std::string& name) {
  for (const Group& group : groups) {
    if (auto gap = group.gap_of(name)) return gap;
  }
  return std::nullopt;
}

/// The list also has plain words, such as `any`, which are far more often a program's own.
bool looks_like_a_vendors(std::string_view word) {
  return has_vendor_prefix(word, {"cuda", "cu", "cublas", "cufft", "curand", "nvrtc", "hip", "hipblas",
                                  "hipfft", "hiprand", "hiprtc", "nccl"}) ||
         starts_with_any_of(
             word, {"__", "CU", "HIP", "PFN_cu", "surf1D", "surf2D", "surf3D", "tex1D", "tex2D", "tex3D"});
}

/// For what the list is not held to: the libraries of which we have only a part, and the compilers' own
/// words.
std::optional<Gap> unlisted_gap(std::string_view word) {
  const std::string reason = "It is not among the names that carry over.";
  if (has_vendor_prefix(word, {"cusparse", "curand", "nvml", "nvtx"})) return Gap{not_cuda, reason};
  if (has_vendor_prefix(word, {"hipsparse", "hiprand", "roctx"})) return Gap{not_hip, reason};
  if (has_vendor_prefix(word, {"nccl"})) return Gap{sim, reason};
  if (word.starts_with("__builtin_amdgcn_")) return Gap{not_hip, "Only AMD GPUs have it."};
  if (starts_with_any_of(word, {"cudaBindTexture", "cudaUnbindTexture", "cudaBindSurface"}))
    return Gap{all, "CUDA 12 has dropped texture references. Use texture objects."};
  return std::nullopt;
}

}  // namespace

std::optional<Gap> gap_of_word(std::string_view word, std::string_view scope) {
  if (scope == "cg") scope = "cooperative_groups";
  if (scope == "cooperative_groups" || scope == "cub" || scope == "hipcub") {
    auto gap = first_gap(missing_list().missing, std::string(scope) + "::" + std::string(word));
    if (gap && scope == "cub") gap->targets = hip;  // The simulator has CUB itself.
    return gap;
  }
  if (is_declared_by_us(word)) return std::nullopt;
  if (auto gap = unlisted_gap(word)) return gap;
  return looks_like_a_vendors(word) ? first_gap(missing_list().missing, std::string(word)) : std::nullopt;
}

std::optional<Gap> gap_of_header(std::string_view header) {
  static const std::set<std::string> ours{
#include "our_headers.inc"
  };
  const std::string name(header);
  if (ours.contains("cuda/" + name) || ours.contains("hip/" + name)) return std::nullopt;
  auto gap = first_gap(missing_list().missing_headers, name);
  if (gap && gap->targets == hip && ours.contains("rocm/" + name)) return std::nullopt;
  return gap;
}

}  // namespace port
