// The device code of tile_test.cpp.
#pragma once

#include <polygpu/buffer.hpp>
#include <polygpu/gemm.hpp>

#include <cstdint>

namespace test {

enum class TileLoad : std::uint8_t { global, shared, shared_reversed };

/// Two warps each make C = A B + 3 C + (16 row + column) for one tile of C. Both have the same A and B, each
/// with a leading dimension of 24. Their Cs follow one another, with one of 16.
template <class T, class Real>
void multiply_tiles(const polygpu::Stream& stream, const T* a, const T* b, Real* c, polygpu::Layout layout,
                    TileLoad load);

enum class TileMistake : std::uint8_t { half_a_warp, misaligned };

void misuse_tile(const polygpu::Stream& stream, TileMistake mistake);

}  // namespace test
