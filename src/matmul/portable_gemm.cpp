#include <polygpu/error.hpp>

#include <limits>

#include "matmul/device_product.hpp"
#include "matmul/portable_kernel.hpp"

namespace polygpu::detail {
namespace {

// The figures are a tile's rows and columns, a slab's depth, a thread's rows and columns, and the blocks that
// should fit on a compute unit together.
using FastTiling = portable::Tiling<128, 128, 16, 16, 8, 2>;
// For doubles, which need twice the registers, and for 16-bit inputs, whose fast path is the vendor's.
using ModestTiling = portable::Tiling<64, 64, 8, 4, 8, 2>;

template <class Input, class Real, class Tiles>
void launch_portable(const StreamAt& stream, const DeviceProduct& product, const int* only_if) {
  using Problem = portable::Problem<Input, Real>;
  const Problem problem{.a = Lines<Input>::rows_of(product.a),
                        .b = Lines<Input>::columns_of(product.b),
                        .alpha = static_cast<Real>(product.alpha),
                        .beta = static_cast<Real>(product.beta),
                        .c = reinterpret_cast<Real*>(product.c.data),
                        .c_leading_dimension = product.c.leading_dimension,
                        .only_if = only_if};
  // By whether A, and then B, is contiguous along the depth.
  void (*const kernels[2][2])(Problem, unsigned) = {
      {portable::multiply<Input, Real, Tiles, false, false>,
       portable::multiply<Input, Real, Tiles, false, true>},
      {portable::multiply<Input, Real, Tiles, true, false>,
       portable::multiply<Input, Real, Tiles, true, true>},
  };
  const std::size_t column_tiles = divide_up(problem.b.count, Tiles::tile_columns);
  launch(stream, {divide_up(problem.a.count, Tiles::tile_rows) * column_tiles, Tiles::threads},
         kernels[problem.a.is_depth_contiguous][problem.b.is_depth_contiguous], problem,
         static_cast<unsigned>(column_tiles));
}

}  // namespace

void portable_gemm(const StreamAt& stream, const DeviceProduct& product, const int* only_if) {
  switch (product.input) {
    case Scalar::float16: return launch_portable<Half, float, ModestTiling>(stream, product, only_if);
    case Scalar::bfloat16: return launch_portable<BFloat16, float, ModestTiling>(stream, product, only_if);
    case Scalar::float32: return launch_portable<float, float, FastTiling>(stream, product, only_if);
    case Scalar::float64: return launch_portable<double, double, ModestTiling>(stream, product, only_if);
  }
}

}  // namespace polygpu::detail
