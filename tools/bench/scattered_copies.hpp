// The baselines of the row small_copies.
#pragma once

#include <polygpu/stream.hpp>

#include <cstddef>
#include <vector>

#include "measure.hpp"

namespace bench {

/// Copy i takes `length` floats from source + from[i] to target + to[i], all on one device.
struct ScatteredCopies {
  const float* source;
  float* target;
  std::size_t length;  ///< A multiple of four, as the offsets are.
  std::vector<std::size_t> from;
  std::vector<std::size_t> to;
};

/// CUDA's batched copies, as far as the toolkit has them; where it has none, a hand-written kernel. Like
/// ours, each builds its table of addresses and sizes in every run. `copies` must outlive them.
std::vector<Variant> batch_baselines(const polygpu::Stream& stream, const ScatteredCopies& copies);

}  // namespace bench
