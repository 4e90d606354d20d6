#include "search/shrinker.hpp"

#include <algorithm>

namespace random_programs {
namespace {

/// A fault strikes at a count of calls. When operations go, it may have to come up to so many calls sooner.
constexpr std::size_t most_calls_sooner = 12;

class Shrinker {
 public:
  Shrinker(RandomProgram program, std::function<bool(const RandomProgram&)> still_fails,
           std::chrono::seconds time_limit)
      : smallest_(std::move(program)),
        still_fails_(std::move(still_fails)),
        deadline_(std::chrono::steady_clock::now() + time_limit) {}

  RandomProgram run() {
    RandomProgram without_fault = smallest_;
    without_fault.machine.fault = {};
    if (smallest_.machine.fault.kind != Fault::Kind::none) accept(without_fault);

    for (bool has_shrunk = true; has_shrunk;) {
      has_shrunk = false;
      for (std::size_t script = 0; script <= smallest_.threads.size(); ++script)
        has_shrunk = shorten(script) || has_shrunk;
      RandomProgram fewer_threads = smallest_;
      if (std::erase_if(fewer_threads.threads, [](const Script& script) { return script.empty(); }) != 0 &&
          !fewer_threads.threads.empty())
        has_shrunk = accept(fewer_threads) || has_shrunk;
    }
    return smallest_;
  }

 private:
  /// The health check is counted after the threads.
  static Script& script_of(RandomProgram& program, std::size_t script) {
    return script < program.threads.size() ? program.threads[script] : program.health_check;
  }

  /// Tries to leave out long runs of operations first, and from the end, where they cannot move the fault.
  bool shorten(std::size_t script) {
    const std::size_t length_before = script_of(smallest_, script).size();
    for (auto run = static_cast<std::ptrdiff_t>(length_before); run > 0; run /= 2) {
      for (std::ptrdiff_t end = std::ssize(script_of(smallest_, script)); end >= run; end -= run) {
        RandomProgram shorter = smallest_;
        Script& operations = script_of(shorter, script);
        operations.erase(operations.begin() + end - run, operations.begin() + end);
        accept_with_any_timing(shorter);
      }
    }
    return script_of(smallest_, script).size() < length_before;
  }

  void accept_with_any_timing(RandomProgram candidate) {
    Fault& fault = candidate.machine.fault;
    for (std::size_t calls = 0; calls <= most_calls_sooner; ++calls) {
      if (accept(candidate) || fault.sooner().when == fault.when) return;
      fault = fault.sooner();
    }
  }

  bool accept(const RandomProgram& candidate) {
    if (std::chrono::steady_clock::now() > deadline_ || !still_fails_(candidate)) return false;
    smallest_ = candidate;
    return true;
  }

  RandomProgram smallest_;
  std::function<bool(const RandomProgram&)> still_fails_;
  std::chrono::steady_clock::time_point deadline_;
};

}  // namespace

RandomProgram shrink(RandomProgram program, const std::function<bool(const RandomProgram&)>& still_fails,
                     std::chrono::seconds time_limit) {
  return Shrinker(std::move(program), still_fails, time_limit).run();
}

}  // namespace random_programs
