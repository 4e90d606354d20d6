// Products, and what follows them, in ordinary arithmetic.
#include <polygpu/kernel/parallel_for.hpp>

#include "matmul/device_product.hpp"
#include "matmul/output.hpp"
#include "matmul/scalar_kernel.hpp"

namespace polygpu::detail {
namespace {

// The figures are a tile's rows and columns, a slab's depth, a thread's rows and columns, and the blocks that
// should fit on a compute unit together.
using FastTiling = scalar::Tiling<128, 128, 16, 16, 8, 2>;
// For doubles, which need twice the registers, and for 16-bit inputs, whose fast path is the matrix cores.
using ModestTiling = scalar::Tiling<64, 64, 8, 4, 8, 2>;

template <class Input, class Real, class Tiles>
void launch_scalar(const StreamAt& stream, const DeviceProduct& product, const int* only_if) {
  using Problem = scalar::Problem<Input, Real>;
  const Problem problem{.a = Lines<Input>::rows_of(product.a, product.batches.a_stride),
                        .b = Lines<Input>::columns_of(product.b, product.batches.b_stride),
                        .alpha = static_cast<Real>(product.alpha),
                        .beta = static_cast<Real>(product.beta),
                        .c = reinterpret_cast<Real*>(product.c.data),
                        .c_leading_dimension = product.c.leading_dimension,
                        .c_batch_stride = product.batches.c_stride,
                        .only_if = only_if};
  // By whether A, and then B, is contiguous along the depth.
  void (*const kernels[2][2])(Problem, unsigned) = {
      {scalar::multiply<Input, Real, Tiles, false, false>, scalar::multiply<Input, Real, Tiles, false, true>},
      {scalar::multiply<Input, Real, Tiles, true, false>, scalar::multiply<Input, Real, Tiles, true, true>},
  };
  const std::size_t column_tiles = divide_up(problem.b.count, Tiles::tile_columns);
  launch(
      stream,
      {{divide_up(problem.a.count, Tiles::tile_rows) * column_tiles, product.batches.count}, Tiles::threads},
      kernels[problem.a.is_depth_contiguous][problem.b.is_depth_contiguous], problem,
      static_cast<unsigned>(column_tiles));
}

template <class Real>
struct FinishElement {
  Output<Real> all;
  const float* sums;

  POLYGPU_DEVICE void operator()(std::size_t index) const {
    const std::size_t line = index / all.columns;
    const std::size_t row = line % all.rows;
    const std::size_t column = index % all.columns;
    const Output<Real> output = all.in_batch(line / all.rows);
    output.store(row, column, sums != nullptr ? sums[index] : 0, output.load(row, column));
  }
};

template <class Real>
void launch_finishing(const StreamAt& stream, const DeviceProduct& product, const float* sums) {
  Output<Real> output = Output<Real>::of(product);
  if (sums == nullptr) output.alpha = 0;  // An infinite one must not meet the 0.
  parallel_for(stream, product.batches.count * output.rows * output.columns,
               FinishElement<Real>{output, sums});
}

}  // namespace

void scalar_gemm(const StreamAt& stream, const DeviceProduct& product, const int* only_if) {
  switch (product.input) {
    case Scalar::float16: return launch_scalar<Half, float, ModestTiling>(stream, product, only_if);
    case Scalar::bfloat16: return launch_scalar<BFloat16, float, ModestTiling>(stream, product, only_if);
    case Scalar::float32: return launch_scalar<float, float, FastTiling>(stream, product, only_if);
    case Scalar::float64: return launch_scalar<double, double, ModestTiling>(stream, product, only_if);
  }
}

void finish_product(const StreamAt& stream, const DeviceProduct& product, const float* sums) {
  if (product.input == Scalar::float64) return launch_finishing<double>(stream, product, sums);
  launch_finishing<float>(stream, product, sums);
}

}  // namespace polygpu::detail
