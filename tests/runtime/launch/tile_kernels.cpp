#include "tile_kernels.hpp"

#include <polygpu/kernel.hpp>

namespace test {
namespace {

namespace pg = polygpu;

constexpr unsigned pitch = 24;
constexpr unsigned operand_size = 16 * pitch;

/// The place of an element once the pieces of 16 bytes are in the reverse order.
template <class T>
POLYGPU_DEVICE unsigned reversed(unsigned index) {
  constexpr unsigned piece = 16 / sizeof(T);
  return operand_size - piece - index / piece * piece + index % piece;
}

template <class T, class Operand>
POLYGPU_DEVICE void load_operand(Operand& operand, const T* matrix, pg::Layout layout, TileLoad load) {
  if (load == TileLoad::global) return operand.load(matrix, pitch, layout);
  T* staged = pg::dynamic_shared<T>();
  __syncthreads();
  for (unsigned i = threadIdx.x; i < operand_size; i += blockDim.x)
    staged[load == TileLoad::shared ? i : reversed<T>(i)] = matrix[i];
  __syncthreads();
  if (load == TileLoad::shared) return operand.load_shared(staged, pitch, layout);
  const auto locate = [&](unsigned row, unsigned column) {
    return staged +
           reversed<T>(layout == pg::Layout::row_major ? row * pitch + column : column * pitch + row);
  };
  operand.load_shared(locate, layout);
}

template <class T, class Real>
__global__ void multiply_tiles_kernel(const T* a, const T* b, Real* c, pg::Layout layout, TileLoad load) {
  pg::tile::A<T> left;
  pg::tile::B<T> right;
  load_operand(left, a, layout, load);
  load_operand(right, b, layout, load);
  Real* own = c + std::ptrdiff_t{pg::warp::index()} * 256;
  pg::tile::Sums<Real> before;
  before.load(own, 16, layout);
  pg::tile::Sums<Real> sums = before;
  sums.multiply_add(left, right);
  sums.add(before, 2);
  sums.for_each(
      [](unsigned row, unsigned column, Real& sum) { sum += static_cast<Real>(16 * row + column); });
  sums.store(own, 16, layout);
}

__global__ void misuse_tile_kernel(TileMistake mistake) {
  pg::tile::A<pg::Half> a;
  if (mistake == TileMistake::misaligned) a.load_shared(pg::dynamic_shared<pg::Half>(), 20);
  if (mistake == TileMistake::half_a_warp && threadIdx.x >= 16) return;
  pg::tile::Sums<float>().multiply_add(a, pg::tile::B<pg::Half>());
}

}  // namespace

template <class T, class Real>
void multiply_tiles(const pg::Stream& stream, const T* a, const T* b, Real* c, pg::Layout layout,
                    TileLoad load) {
  pg::launch(stream, {1, 2 * stream.device().properties().warp_size, operand_size * sizeof(T)},
             multiply_tiles_kernel<T, Real>, a, b, c, layout, load);
}

template void multiply_tiles(const pg::Stream&, const pg::Half*, const pg::Half*, float*, pg::Layout,
                             TileLoad);
template void multiply_tiles(const pg::Stream&, const pg::BFloat16*, const pg::BFloat16*, float*, pg::Layout,
                             TileLoad);
template void multiply_tiles(const pg::Stream&, const double*, const double*, double*, pg::Layout, TileLoad);

void misuse_tile(const pg::Stream& stream, TileMistake mistake) {
  pg::launch(stream, {1, stream.device().properties().warp_size, operand_size * sizeof(pg::Half)},
             misuse_tile_kernel, mistake);
}

}  // namespace test
