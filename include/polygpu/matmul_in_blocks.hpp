// Products of matrices that need not fit into host memory, on one machine or on several.
#pragma once

#include <polygpu/communicator.hpp>
#include <polygpu/matmul.hpp>
#include <polygpu/matrix_source.hpp>

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

namespace polygpu {

/// Ranks in rows and columns: rank r is in row r / columns and in column r % columns.
struct ProcessGrid {
  std::size_t rows = 1;
  std::size_t columns = 1;

  /// The grid of so many ranks that sends the least for a C of that size.
  static ProcessGrid for_product(std::size_t c_rows, std::size_t c_columns, std::size_t ranks);

  friend bool operator==(const ProcessGrid&, const ProcessGrid&) = default;
};

struct BlockMatmulOptions {
  MatmulKernel kernel = MatmulKernel::automatic;
  Precision precision = Precision::plain;
  /// How the rows of C are divided: among the devices of a group, or among the rows of a grid.
  Distribution distribution = Distribution::block();
  /// The most memory to allocate on each device. By default, nine tenths of what is free.
  std::optional<std::size_t> memory_limit{};
  /// The most host memory that this process's blocks take together: at least 16 KiB. By default, half of the
  /// machine's, or of what the process's control group allows.
  std::optional<std::size_t> host_memory_limit{};
  /// Over a group: whether to use several blocks even where one would fit, so that reading and writing go on
  /// beside the products.
  bool overlaps = true;
  /// Over a communicator. By default, ProcessGrid::for_product().
  std::optional<ProcessGrid> grid{};
  /// As in MatmulOptions.
  std::function<void(double)> progress{};
};

/// What this process did for a matmul_in_blocks().
struct BlockMatmulReport {
  struct DeviceWork : MatmulReport::DeviceWork {
    std::size_t columns = 0;  ///< Of C, in each of its rows.
  };

  std::vector<DeviceWork> devices;  ///< In the group's order.
  std::size_t host_bytes = 0;       ///< What the blocks took.
  std::size_t read_bytes = 0;       ///< From both sources.
  /// From host memory to host memory. Over a communicator, it includes any wait for a source after the first.
  double seconds = 0;
};

namespace detail {

/// The matrices of C = A B without their element types.
struct BlockProduct {
  Scalar input;
  std::size_t input_bytes, output_bytes;
  RawSource a, b;
  BlockAccess write;
};

template <class T>
BlockProduct block_product_of(const MatrixSource<T>& a, const MatrixSource<T>& b,
                              const MatrixSink<SumOf<T>>& c) {
  return {input_of<T, T>(), sizeof(T), sizeof(SumOf<T>), raw_source_of(a), raw_source_of(b), raw_sink_of(c)};
}

BlockMatmulReport matmul_in_blocks(const DeviceGroup& group, const BlockProduct& product,
                                   const BlockMatmulOptions& options);
BlockMatmulReport matmul_in_blocks(const Communicator& ranks, const BlockProduct& product,
                                   const BlockMatmulOptions& options);

}  // namespace detail

/// Computes C = A B over a group, and gives it to `c` block by block. The devices start while the first
/// blocks are read. T is float, double, Half or BFloat16, and C holds double for double and float for the
/// others. A matrix may have up to 2^48 elements. An exception from a source or from the sink ends the
/// product.
template <class T>
BlockMatmulReport matmul_in_blocks(const DeviceGroup& group, const MatrixSource<T>& a,
                                   const MatrixSource<T>& b, const MatrixSink<detail::SumOf<T>>& c,
                                   const BlockMatmulOptions& options = {}) {
  return detail::matmul_in_blocks(group, detail::block_product_of(a, b, c), options);
}

/// The same over a communicator's ranks, as a grid. Each rank gives the sink its own block of C, reads its
/// share of A and B, and gets the rest from the ranks in its row and its column. All processes must call it,
/// with the same matrices and options. If a source or the sink throws an Error in one, all throw it.
template <class T>
BlockMatmulReport matmul_in_blocks(const Communicator& ranks, const MatrixSource<T>& a,
                                   const MatrixSource<T>& b, const MatrixSink<detail::SumOf<T>>& c,
                                   const BlockMatmulOptions& options = {}) {
  return detail::matmul_in_blocks(ranks, detail::block_product_of(a, b, c), options);
}

}  // namespace polygpu
