// Lets all processes learn of an error that only some of them met, so that none goes on alone.
#pragma once

#include <polygpu/error.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "common/text.hpp"

namespace polygpu::detail {

struct RankFailure {
  ErrorKind kind;
  std::string message;  ///< It names the rank.
};

/// Runs `work` in every process, and returns the first rank's failure, the same everywhere. `all_gather`
/// takes this process's text, and returns every rank's.
template <class Work, class AllGather>
std::optional<RankFailure> first_failure(const Work& work, const AllGather& all_gather) {
  std::string own;  // The error's kind as one character, and then its message.
  try {
    work();
  } catch (const Error& error) {
    own = static_cast<char>(error.kind()) + std::string(error.what());
  }
  const std::vector<std::string> all = all_gather(own);
  const auto first = std::ranges::find_if_not(all, &std::string::empty);
  if (first == all.end()) return std::nullopt;
  const std::string message = first->substr(1);
  // An inner call has already named the rank.
  const std::string rank =
      message.starts_with("rank ") ? "" : text::concat("rank ", first - all.begin(), ": ");
  return RankFailure{static_cast<ErrorKind>(first->front()), rank + message};
}

}  // namespace polygpu::detail
