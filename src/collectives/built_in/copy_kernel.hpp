#pragma once

#include <polygpu/copy_batch.hpp>
#include <polygpu/stream.hpp>

#include <cstddef>

namespace polygpu::detail {

/// Copies for one kernel. They travel in its arguments, so unlike a CopyBatch they need no table in memory.
struct ShortCopies {
  static constexpr unsigned capacity = 128;  ///< The arguments of a kernel may have 4 KiB.

  unsigned count = 0;
  Piece pieces[capacity] = {};
};

/// The stream's device must be able to reach all the pieces.
void launch_short_copies(const StreamAt& stream, const ShortCopies& copies);

}  // namespace polygpu::detail
