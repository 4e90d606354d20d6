// The processes that share a product. Alone, there is one, with a group of devices. Under mpiexec each rank
// has one device: it reads its rows of A and a part of B, the ranks broadcast their parts of B, and rank 0
// (the root) gathers C and prints the report.
#pragma once

#include <polygpu/communicator.hpp>
#include <polygpu/matmul.hpp>

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "common/program.hpp"
#include "report.hpp"

/// A matrix of which any block can be read.
template <class Real>
struct MatrixSource {
  std::size_t rows;
  std::size_t columns;
  polygpu::Layout layout;
  std::function<void(std::size_t row, std::size_t column, const polygpu::MatrixView<Real>& block)> read;
};

/// Owns each rank's share of the rows, and borrows the communicator. The main thread alone uses it. Every
/// rank must make the same calls in the same order.
class ProcessGroup {
 public:
  /// `ranks` is null without mpiexec. Otherwise the distribution in `options` deals the rows out to the
  /// ranks, and is then reset to the default, since each rank has only one device.
  ProcessGroup(const Program& program, polygpu::Communicator* ranks, std::size_t rows,
               polygpu::MatmulOptions& options);

  /// The devices of this process.
  [[nodiscard]] const polygpu::DeviceGroup& devices() const { return group_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }
  [[nodiscard]] std::size_t own_rows() const { return shares_[rank_].size(); }

  /// Reads this rank's rows into `values`, and returns a view of them.
  template <class Real>
  polygpu::MatrixView<Real> read_own_rows(const MatrixSource<Real>& source, std::vector<Real>& values) const {
    values.resize(own_rows() * source.columns);
    const polygpu::MatrixView matrix(values, own_rows(), source.columns, source.layout);
    for (std::size_t place = 0; const polygpu::Range rows : shares_[rank_].ranges()) {
      source.read(rows.begin, 0, matrix.block(place, 0, rows.size(), source.columns));
      place += rows.size();
    }
    return matrix;
  }

  /// Gives every rank the whole matrix in `values`. Each reads some of its lines (rows, or columns if it is
  /// column-major) and gets the rest from the others.
  template <class Real>
  polygpu::MatrixView<Real> read_and_share(const MatrixSource<Real>& source,
                                           std::vector<Real>& values) const {
    values.resize(source.rows * source.columns);
    const polygpu::MatrixView matrix(values, source.rows, source.columns, source.layout);
    const bool by_rows = source.layout == polygpu::Layout::row_major;
    const std::size_t length = by_rows ? source.columns : source.rows;
    const auto parts =
        polygpu::Distribution::block().split(by_rows ? source.rows : source.columns, shares_.size());
    for (const auto [first, end] : parts[rank_].ranges()) {
      if (by_rows) {
        source.read(first, 0, matrix.block(first, 0, end - first, length));
      } else {
        source.read(0, first, matrix.block(0, first, length, end - first));
      }
    }
    broadcast_lines(std::as_writable_bytes(std::span(values)), length * sizeof(Real), parts);
    return matrix;
  }

  /// `values` holds this rank's rows of C. Afterwards it holds all of C on the root, and nothing elsewhere.
  template <class Real>
  void gather_rows(std::vector<Real>& values, std::size_t rows, std::size_t columns) const {
    if (ranks_ == nullptr) return;
    std::vector<Real> all(is_root() ? rows * columns : 0);
    gather_row_bytes(std::as_writable_bytes(std::span(values)), std::as_writable_bytes(std::span(all)),
                     columns * sizeof(Real));
    values = std::move(all);
  }

  /// Gives every rank the largest of the ranks' values.
  [[nodiscard]] double largest_of_all_ranks(double own) const;

  /// On the root, adds the other ranks' devices, and takes the worst time and errors.
  void gather_outcome(Outcome& outcome) const;

 private:
  void broadcast_lines(std::span<std::byte> matrix, std::size_t line_bytes,
                       const std::vector<polygpu::Share>& parts) const;
  void gather_row_bytes(std::span<std::byte> own, std::span<std::byte> all, std::size_t row_bytes) const;

  polygpu::Communicator* ranks_;
  polygpu::DeviceGroup group_;
  std::size_t rank_;
  std::vector<polygpu::Share> shares_;  ///< The rows of A and C, by rank.
};
