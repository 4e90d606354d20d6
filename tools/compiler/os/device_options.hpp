// What both the drivers and the run-time compilers must make of their options for device code.
#pragma once

#include <algorithm>
#include <array>

#include "compiler/os/commands.hpp"

namespace polygpu::os {

/// Compute capabilities, as 10 * major + minor.
inline constexpr std::array simulated_architectures{70, 75, 80, 86, 89, 90};

/// The newest that the simulator has and that is no newer than `wanted`, or else its oldest.
inline int nearest_simulated_architecture(int wanted) {
  const auto* newer = std::ranges::upper_bound(simulated_architectures, wanted);
  return newer == simulated_architectures.begin() ? *newer : *std::prev(newer);
}

/// What device code may do to floating-point results. The simulator does none of it.
struct Arithmetic {
  bool approximates = false;
  bool flushes_denormals = false;
  bool may_fuse = true;

  [[nodiscard]] Command for_amd() const {
    Command options;
    if (approximates)
      options = {"-fno-hip-fp32-correctly-rounded-divide-sqrt", "-fcuda-approx-transcendentals"};
    if (flushes_denormals) options.emplace_back("-fgpu-flush-denormals-to-zero");
    if (!may_fuse) options.emplace_back("-ffp-contract=off");
    return options;
  }

  [[nodiscard]] Command for_nvidia() const {
    Command options;
    if (approximates) options.emplace_back("--use_fast_math");
    if (flushes_denormals) options.emplace_back("-ftz=true");
    if (!may_fuse) options.emplace_back("-fmad=false");
    return options;
  }
};

}  // namespace polygpu::os
