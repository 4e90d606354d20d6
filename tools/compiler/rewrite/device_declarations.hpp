// What differs outside functions where __CUDA_ARCH__ is defined.
#pragma once

#include <optional>
#include <vector>

#include "compiler/source/edits.hpp"

namespace polygpu::rewrite {

/// Whole declarations that follow one another, in a namespace or a class.
struct DeviceDeclarations {
  source::Span in_device;
  /// The token that they go before, or the end. None if the host's pass has its own form of the first.
  std::optional<source::Index> before_in_host;
};

/// In the order of the text.
std::vector<DeviceDeclarations> declarations_of_device_alone(const source::Code& host,
                                                             const source::Code& device);

/// The classes of Thrust and CUB choose a kernel's tuning by a number, or a name such as sm60 or Policy600,
/// that follows
/// __CUDA_ARCH__. Their host code finds it at run time instead, so those tokens become the device's.
void take_device_tunings(const source::Code& host, const source::Code& device, source::Edits& host_edits);

}  // namespace polygpu::rewrite
