// What the rewriter puts into the calls, branches and loops of device code.
//
// A GPU runs a warp's lanes together, and so knows which of them are at one place. Ours run one after
// another. So each keeps its *path*: the calls and loop rounds that it is in, and the statement that it has
// reached in each. Lanes with the same path are together, and lanes with an earlier one may still catch up.
#pragma once

#include <polygpu/sim/kernel.hpp>
#include <polygpu/source_location.hpp>

#include <cstdint>
#include <type_traits>

namespace polygpu::sim {

/// Orders the statements of one function, as they stand in its text.
using StatementNumber = std::int32_t;

/// One call, loop or conditional operand of a path. It lives on the thread's stack for as long as that does.
class PathLevel {
 public:
  /// How far a thread has come in one level. It only grows.
  struct Progress {
    std::int64_t round = 0;  ///< Of a loop.
    StatementNumber statement = 0;
    std::int32_t levels_left = 0;  ///< The calls and loops of that statement that the thread has finished.

    friend constexpr bool operator==(const Progress&, const Progress&) = default;
  };

  POLYGPU_SIM_UNCHECKED constexpr explicit PathLevel(const char* file = __builtin_FILE()) noexcept
      : where_{file} {
    if (std::is_constant_evaluated()) return;
    outer_ = innermost;
    innermost = this;
  }
  PathLevel(const PathLevel&) = delete;
  PathLevel& operator=(const PathLevel&) = delete;
  POLYGPU_SIM_UNCHECKED constexpr ~PathLevel() {
    if (std::is_constant_evaluated()) return;
    innermost = outer_;
    // Not every lane evaluates a conditional operand, so it must leave no trace.
    if (outer_ != nullptr && progress_.round >= 0) ++outer_->progress_.levels_left;
  }

  [[gnu::always_inline]] constexpr void reach(StatementNumber statement,
                                              int line = __builtin_LINE()) noexcept {
    progress_.statement = statement;
    progress_.levels_left = 0;
    where_.line = line;
  }

  [[nodiscard]] constexpr const PathLevel* outer() const noexcept { return outer_; }
  [[nodiscard]] constexpr Progress progress() const noexcept { return progress_; }
  /// The statement that was last reached. Its line is 0 if there was none.
  [[nodiscard]] constexpr SourceLocation where() const noexcept { return where_; }

  /// The running thread's. The runner changes it with the fiber.
  [[gnu::visibility("default")]] static constinit thread_local PathLevel* innermost;

 private:
  friend class LoopRound;
  friend class ConditionalOperand;

  PathLevel* outer_ = nullptr;
  Progress progress_;
  SourceLocation where_;
};

/// Stands in a loop's body. However the body is left, the loop's condition belongs to the next round.
class LoopRound {
 public:
  [[gnu::always_inline]] constexpr explicit LoopRound(PathLevel& loop) noexcept : loop_(loop) {}
  LoopRound(const LoopRound&) = delete;
  LoopRound& operator=(const LoopRound&) = delete;
  [[gnu::always_inline]] constexpr ~LoopRound() { loop_.progress_ = {.round = loop_.progress_.round + 1}; }

 private:
  PathLevel& loop_;
};

/// Stands round a call after `?`, `&&` or `||`. Its round is negative, so it comes before the statement's
/// other calls.
class ConditionalOperand {
 public:
  [[gnu::always_inline]] constexpr explicit ConditionalOperand(StatementNumber operand) noexcept {
    level_.progress_.round = std::int64_t{INT32_MIN} + operand;
  }

 private:
  PathLevel level_;
};

// ---- Lockstep

/// Whether a warp's lanes make each volatile access together, as AMD's do.
POLYGPU_SIM_PER_THREAD bool lanes_are_in_lockstep;
void meet_in_lockstep();

/// Stands before a statement that touches volatile memory, and after a branch or a loop that does.
POLYGPU_SIM_UNCHECKED constexpr void keep_in_step() {
  if (!std::is_constant_evaluated() && lanes_are_in_lockstep) meet_in_lockstep();
}

/// Stands round the right side of an assignment, so that all lanes read before any writes.
template <class T>
  requires std::is_scalar_v<T>
[[gnu::always_inline]] constexpr T read_in_step(T value) {
  keep_in_step();
  return value;
}
template <class T>
  requires(std::is_class_v<std::remove_reference_t<T>> || std::is_union_v<std::remove_reference_t<T>>)
[[gnu::always_inline]] constexpr decltype(auto) read_in_step(T&& value) {
  if constexpr (std::is_trivially_copyable_v<std::remove_cvref_t<T>> &&
                std::is_convertible_v<T, std::remove_cvref_t<T>>) {
    std::remove_cvref_t<T> copy = static_cast<T&&>(value);
    keep_in_step();
    return copy;
  } else {
    keep_in_step();
    return static_cast<T&&>(value);
  }
}

// ---- Loops that wait for another thread

/// What the rewriter can tell of a loop.
enum class Loop : std::uint8_t {
  waits,     ///< It polls memory, and counts nothing itself. If it never ends, that is a deadlock.
  polls,     ///< It polls memory, but also ends by itself.
  may_poll,  ///< It is more likely to compute.
};

/// Lets the other threads run. `rounds` is how often the loop has gone round so far.
void give_way(Loop kind, std::uint64_t rounds, SourceLocation where);
/// A waiting loop that has given way has ended.
void stop_waiting();

/// A loop gives way once in this many rounds.
constexpr std::uint64_t rounds_in_a_turn(Loop kind) {
  if (kind == Loop::waits) return 16;
  return kind == Loop::polls ? 256 : 4096;
}

/// Counts the rounds of one loop.
template <Loop kind>
class RoundCounter {
 public:
  RoundCounter() = default;
  RoundCounter(const RoundCounter&) = delete;
  RoundCounter& operator=(const RoundCounter&) = delete;
  [[gnu::always_inline]] constexpr ~RoundCounter() {
    if (kind == Loop::waits && rounds_ >= rounds_in_a_turn(kind) && !std::is_constant_evaluated())
      stop_waiting();
  }

  [[gnu::always_inline]] constexpr void count(SourceLocation where = SourceLocation::current()) {
    if (++rounds_ % rounds_in_a_turn(kind) != 0 || std::is_constant_evaluated()) return;
    give_way(kind, rounds_, where);
  }

 private:
  std::uint64_t rounds_ = 0;
};

}  // namespace polygpu::sim
