// Plain products on the matrix cores.
#include "matmul/device_product.hpp"
#include "matmul/matrix_core_kernel.hpp"
#include "matmul/output.hpp"

namespace polygpu::detail {
namespace {

// The deep tilings were tuned on an H100. The compact ones fit AMD's 64 KiB of shared memory and 256
// registers.
struct TilesOf16Bits {
  static constexpr on_cores::Tiling deep{.rows = 128,
                                         .columns = 128,
                                         .patch_columns = 64,
                                         .slab_depth = 32,
                                         .stages = 4,
                                         .threads = 128,
                                         .resident_blocks = 2,
                                         .reads_ahead = true};
  static constexpr on_cores::Tiling compact{
      .rows = 128, .columns = 128, .patch_columns = 64, .slab_depth = 32, .stages = 2, .threads = 256};
  static constexpr on_cores::Tiling value = has_deep_pipelines ? deep : compact;
};

struct TilesOfDoubles {
  static constexpr on_cores::Tiling deep{.rows = 128,
                                         .columns = 64,
                                         .patch_columns = 32,
                                         .slab_depth = 16,
                                         .stages = 3,
                                         .threads = 128,
                                         .resident_blocks = 2,
                                         .reads_ahead = true};
  static constexpr on_cores::Tiling compact{
      .rows = 128, .columns = 64, .patch_columns = 32, .slab_depth = 16, .stages = 2, .threads = 256};
  static constexpr on_cores::Tiling value = has_deep_pipelines ? deep : compact;
};

template <class Input, class Tiles>
void launch_on_cores(const StreamAt& stream, const DeviceProduct& product) {
  using Real = SumOf<Input>;
  using Sum = on_cores::PlainSum<Input>;
  const on_cores::Problem<Sum, Output<Real>> problem{
      .a = Lines<Input>::rows_of(product.a, product.batches.a_stride),
      .b = Lines<Input>::columns_of(product.b, product.batches.b_stride),
      .output = Output<Real>::of(product),
      .is_refused = nullptr};
  using on_cores::InChunks, on_cores::launch_product;
  const std::size_t batches = product.batches.count;
  if (!on_cores::has_whole_chunks(problem.a) || !on_cores::has_whole_chunks(problem.b))
    return launch_product<Tiles, on_cores::ByElements>(stream, problem, batches);
  // By whether A, and then B, is contiguous along the depth.
  void (*const launches[2][2])(const StreamAt&, decltype(problem)&, std::size_t) = {
      {launch_product<Tiles, InChunks<false, false>>, launch_product<Tiles, InChunks<false, true>>},
      {launch_product<Tiles, InChunks<true, false>>, launch_product<Tiles, InChunks<true, true>>}};
  launches[problem.a.is_depth_contiguous][problem.b.is_depth_contiguous](stream, problem, batches);
}

}  // namespace

void matrix_core_gemm(const StreamAt& stream, const DeviceProduct& product) {
  if (product.input == Scalar::float16) return launch_on_cores<Half, TilesOf16Bits>(stream, product);
  if (product.input == Scalar::bfloat16) return launch_on_cores<BFloat16, TilesOf16Bits>(stream, product);
  launch_on_cores<double, TilesOfDoubles>(stream, product);
}

}  // namespace polygpu::detail
