#include "collectives/built_in/copy_kernel.hpp"

#include <polygpu/kernel/launch.hpp>

#include <algorithm>
#include <cstdint>

#include "collectives/words.hpp"

namespace polygpu::detail {
namespace {

constexpr std::size_t short_copy_block_threads = 256;

template <std::size_t bytes>
POLYGPU_DEVICE void copy_in_words(const Piece& piece) {
  const auto* from = reinterpret_cast<const MovedWord<bytes>*>(piece.from);
  auto* to = reinterpret_cast<MovedWord<bytes>*>(piece.to);
  const std::size_t threads = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < piece.bytes / bytes;
       i += threads)
    to[i] = from[i];
}

/// Each row of the grid copies one piece.
__global__ void __launch_bounds__(short_copy_block_threads) copy_short_pieces(const ShortCopies copies) {
  const Piece piece = copies.pieces[blockIdx.y];
  const auto alignment =
      reinterpret_cast<std::uintptr_t>(piece.from) | reinterpret_cast<std::uintptr_t>(piece.to) | piece.bytes;
  if (alignment % widest_word_bytes == 0) {
    copy_in_words<widest_word_bytes>(piece);
  } else if (alignment % 4 == 0) {
    copy_in_words<4>(piece);
  } else {
    copy_in_words<1>(piece);
  }
}

}  // namespace

void launch_short_copies(const StreamAt& stream, const ShortCopies& copies) {
  std::size_t longest = 0;
  for (unsigned i = 0; i < copies.count; ++i) longest = std::max(longest, copies.pieces[i].bytes);
  const std::size_t words = divide_up(longest, widest_word_bytes);
  const std::size_t threads = std::min(longest, short_copy_block_threads);
  launch(stream, {{divide_up(words, threads), copies.count}, threads}, copy_short_pieces, copies);
}

}  // namespace polygpu::detail
