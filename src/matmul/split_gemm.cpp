// Float32 accuracy from float16 tensor cores. Whether the inputs allow it is decided on the device, so that
// the host never waits: both the split and the plain product are queued, and one of them does nothing.
#include <polygpu/copy.hpp>
#include <polygpu/kernel/parallel_for.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "matmul/device_product.hpp"
#include "matmul/matrix_core_kernel.hpp"
#include "matmul/split_kernels.hpp"

namespace polygpu::detail {
namespace {

/// Where things lie in the one scratch allocation, as offsets in bytes.
struct ScratchLayout {
  static constexpr std::size_t alignment = 256;

  struct Operand {
    std::size_t padded_count;  ///< Of lines.
    std::size_t statistics, exponents, halves;
  };

  ScratchLayout(std::size_t rows, std::size_t columns, std::size_t depth, SplitKernel kernel)
      : padded_depth(divide_up(depth, backend::split_tile_depth) * backend::split_tile_depth) {
    a.padded_count = divide_up(rows, backend::split_tile_lines) * backend::split_tile_lines;
    b.padded_count = divide_up(columns, backend::split_tile_lines) * backend::split_tile_lines;
    for (Operand* operand : {&a, &b})
      operand->statistics = reserve(operand->padded_count * sizeof(split::LineStatistics));
    is_refused = reserve(sizeof(int));
    for (Operand* operand : {&a, &b}) {
      operand->exponents = reserve(operand->padded_count * sizeof(int));
      operand->halves = reserve(2 * operand->padded_count * padded_depth * sizeof(Half));
    }
    sums = reserve(kernel == SplitKernel::blas ? a.padded_count * b.padded_count * sizeof(float) : 0);
  }

  /// Adds room for `size` bytes at the end, and returns its offset.
  std::size_t reserve(std::size_t size) {
    const std::size_t offset = bytes;
    bytes += divide_up(size, alignment) * alignment;
    return offset;
  }

  std::size_t padded_depth;
  std::size_t bytes = 0;
  Operand a{}, b{};
  std::size_t is_refused, sums;  // the statistics, which start as zeros, end at is_refused
};

split::Operand split_into_halves(const StreamAt& stream, const Lines<float>& lines, std::byte* scratch,
                                 const ScratchLayout::Operand& place, std::size_t padded_depth,
                                 SplitKernel kernel) {
  const split::Operand operand{
      .lines = lines,
      .padded_count = place.padded_count,
      .padded_depth = padded_depth,
      .statistics = reinterpret_cast<split::LineStatistics*>(scratch + place.statistics),
      .exponents = reinterpret_cast<int*>(scratch + place.exponents),
      .halves = reinterpret_cast<Half*>(scratch + place.halves)};
  const LaunchShape squares{place.padded_count / split::square_size * (padded_depth / split::square_size),
                            split::block_threads};
  launch(stream, squares, split::find_largest, operand);
  if (kernel == SplitKernel::backends_own) {
    launch(stream, squares, split::write_halves<true>, operand);
  } else {
    launch(stream, squares, split::write_halves<false>, operand);
  }
  return operand;
}

/// The high and the low halves, with a row for each line.
std::array<RawMatrix, 2> matrices_of(const split::Operand& operand) {
  const auto starting_at = [&](Half* halves) {
    return RawMatrix{reinterpret_cast<std::byte*>(halves), sizeof(Half), operand.padded_count,
                     operand.padded_depth, operand.padded_depth};
  };
  return {starting_at(operand.halves),
          starting_at(operand.halves + operand.padded_count * operand.padded_depth)};
}

/// For the portable kernel. Matrix cores round their sum toward zero, and that bias would add up. So the
/// large term is summed in short pieces, each from zero, and those are added by the ordinary units, which
/// round to nearest. In the small terms the bias does not matter, and low times low does not at all.
struct SplitSum {
  using Input = Half;
  using Real = float;
  static constexpr unsigned parts = 2;
  static constexpr unsigned steps = 2;
  static constexpr unsigned high = 0;
  static constexpr unsigned low = 1;

  POLYGPU_DEVICE void multiply_add(const tile::A<Half> (&a)[steps][parts],
                                   const tile::B<Half> (&b)[steps][parts]) {
    tile::Sums<float> piece;
    POLYGPU_UNROLL
    for (unsigned step = 0; step < steps; ++step) {
      piece.multiply_add(a[step][high], b[step][high]);
      small.multiply_add(a[step][high], b[step][low]);
      small.multiply_add(a[step][low], b[step][high]);
    }
    large.add(piece);
  }

  [[nodiscard]] POLYGPU_DEVICE tile::Sums<float> total() const {
    tile::Sums<float> all = large;
    all.add(small, 1 / split::low_scale);
    return all;
  }

  tile::Sums<float> large, small;
};

// The deep tiling was tuned on an H100. The compact one fits AMD's 64 KiB of shared memory and 256 registers.
struct SplitTiles {
  static constexpr on_cores::Tiling deep{
      .rows = 128, .columns = 128, .patch_columns = 32, .slab_depth = 32, .stages = 3, .threads = 256};
  static constexpr on_cores::Tiling compact{
      .rows = 128, .columns = 64, .patch_columns = 32, .slab_depth = 32, .stages = 2, .threads = 256};
  static constexpr on_cores::Tiling value = has_deep_pipelines ? deep : compact;
};

void sum_with_portable_kernel(const StreamAt& stream, const split::Operand& a, const split::Operand& b,
                              const backend::SplitOutput& output, const int* is_refused) {
  const auto lines_of = [](const split::Operand& operand) {
    return Lines<Half>::rows_of(matrices_of(operand)[SplitSum::high],
                                operand.padded_count * operand.padded_depth);
  };
  const on_cores::Problem<SplitSum, backend::SplitOutput> problem{
      .a = lines_of(a), .b = lines_of(b), .output = output, .is_refused = is_refused};
  on_cores::launch_product<SplitTiles, on_cores::InChunks<true, true>>(stream, problem, 1);
}

/// Scales BLAS's sums back and writes them to C, unless split precision was refused.
struct StoreSums {
  const float* sums;
  std::size_t leading_dimension;
  backend::SplitOutput output;
  const int* is_refused;

  POLYGPU_DEVICE void operator()(std::size_t index) const {
    if (*is_refused != 0) return;
    const std::size_t row = index / leading_dimension;
    const std::size_t column = index % leading_dimension;
    output.store(row, column, sums[index], output.load(row, column));
  }
};

// Tensor cores round their sum toward zero, with a bias that grows like its length, while float32's own error
// grows like the root of the depth. So the large term is summed in pieces of about that root, which BLAS adds
// properly.
std::size_t piece_depth(std::size_t depth) {
  return std::bit_floor(static_cast<std::size_t>(2 * std::sqrt(static_cast<double>(depth))));
}

void sum_with_blas(const StreamAt& stream, const split::Operand& a, const split::Operand& b, float* sums) {
  const std::size_t depth = a.padded_depth;
  const auto [a_high, a_low] = matrices_of(a);
  const auto [b_high, b_low] = matrices_of(b);
  const RawMatrix c{reinterpret_cast<std::byte*>(sums), sizeof(float), a.padded_count, b.padded_count,
                    b.padded_count};
  const auto add = [&](const RawMatrix& rows, const RawMatrix& columns, double alpha, double beta) {
    blas_gemm(stream, {{Scalar::float16, rows, columns.transposed(), c}, alpha, beta});
  };
  // The two small terms, and then the large one. Low times low is too small to matter.
  add(a_low, b_high, 1 / split::low_scale, 0);
  add(a_high, b_low, 1 / split::low_scale, 1);
  const std::size_t piece = piece_depth(depth);
  for (std::size_t first = 0; first < depth; first += piece) {
    const std::size_t size = std::min(piece, depth - first);
    add(a_high.block(0, first, c.rows, size), b_high.block(0, first, c.columns, size), 1, 1);
  }
}

}  // namespace

std::size_t split_scratch_bytes(SplitKernel kernel, std::size_t rows, std::size_t columns,
                                std::size_t depth) {
  if (depth < min_split_depth) return 0;
  return ScratchLayout(rows, columns, depth, kernel).bytes;
}

void split_gemm(const StreamAt& stream, const DeviceProduct& product, SplitKernel kernel,
                unsigned* split_count) {
  const RawMatrix& c = product.c;
  const ScratchLayout layout(c.rows, c.columns, product.a.columns, kernel);
  DeviceBuffer<std::byte> scratch(stream, layout.bytes);
  fill(stream, scratch.subspan(0, layout.is_refused), std::byte{0});

  const auto a = split_into_halves(stream, Lines<float>::rows_of(product.a), scratch.data(), layout.a,
                                   layout.padded_depth, kernel);
  const auto b = split_into_halves(stream, Lines<float>::columns_of(product.b), scratch.data(), layout.b,
                                   layout.padded_depth, kernel);
  auto* is_refused = reinterpret_cast<int*>(scratch.data() + layout.is_refused);
  launch(stream, {1, split::check_threads}, split::check_accuracy, a, b, is_refused, split_count);

  const backend::SplitOutput output{a.exponents,
                                    b.exponents,
                                    static_cast<float>(product.alpha),
                                    static_cast<float>(product.beta),
                                    reinterpret_cast<float*>(c.data),
                                    c.rows,
                                    c.columns,
                                    c.leading_dimension};
  if (kernel == SplitKernel::backends_own) {
    fused_split_gemm(
        stream, {a.halves, b.halves, layout.padded_depth / backend::split_tile_depth, output, is_refused});
  } else if (kernel == SplitKernel::portable) {
    sum_with_portable_kernel(stream, a, b, output, is_refused);
  } else {
    auto* sums = reinterpret_cast<float*>(scratch.data() + layout.sums);
    sum_with_blas(stream, a, b, sums);
    parallel_for(stream, c.rows * b.padded_count, StoreSums{sums, b.padded_count, output, is_refused});
  }
  scalar_gemm(stream, product, is_refused);
}

}  // namespace polygpu::detail
