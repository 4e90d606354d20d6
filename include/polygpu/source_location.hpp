#pragma once

namespace polygpu {

/// A place in the caller's source. Unlike std::source_location, it is right under ROCm 5's clang.
struct SourceLocation {
  const char* file = nullptr;
  int line = 0;

  static constexpr SourceLocation current(const char* file = __builtin_FILE(),
                                          int line = __builtin_LINE()) noexcept {
    return {file, line};
  }
};

}  // namespace polygpu
