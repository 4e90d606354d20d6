#include "arrays/nd/box_kernel.hpp"

#include <polygpu/kernel/launch.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>

namespace polygpu::detail {
namespace {

constexpr unsigned box_threads = 256;
constexpr std::size_t max_box_blocks = 4096;
/// As many as fit a launch's arguments. A three-dimensional halo has 26.
constexpr std::size_t boxes_per_launch = 26;
/// A thread moves so many words of a row before it has to divide to find the next.
constexpr std::int64_t words_per_thread = 8;

template <std::size_t bytes>
struct alignas(bytes) [[gnu::may_alias]] BoxWord {
  unsigned char content[bytes];
};

/// A box as rows of words, with strides in words. A segment is a part of a row for `lanes` threads.
struct WordBox {
  const std::byte* from;
  std::byte* to;
  std::int64_t from_strides[max_axes];
  std::int64_t to_strides[max_axes];
  std::int64_t second_extent, third_extent;
  std::int64_t row_words;
  std::int64_t segments_per_row, segments;
  int element_words;  ///< 1 if the elements of a row follow one another on both sides.
  unsigned lanes;
};

struct WordBoxes {
  WordBox boxes[boxes_per_launch];
};

template <class Word>
POLYGPU_DEVICE void copy_segment(const WordBox& box, std::int64_t segment) {
  const std::int64_t row = segment / box.segments_per_row;
  const std::int64_t plane = row / box.third_extent;
  const std::int64_t place[] = {plane / box.second_extent, plane % box.second_extent, row % box.third_extent};
  const auto* from = reinterpret_cast<const Word*>(box.from);
  auto* to = reinterpret_cast<Word*>(box.to);
  POLYGPU_UNROLL
  for (std::size_t slot = 0; slot < last_slot; ++slot) {
    from += place[slot] * box.from_strides[slot];
    to += place[slot] * box.to_strides[slot];
  }
  std::int64_t word = segment % box.segments_per_row * box.lanes * words_per_thread + threadIdx.x % box.lanes;
  for (int turn = 0; turn < words_per_thread && word < box.row_words; ++turn, word += box.lanes) {
    const std::int64_t element = box.element_words == 1 ? word : word / box.element_words;
    const std::int64_t within = word - element * box.element_words;
    to[element * box.to_strides[last_slot] + within] = from[element * box.from_strides[last_slot] + within];
  }
}

template <class Word>
__global__ void __launch_bounds__(box_threads) copy_boxes(const WordBoxes table) {
  const WordBox& box = table.boxes[blockIdx.y];
  const unsigned per_block = box_threads / box.lanes;
  const std::int64_t step = std::int64_t{gridDim.x} * per_block;
  for (std::int64_t segment = blockIdx.x * per_block + threadIdx.x / box.lanes; segment < box.segments;
       segment += step)
    copy_segment<Word>(box, segment);
}

WordBox in_words(const BoxCopy& copy, std::int64_t element_bytes, std::int64_t word_bytes) {
  const std::int64_t words = element_bytes / word_bytes;
  WordBox box{};
  box.from = copy.from + copy.source.offset * element_bytes;
  box.to = copy.to + copy.destination.offset * element_bytes;
  for (std::size_t slot = 0; slot < max_axes; ++slot) {
    box.from_strides[slot] = copy.source.strides[slot] * words;
    box.to_strides[slot] = copy.destination.strides[slot] * words;
  }
  box.element_words = static_cast<int>(words);
  if (box.from_strides[last_slot] == words && box.to_strides[last_slot] == words)
    box.from_strides[last_slot] = box.to_strides[last_slot] = box.element_words = 1;
  box.second_extent = copy.extents[1];
  box.third_extent = copy.extents[2];
  box.row_words = copy.extents[last_slot] * words;
  constexpr std::int64_t warp_lanes = 64;  // More would not coalesce any better.
  box.lanes = std::bit_ceil(static_cast<unsigned>(std::min(box.row_words, warp_lanes)));
  box.segments_per_row = (box.row_words - 1) / (box.lanes * words_per_thread) + 1;
  box.segments = copy.extents[0] * copy.extents[1] * copy.extents[2] * box.segments_per_row;
  return box;
}

template <std::size_t word_bytes>
void launch_in_words(const Stream& stream, std::span<const BoxCopy> copies, std::size_t element_bytes) {
  if constexpr (word_bytes > 1) {
    if (element_bytes % word_bytes != 0)
      return launch_in_words<word_bytes / 2>(stream, copies, element_bytes);
  }
  for (std::size_t first = 0; first < copies.size(); first += boxes_per_launch) {
    const std::size_t count = std::min(boxes_per_launch, copies.size() - first);
    WordBoxes table{};
    std::size_t blocks = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const WordBox& box = table.boxes[i] =
          in_words(copies[first + i], static_cast<std::int64_t>(element_bytes), word_bytes);
      blocks = std::max(blocks, divide_up(static_cast<std::size_t>(box.segments) * box.lanes, box_threads));
    }
    polygpu::launch({stream, {}}, {{std::min(blocks, max_box_blocks), count}, box_threads},
                    copy_boxes<BoxWord<word_bytes>>, table);
  }
}

}  // namespace

void launch_box_copies(const Stream& stream, std::span<const BoxCopy> copies, std::size_t element_bytes) {
  launch_in_words<sizeof(std::uint64_t)>(stream, copies, element_bytes);
}

}  // namespace polygpu::detail
