#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace port {

/// A set of backends.
enum Targets : std::uint8_t {
  none = 0,
  cuda = 1,
  hip = 2,
  sim = 4,
  not_cuda = hip | sim,
  not_hip = cuda | sim,
  all = cuda | hip | sim
};

constexpr Targets operator|(Targets one, Targets other) { return static_cast<Targets>(+one | +other); }
constexpr Targets operator&(Targets one, Targets other) { return static_cast<Targets>(+one & +other); }

inline constexpr std::array<std::pair<Targets, std::string_view>, 3> target_names{
    {{cuda, "cuda"}, {hip, "hip"}, {sim, "sim"}}};

enum class Effect : std::uint8_t { does_not_build, may_go_wrong };

struct Finding {
  std::size_t line;
  std::string_view kind;
  Effect effect;
  Targets targets;
  std::string message;
};

}  // namespace port
