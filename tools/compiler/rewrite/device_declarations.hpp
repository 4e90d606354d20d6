// What differs outside functions where __CUDA_ARCH__ is defined.
#pragma once

#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "compiler/source/edits.hpp"

namespace polygpu::rewrite {

/// Whole declarations that follow one another, in a namespace or a class.
struct DeviceDeclarations {
  source::Span in_device;
  /// The token that they go before, or the end. None if the host's pass has its own form of the first.
  std::optional<source::Index> before_in_host;
  /// The host's form, if both are only types and constants, in a namespace, and these declare all of its
  /// names.
  std::optional<source::Span> same_in_host{};
};

/// The words that stand where a declaration has its name. A namespace may be opened twice, so it is none.
std::set<std::string_view> names_declared_in(const source::Code& code, source::Span span);

/// In the order of the text.
std::vector<DeviceDeclarations> declarations_of_device_alone(const source::Code& host,
                                                             const source::Code& device);

/// The classes of Thrust and CUB choose a kernel's tuning by a number, or a name such as sm60 or Policy600,
/// that follows __CUDA_ARCH__. Their host code finds it at run time instead, so those tokens become the
/// device's.
void take_device_tunings(const source::Code& host, const source::Code& device, source::Edits& host_edits);

}  // namespace polygpu::rewrite
