#include "runtime/launch/kernels.hpp"

#include <polygpu/copy.hpp>
#include <polygpu/kernel/parallel_for.hpp>

#include <cstdint>
#include <cstring>

namespace polygpu::detail {
namespace {

// Units of 16 and of 4 bytes, for moving memory of any type.
struct alignas(16) [[gnu::may_alias]] Word16 {
  std::uint64_t low, high;
};
struct alignas(4) [[gnu::may_alias]] Word4 {
  std::uint32_t bits;
};

// A warp copies each piece, so that its accesses coalesce, and a block has the usual 256 threads.
constexpr unsigned threads_per_piece = 32;
constexpr unsigned pieces_per_block = 8;

__global__ void do_nothing() {}

struct RepeatWord {
  Word16* words;
  Word16 value;

  POLYGPU_DEVICE void operator()(std::size_t index) const { words[index] = value; }
};

struct RepeatBytes {
  std::byte* bytes;
  std::size_t period;
  std::byte value[max_fill_element_bytes];

  POLYGPU_DEVICE void operator()(std::size_t index) const { bytes[index] = value[index % period]; }
};

template <class Word>
POLYGPU_DEVICE void copy_as(const Piece& piece) {
  const auto* from = reinterpret_cast<const Word*>(piece.from);
  auto* to = reinterpret_cast<Word*>(piece.to);
  for (std::size_t i = threadIdx.x; i < piece.bytes / sizeof(Word); i += threads_per_piece) to[i] = from[i];
}

__global__ void copy_pieces(const Piece* table, std::size_t count) {
  const std::size_t index = std::size_t{blockIdx.x} * pieces_per_block + threadIdx.y;
  if (index >= count) return;
  const Piece piece = table[index];
  const auto alignment =
      reinterpret_cast<std::uintptr_t>(piece.from) | reinterpret_cast<std::uintptr_t>(piece.to) | piece.bytes;
  if (alignment % sizeof(Word16) == 0) {
    copy_as<Word16>(piece);
  } else if (alignment % sizeof(Word4) == 0) {
    copy_as<Word4>(piece);
  } else {
    copy_as<std::byte>(piece);
  }
}

/// Fills `size` bytes from `offset` on with the bytes of `value` that belong there.
void fill_bytes(const StreamAt& stream, std::byte* memory, std::size_t offset, std::size_t size,
                std::span<const std::byte> value) {
  RepeatBytes repeat{memory + offset, value.size(), {}};
  for (std::size_t i = 0; i < value.size(); ++i) repeat.value[i] = value[(offset + i) % value.size()];
  parallel_for(stream, size, repeat);
}

}  // namespace

void launch_empty_kernel(const StreamAt& stream) { launch(stream, {1, 1}, do_nothing); }

void launch_fill(const StreamAt& stream, std::byte* memory, std::size_t bytes,
                 std::span<const std::byte> value) {
  // Whole words where the value tiles one, and single bytes before the first word and after the last.
  const std::size_t head = -reinterpret_cast<std::uintptr_t>(memory) % sizeof(Word16);
  if (sizeof(Word16) % value.size() != 0 || bytes <= head) return fill_bytes(stream, memory, 0, bytes, value);

  std::byte word[sizeof(Word16)];
  for (std::size_t i = 0; i < sizeof word; ++i) word[i] = value[(head + i) % value.size()];
  RepeatWord repeat{reinterpret_cast<Word16*>(memory + head), {}};
  std::memcpy(&repeat.value, word, sizeof word);
  const std::size_t tail = (bytes - head) % sizeof(Word16);
  fill_bytes(stream, memory, 0, head, value);
  parallel_for(stream, (bytes - head) / sizeof(Word16), repeat);
  fill_bytes(stream, memory, bytes - tail, tail, value);
}

void launch_piece_copies(const StreamAt& stream, const Piece* table, std::size_t count) {
  launch(stream, {divide_up(count, pieces_per_block), {threads_per_piece, pieces_per_block}}, copy_pieces,
         table, count);
}

}  // namespace polygpu::detail
