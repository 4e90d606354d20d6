#include "execution/verdict.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "common/text.hpp"

namespace random_programs {

using polygpu::text::concat;

std::string_view to_text(Verdict verdict) {
  switch (verdict) {
    case Verdict::passed: return "passed";
    case Verdict::wrong_value: return "a wrong value";
    case Verdict::unexplained_error: return "an error that the fault does not explain";
    case Verdict::broken_promise: return "a broken promise";
    case Verdict::memory_kept: return "memory that was not given back";
    case Verdict::checker_report: return "a checker's report";
    case Verdict::hang: return "a hang";
    case Verdict::crash: return "a crash";
  }
  return "";
}

void note(const std::string& line) { std::fputs((line + '\n').c_str(), stderr); }

void fail(Verdict verdict, const std::string& reason) {
  note("FAILED: " + reason);
  _exit(static_cast<int>(verdict));
}

void compare(Progress& progress, const std::string& what, std::span<const Value> found,
             std::span<const Value> expected) {
  progress.comparisons.fetch_add(1, std::memory_order_relaxed);
  if (found.size() != expected.size())
    fail(Verdict::wrong_value, concat(what, " has ", found.size(), " elements, not ", expected.size()));
  if (std::equal(found.data(), found.data() + found.size(), expected.data())) return;
  const auto [wrong, right] = std::ranges::mismatch(found, expected);
  fail(Verdict::wrong_value,
       concat("element ", wrong - found.begin(), " of ", what, " is ", *wrong, ", not ", *right));
}

}  // namespace random_programs
