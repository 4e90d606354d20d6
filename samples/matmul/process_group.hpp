// The processes that share a product. Alone, there is one, with a group of devices. Under mpiexec each rank
// has one device, the ranks form a grid, and each computes and writes its own block of C. Rank 0 (the root)
// prints the report.
#pragma once

#include <polygpu/matmul_in_blocks.hpp>
#include <polygpu/npy.hpp>

#include <cstddef>
#include <functional>
#include <string>

#include "common/program.hpp"
#include "report.hpp"

/// The part of C that one process computes.
struct OwnPart {
  polygpu::Share rows;
  polygpu::Range columns;
};

/// It borrows the communicator. The main thread alone uses it, and every rank must make the same calls in the
/// same order.
class ProcessGroup {
 public:
  /// For a C of that size. `ranks` is null without mpiexec.
  ProcessGroup(const Program& program, polygpu::Communicator* ranks, std::size_t rows, std::size_t columns,
               const polygpu::Distribution& distribution);

  [[nodiscard]] bool is_root() const { return ranks_ == nullptr || ranks_->rank() == 0; }
  [[nodiscard]] const OwnPart& own_part() const { return own_; }

  template <class Input, class Real>
  [[nodiscard]] polygpu::BlockMatmulReport multiply(const polygpu::MatrixSource<Input>& a,
                                                    const polygpu::MatrixSource<Input>& b,
                                                    const polygpu::MatrixSink<Real>& c,
                                                    polygpu::BlockMatmulOptions options) const {
    if (ranks_ == nullptr) return polygpu::matmul_in_blocks(group_, a, b, c, options);
    options.grid = grid_;
    return polygpu::matmul_in_blocks(*ranks_, a, b, c, options);
  }

  template <class Real>
  void write_c(const std::string& path,
               const std::function<void(const polygpu::MatrixSink<Real>&)>& produce) const {
    if (ranks_ == nullptr) return polygpu::write_npy_in_blocks(path, rows_, columns_, produce);
    polygpu::write_npy_in_blocks(*ranks_, path, rows_, columns_, produce);
  }

  /// Gives every rank the largest of the ranks' values.
  [[nodiscard]] double largest_of_all_ranks(double own) const;

  /// Fills in what the devices of all ranks did, and the most that any rank took.
  void describe_work(const polygpu::BlockMatmulReport& own, Outcome& outcome) const;

 private:
  polygpu::Communicator* ranks_;
  polygpu::DeviceGroup group_;
  std::size_t rows_, columns_;
  polygpu::ProcessGrid grid_;
  OwnPart own_;
};
