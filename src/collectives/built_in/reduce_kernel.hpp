#pragma once

#include <polygpu/detail/collective.hpp>
#include <polygpu/stream.hpp>

#include <cstddef>

namespace polygpu::detail {

inline constexpr std::size_t max_built_in_ranks = 64;
/// The kernel is quickest where all addresses are multiples of this.
inline constexpr std::size_t reduction_pack_bytes = 16;

/// The stream's device must be able to reach all of these. A target may be one of the sources.
struct ReductionOperands {
  Reduction reduction;
  std::size_t count;
  unsigned source_count = 0;
  unsigned target_count = 0;
  const std::byte* sources[max_built_in_ranks] = {};
  std::byte* targets[max_built_in_ranks] = {};
};

void launch_reduction(const StreamAt& stream, Number type, const ReductionOperands& operands);

}  // namespace polygpu::detail
