// Multiplies mma.h's fragments of 16 x 16 x 16 on AMD's matrix cores, by the instructions and layouts of
// <polygpu/kernel/tile.hpp>. Fragments keep NVIDIA's layouts, so their words are shuffled there and back.
//
// Any order of k serves if A and B agree on it, and the columns may be in any order too. Both are chosen so
// that all lanes want the same register at the same time. For the sums, that takes the transposed product.
#pragma once

#include <polygpu/backend/matrix_cores.hpp>
#include <polygpu/port/fragment_layouts.hpp>

namespace polygpu::port::fragments {

namespace tiles = polygpu::detail::tiles;

/// T is Half or BFloat16. A wavefront of 64 has a fragment in each half, and so makes two products.
template <class T>
class TileProduct {
 public:
  /// The instruction works on all lanes, whether they have made the call or not.
  __device__ static bool is_possible() {
    const tiles::LaneLayout<T> own = tiles::layout<T>();
    const bool has_amd_cores = own.cores != tiles::Cores::none && own.cores != tiles::Cores::nvidia;
    return has_amd_cores && polygpu::detail::warp_vote(true) == ~std::uint64_t{0} >> (64 - own.lanes);
  }

  template <class Sum>
  __device__ static void add_to(Sum* sums, const u32* a, const u32* b) {
    const tiles::LaneLayout<T> own = tiles::layout<T>();
    const u32 lane = ptx::platform::thread_number() % own.lanes;
    // Two fours of columns in one row: one from each product, or both from the only one.
    float results[8] = {};
    POLYGPU_UNROLL
    for (u32 half = 0; half < own.lanes / 32; ++half) {
      u32 columns[tiles::most_words<T>];
      u32 rows[tiles::most_words<T>];
      POLYGPU_UNROLL
      for (u32 word = 0; word < own.words(); ++word) {
        const auto [line, k] = own.place_of_word(tiles::Side::a, lane, word);
        const u32 step = word % 2;
        const u32 first_holder = 32 * half + k / 4;
        const u32 column = column_at(own.cores, line);
        columns[word] = read_either(b[step], b[2 + step], column >= 8, first_holder + column % 8 * 4);
        rows[word] = read_either(a[2 * step], a[2 * step + 1], line >= 8, first_holder + line % 8 * 4);
      }
      tiles::multiply_on_cores<T>(results + 4 * half, columns, rows);
    }

    const u32 member = lane % 4;
    const u32 group = own.lanes == 64 ? member : member / 2;
    const bool wants_second_four = own.lanes == 64 ? lane >= 32 : member % 2 == 1;
    POLYGPU_UNROLL
    for (u32 sum = 0; sum < 8; ++sum) {
      const u32 row = AccumulatorLayout<16, 16>::place_of(lane % 32, sum).row;
      const u32 in_four = sum / 4 * 2 + sum % 2;
      sums[sum] += read_either(results[in_four], results[4 + in_four], wants_second_four, 16 * group + row);
    }
  }

 private:
  /// One of two registers of another lane.
  template <class Value>
  __device__ static Value read_either(Value first, Value second, bool wants_second, u32 lane) {
    const u32 of_first = polygpu::detail::warp_read(__builtin_bit_cast(u32, first), static_cast<int>(lane));
    const u32 of_second = polygpu::detail::warp_read(__builtin_bit_cast(u32, second), static_cast<int>(lane));
    return __builtin_bit_cast(Value, wants_second ? of_second : of_first);
  }

  /// The column of B to put in that line of the tile. Going through the groups of 16 lanes, and through each
  /// one's sums, every four are then the columns that one lane of a fragment holds.
  __device__ static u32 column_at(tiles::Cores cores, u32 line) {
    const u32 turn = cores == tiles::Cores::rdna3 ? line % 2 * 8 + line / 2 : line;
    return turn % 4 / 2 * 8 + turn / 4 * 2 + turn % 2;
  }
};

}  // namespace polygpu::port::fragments
