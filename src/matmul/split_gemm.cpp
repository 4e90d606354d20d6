// Float32 accuracy from float16 tensor cores. Whether the inputs allow it is decided on the device, so that
// the host never waits: both the split and the plain product are queued, and one of them does nothing.
#include <polygpu/copy.hpp>
#include <polygpu/kernel/parallel_for.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

#include "matmul/device_product.hpp"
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

  ScratchLayout(std::size_t rows, std::size_t columns, std::size_t depth, bool fused)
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
    sums = reserve(fused ? 0 : a.padded_count * b.padded_count * sizeof(float));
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
                                 const ScratchLayout::Operand& place, std::size_t padded_depth, bool fused) {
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
  if (fused) {
    launch(stream, squares, split::write_halves<true>, operand);
  } else {
    launch(stream, squares, split::write_halves<false>, operand);
  }
  return operand;
}

/// Scales BLAS's sums back and writes them to C, unless split precision was refused.
struct StoreSums {
  const float* sums;
  std::size_t leading_dimension;
  backend::SplitOutput output;
  const int* is_refused;

  POLYGPU_DEVICE void operator()(std::size_t index) const {
    if (*is_refused == 0) output.store(index / leading_dimension, index % leading_dimension, sums[index]);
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
  const auto part = [&](const split::Operand& operand, bool low) {
    Half* halves = operand.halves + (low ? operand.padded_count * depth : 0);
    return RawMatrix{reinterpret_cast<std::byte*>(halves), sizeof(Half), operand.padded_count, depth, depth};
  };
  const RawMatrix a_high = part(a, false);
  const RawMatrix a_low = part(a, true);
  const RawMatrix b_high = part(b, false);
  const RawMatrix b_low = part(b, true);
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

std::size_t split_scratch_bytes(Device device, std::size_t rows, std::size_t columns, std::size_t depth) {
  if (depth < min_split_depth) return 0;
  return ScratchLayout(rows, columns, depth, backend::has_fused_split(device.properties())).bytes;
}

void split_gemm(const StreamAt& stream, const DeviceProduct& product, unsigned* split_count) {
  const RawMatrix& c = product.c;
  const bool fused = backend::has_fused_split(stream.stream.device().properties());
  const ScratchLayout layout(c.rows, c.columns, product.a.columns, fused);
  DeviceBuffer<std::byte> scratch(stream, layout.bytes);
  fill(stream, scratch.subspan(0, layout.is_refused), std::byte{0});

  const auto a = split_into_halves(stream, Lines<float>::rows_of(product.a), scratch.data(), layout.a,
                                   layout.padded_depth, fused);
  const auto b = split_into_halves(stream, Lines<float>::columns_of(product.b), scratch.data(), layout.b,
                                   layout.padded_depth, fused);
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
  if (fused) {
    fused_split_gemm(
        stream, {a.halves, b.halves, layout.padded_depth / backend::split_tile_depth, output, is_refused});
  } else {
    auto* sums = reinterpret_cast<float*>(scratch.data() + layout.sums);
    sum_with_blas(stream, a, b, sums);
    parallel_for(stream, c.rows * b.padded_count, StoreSums{sums, b.padded_count, output, is_refused});
  }
  portable_gemm(stream, product, is_refused);
}

}  // namespace polygpu::detail
